package job

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// publish completes the wanted outputs, and only then puts them in place.
func (r *run) publish(ctx context.Context) error {
	if err := r.checkInputs(true); err != nil {
		return err
	}
	outputs := r.stale()
	for _, t := range outputs {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.complete(ctx, t); err != nil {
			return err
		}
	}
	if err := r.hold.renew(); err != nil {
		return err
	}
	for _, t := range outputs {
		if err := replaceable(t.node); err != nil {
			return err
		}
		t.dirty = false
		if err := store.Publish(t.data(), workflows.Destination(t.output)); err != nil {
			return fmt.Errorf("publishing %s: %w", t.output, err)
		}
		if err := t.recover(); err != nil {
			return err
		}
		r.meter.published = append(r.meter.published, t.output)
	}
	return r.clear(true)
}

// complete makes an output whole and durable in its home, with its provenance.
func (r *run) complete(ctx context.Context, t *result) error {
	err := t.incomplete()
	if err != nil {
		return err
	}
	if t.sink == nil {
		machine.Shed()
		_, err = r.conclude(t.node, t.Sweep+1, writeReport)
	} else if err = t.open(); err == nil {
		err = t.fail(t.finish(ctx))
	}
	if err != nil {
		return err
	}
	return r.writeProvenance(t)
}

// finish fills in the bytes that parts could not write in place, and the
// format's last words.
func (r *result) finish(ctx context.Context) error {
	for part, j := range r.parts {
		if err := j.Edges.Play(ctx, r.edges(part), r.store); err != nil {
			return err
		}
	}
	if err := r.sink.Finish(r.store); err != nil {
		return err
	}
	_, err := r.store.Sync()
	return err
}

func writeReport(t *result, facts []float64) error {
	file, err := os.Create(t.data())
	if err != nil {
		return t.fail(err)
	}
	w := bufio.NewWriter(file)
	err = t.node.Stage.Report.Write(w, t.tally.Tally, facts)
	return t.fail(errors.Join(err, w.Flush(), file.Sync(), file.Close()))
}

// recover settles each publication that an earlier process began.
func (r *run) recover() error {
	for _, t := range r.outputs() {
		if err := t.recover(); err != nil {
			return err
		}
	}
	return nil
}

// recover settles a publication that has begun. Provenance in an output's home
// marks one: its stamp tells whether the new data is still at home or already
// in place, when what is at home, if anything, is the output that it replaced.
func (r *result) recover() error {
	marker := filepath.Join(r.dir, provenanceName)
	p, err := ReadProvenance(marker)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.As(err, new(*fs.PathError)):
		return err
	case err != nil:
		p = &Provenance{Stamp: "damaged"} // so what is at home cannot be trusted
	}
	atHome, err := stamp(r.data())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if atHome == p.Stamp {
		if err := store.Restore(r.data(), workflows.Destination(r.output)); err != nil {
			return err
		}
		return os.Remove(marker)
	}
	if err := emptyResult(r.dir); err != nil {
		return err
	}
	if at, _ := stamp(r.output); at != p.Stamp {
		return os.Remove(marker)
	}
	if err := os.Rename(marker, ProvenancePath(r.output)); err != nil {
		return err
	}
	return store.SyncDir(filepath.Dir(r.dir))
}
