package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Publish completes the outputs that were not up to date, and only then puts them
// in place. Each gets the given provenance, with its own recipe and inputs. It
// returns those that it published, even with an error.
func (s *Set) Publish(ctx context.Context, p home.Provenance) (published []string, err error) {
	if err := cmp.Or(s.Book.CheckAll(), s.checkIntermediates()); err != nil {
		return nil, err
	}
	stale := s.stale()
	for _, o := range stale {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := s.seal(ctx, o, p); err != nil {
			return nil, err
		}
	}
	// Sealing the last may have taken long.
	for _, o := range stale[:max(len(stale)-1, 0)] {
		if h := o.place().home; !h.Sealed() {
			return nil, errors.Join(&DamageError{o.String(), errors.New("it changed once it was complete")}, h.Unseal())
		}
	}
	if err := s.hold.Renew(); err != nil {
		return nil, err
	}
	for _, o := range stale {
		if s3.IsURL(o.place().home.Output) {
			s.Log.Info(fmt.Sprintf("uploading %v", o))
		}
		// Something that is not an earlier output may have come since the workflow was checked.
		if err := o.place().home.Publish(ctx, o.replaces); err != nil {
			return published, err
		}
		published = append(published, o.place().home.Output)
	}
	return published, s.eachHome(home.Home.Clear)
}

// stale returns the outputs that are not up to date.
func (s *Set) stale() []output {
	return slices.DeleteFunc(slices.Clone(s.outputs), func(o output) bool { return !o.progress().wanted })
}

// seal makes an output whole and durable in its home, with its provenance.
func (s *Set) seal(ctx context.Context, o output, p home.Provenance) error {
	if err := o.progress().incomplete(); err != nil {
		return err
	}
	var err error
	if p.Checksum, err = o.finish(ctx); err != nil {
		return err
	}
	if err := o.save(); err != nil {
		return err
	}
	if err := o.close(); err != nil {
		return err
	}
	p.Recipe, p.Inputs = o.progress().recipe(), map[string]string{}
	for _, ancestor := range lineage.Of(o.place().node) {
		for _, path := range ancestor.Files {
			p.Inputs[store.Absolute(path)] = s.Book.Stamps[path]
		}
	}
	return o.place().home.Seal(p)
}
