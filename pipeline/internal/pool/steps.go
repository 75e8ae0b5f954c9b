package pool

import (
	"context"
	"errors"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
)

// steps is the executor that runs the steps of stages in the engine.
type steps struct {
	pass    *pass
	scratch string
}

// newRunner reserves all of a worker's memory before anything is read. If the model
// was wrong and the allocator refuses, the worker takes each chunk in smaller pieces.
func (s steps) newRunner(pass engine.Pass, alloc *volume.Allocator, emit engine.Emit) (runner, error) {
	plan, schedule := s.pass.Pass, engine.Compile(pass)
	for piece := plan.Chunk; ; {
		w, err := schedule.NewWorker(alloc, engine.Chunk{Shape: piece, Resident: plan.Resident})
		if err == nil {
			r := &stepRunner{columns: s.pass.columns, engine: w, emit: emit, chunk: plan.Chunk, piece: piece}
			if piece == plan.Chunk {
				r.joiner = newJoiner(s.pass, len(pass.Outputs), s.scratch)
			}
			return r, nil
		}
		if !errors.Is(err, volume.ErrOverBudget) {
			return nil, err
		}
		if piece, err = s.pass.splitter.halve(piece, err); err != nil {
			return nil, err
		}
	}
}

type stepRunner struct {
	columns *columns
	engine  *engine.Worker
	emit    engine.Emit
	chunk   volume.Shape // as planned
	piece   volume.Shape // that the engine has room for
	joiner  *joiner      // or nil
}

func (r *stepRunner) run(ctx context.Context, box volume.Box) (volume.Box, error) {
	if fits(box, r.piece) {
		withdraw := r.columns.offer(&r.engine.Claim)
		err := r.engine.Run(ctx, box, r.emit)
		withdraw()
		return r.engine.Claim.Box(), err
	}
	compute := func(emit engine.Emit) error {
		for chunk := range box.Tiles(r.chunk) {
			for piece := range chunk.Tiles(r.piece) {
				if err := r.engine.Run(ctx, piece, emit); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if r.joiner != nil {
		if err := r.joiner.join(box, r.engine, compute, r.emit); !errors.Is(err, errNoRoom) {
			return box, err
		}
		// Without it, this is only slower.
		r.joiner.release()
		r.joiner = nil
	}
	return box, compute(r.emit)
}

func (r *stepRunner) computing() volume.Box { return r.engine.Claim.Box() }
func (*stepRunner) outsidePeak() int64      { return 0 }

func (r *stepRunner) release() {
	r.joiner.release()
	r.engine.Release()
}
