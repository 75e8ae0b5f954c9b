package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// borrow has a read take the geometry of the result that `like` names.
func borrow(s *stages.Stage, a *stages.Args) error {
	if len(s.Inputs) != 1 || s.Inputs[0].Kind != volume.VolumeKind {
		return a.Errorf("like", "must name a volume")
	}
	open := s.Open.Source
	s.Open.Like = true
	s.Open.Source = func(ctx context.Context, opts volume.ReadOptions) (volume.Source, error) {
		source, err := open(ctx, opts)
		if err != nil {
			return nil, err
		}
		info := source.Info()
		if info.Geometry, err = lend(s.Inputs[0], a.Text("like"), info, opts); err != nil {
			return nil, errors.Join(&volume.DataError{Path: s.Open.Path, Err: err}, source.Close())
		}
		return &borrower{source, info}, nil
	}
	return nil
}

// lend returns the geometry of an array that is like g. The array keeps a sample
// axis that it states or is given.
func lend(g volume.Geometry, name string, array volume.Info, opts volume.ReadOptions) (volume.Geometry, error) {
	own, bare, want := array.Geometry, volume.Numbered(array.Geometry.Shape()), g.Shape()
	lines := func(g volume.Geometry) [2]volume.Lines { return [2]volume.Lines{g.Inline, g.Crossline} }
	switch shape := own.Shape(); {
	case array.Headers != nil:
		return g, errors.New("it has headers of its own, and `like` is for a bare array; remove it")
	case shape[0] != want[0] || shape[1] != want[1]:
		return g, fmt.Errorf("its shape is %v, but that of %s is %v, as [inline, crossline, sample]; crop %[2]s, or transpose the array", shape, name, want)
	case lines(own) != lines(bare) && lines(own) != lines(g):
		return g, fmt.Errorf("it has line numbers of its own, which are not those of %s; `like` is for a bare array", name)
	case !own.Samples.Assumed:
		if opts.SampleInterval != 0 && opts.FirstSample == nil && own.Samples.Unit == g.Samples.Unit {
			own.Samples.First = g.Samples.First
		}
		g.Samples = own.Samples
	case shape[2] != want[2]:
		return g, fmt.Errorf("its traces have %d samples, but those of %s have %d; set sample_interval and first_sample", shape[2], name, want[2])
	case opts.Unit != "" && opts.Unit != g.Samples.Unit:
		return g, fmt.Errorf("it is read in %s, but %s is in %s; set sample_interval", opts.Unit, name, g.Samples.Unit)
	case opts.FirstSample != nil:
		g.Samples.First = *opts.FirstSample
	}
	return g, nil
}

// A borrower is a source with another's geometry.
type borrower struct {
	volume.Source
	info volume.Info
}

func (b *borrower) Info() volume.Info { return b.info }

func (b *borrower) Shed() { volume.Shed(b.Source) }
