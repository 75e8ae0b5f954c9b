package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// idle reports whether every output is settled.
func (r *run) idle() bool {
	return !slices.ContainsFunc(r.outputs(), func(t *result) bool { return !r.settled(t) })
}

// settled reports whether an output is up to date, with no run on it begun.
func (r *run) settled(t *result) bool {
	if r.opts.Force || exists(t.dir) {
		return false
	}
	current, _ := t.current()
	return current
}

// prepare locks the outputs, finds what earlier runs left that can be used, and
// throws the rest away. If the work is to be shared, it begins every result.
func (r *run) prepare(ctx context.Context, shared bool) (_ context.Context, err error) {
	if err := r.checkOpenFiles(); err != nil {
		return ctx, err
	}
	if ctx, r.hold, err = claim(ctx, r.written, localPart, r.opts.Running); err != nil {
		return ctx, err
	}
	if err := r.recover(); err != nil {
		return ctx, err
	}
	if r.opts.Force {
		if err := errors.Join(r.clear(true), os.RemoveAll(r.scratch())); err != nil {
			return ctx, err
		}
	}
	if err := r.survey(func(t *result) error { return r.mend(ctx, t) }); err != nil {
		return ctx, err
	}
	r.hold.prepared = true
	for _, t := range r.results {
		if share := float64(t.done.Traces()) / float64(t.region.Shape().Traces()); t.wanted && share > 0 {
			r.opts.Log.Info(fmt.Sprintf("resuming: reusing %.0f%% of %v", 100*share, t))
		}
	}
	if err := r.settleScratch(); err != nil {
		return ctx, err
	}
	if err := r.checkDisk(); err != nil {
		return ctx, err
	}
	if !shared && len(r.stale()) > 0 {
		// This run takes over from any submission, whose tasks must not start later.
		if err := store.Discard(filepath.Join(r.home(), ClusterName)); err != nil {
			return ctx, err
		}
	}
	for _, t := range r.results {
		// A forced output would look up to date to the next run, but for its journal.
		if t.wanted && !t.begun() && (shared || r.opts.Force && t.output != "") {
			if err := r.begin(t); err != nil {
				return ctx, err
			}
		}
	}
	return ctx, nil
}

// begin leaves a result on disk with nothing done, for any process to add to.
func (r *run) begin(t *result) error {
	if err := t.open(); err != nil {
		return err
	}
	// Closing sends it all to the server before another node opens it.
	return errors.Join(r.save(t), t.close())
}

// survey marks the results that are wanted and loads them, from the outputs
// back. What a complete result was made from is not wanted.
func (r *run) survey(load func(*result) error) error {
	for number, pass := range slices.Backward(r.plan.Passes) {
		for _, t := range r.passes[number] {
			if !t.wanted && t.output == "" {
				continue
			}
			if err := load(t); err != nil {
				return err
			}
			if t.output != "" {
				t.wanted = r.outdated(t)
			}
			if t.wanted && t.Kind == planner.Sweep {
				r.wantSweeps(t.node, t.Sweep)
			}
		}
		stages, reads := r.computed(pass, r.pending(number))
		for _, n := range stages {
			r.wantSweeps(n, len(n.Stage.Sweeps))
		}
		for _, read := range reads {
			if read.Spilled {
				r.find(planner.Spill, read.Node, 0).wanted = true
			}
		}
	}
	return nil
}

func (r *run) wantSweeps(n *workflows.Node, sweeps int) {
	for sweep := range sweeps {
		r.find(planner.Sweep, n.Index, sweep).wanted = true
	}
}

// outdated reports whether an output must be made, and says why.
func (r *run) outdated(t *result) bool {
	if r.opts.Force || t.begun() {
		return true
	}
	current, why := t.current()
	if current {
		r.opts.Log.Info(t.output + " is up to date")
	} else if why != "" {
		r.opts.Log.Info(fmt.Sprintf("recomputing %s: %s", t.output, why))
	}
	return !current
}

// mend loads a result, and removes the journals that cannot be used.
func (r *run) mend(ctx context.Context, t *result) error {
	for {
		unusable, why, err := t.load(r.part)
		if err == nil && len(unusable) == 0 {
			unusable, why, err = t.unsound(ctx)
		}
		if err != nil {
			return fmt.Errorf("reading the journal of %v: %w", t, err)
		}
		if len(unusable) == 0 {
			return nil
		}
		r.opts.Log.Info(fmt.Sprintf("not reusing earlier work on %v: %s", t, why))
		if err := t.forget(unusable); err != nil {
			return err
		}
	}
}

// settleScratch makes the scratch folder, notes where it is for a later
// clean-up, and removes the intermediates and tallies that are not wanted.
func (r *run) settleScratch() error {
	if linked := linkedScratch(r.home()); linked != "" && linked != r.scratch() {
		r.opts.Log.Info("not reusing the intermediates in " + linked + ": --scratch changed")
		if err := errors.Join(store.Discard(linked), os.Remove(filepath.Join(r.home(), scratchLink))); err != nil {
			return err
		}
	}
	if r.opts.Scratch != "" {
		if err := store.Replace(filepath.Join(r.home(), scratchLink), []byte(r.scratch())); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(r.scratch(), 0o777); err != nil {
		return fmt.Errorf("cannot make the scratch folder: %w", err)
	}
	var errs []error
	for _, dir := range []string{r.scratch(), filepath.Join(r.home(), scratchName), filepath.Join(r.home(), talliesName)} {
		entries, _ := os.ReadDir(dir) // most runs have none
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if !slices.ContainsFunc(r.results, func(t *result) bool { return t.wanted && t.dir == path }) {
				errs = append(errs, store.Discard(path))
			}
		}
	}
	return errors.Join(errs...)
}
