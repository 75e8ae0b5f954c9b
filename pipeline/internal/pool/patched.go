package pool

import (
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/stages"
)

// patched is the executor of a program that takes patches. The engine cuts and
// blends them, as it does those of any step.
type patched struct {
	*launcher
	steps steps
}

func (p patched) newRunner(pass engine.Pass, alloc *volume.Allocator, emit engine.Emit) (_ runner, err error) {
	r := &patchedRunner{launcher: p.launcher}
	if r.external, err = p.launch(alloc, 0, p.besideBuffers(), r.where); err != nil {
		return nil, err
	}
	pass.Program = r.patch
	if r.runner, err = p.steps.newRunner(pass, alloc, emit); err != nil {
		return nil, err
	}
	return r, nil
}

type patchedRunner struct {
	runner   // of the steps
	launcher *launcher
	external *external.Runner

	box  volume.Box // of the patch that the program has
	peak int64
}

func (r *patchedRunner) patch(ctx context.Context, p *stages.Patch) error {
	r.box = external.PatchBox(p)
	usage, err := r.external.Patch(ctx, p)
	if r.peak = max(r.peak, usage.Peak); err == nil || ctx.Err() != nil {
		return err
	}
	if err = fmt.Errorf("%s: %w", r.where(), err); !errors.Is(err, volume.ErrOverBudget) {
		return err
	}
	// A patch cannot be split, but the next plan can leave the program more room.
	l := r.launcher
	l.mu.Lock()
	defer l.mu.Unlock()
	l.correct(l.node, r.box.Shape(), usage.Peak)
	return l.splitter.tooLarge(err)
}

func (r *patchedRunner) where() string      { return r.launcher.describe("patch", r.box) }
func (r *patchedRunner) outsidePeak() int64 { return r.peak }

func (r *patchedRunner) release() {
	r.external.Close()
	r.runner.release()
}
