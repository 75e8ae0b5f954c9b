package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/workflows"
)

// programShare is the part of a worker's budget at which its program is stopped.
// The rest is for what the program gains between two looks at it.
const programShare = 0.95

// runProgram runs a user's program on a box. One that outgrows its share is
// stopped, and gets smaller pieces from then on, on every worker.
func (w *worker) runProgram(ctx context.Context, n *workflows.Node, box volume.Box) error {
	w.mu.Lock()
	largest := w.programChunk
	w.mu.Unlock()
	if !fits(box, largest) {
		for piece := range box.Tiles(largest) {
			if err := w.runProgram(ctx, n, piece); err != nil {
				return err
			}
		}
		return nil
	}

	w.programBox = box
	runner := external.Runner{Program: n.Stage.Program, Geometry: n.Stage.Geometry, Scratch: w.scratch(), Buffer: w.pass.Buffer, Live: live(n)}
	// All targets take the same planes, so a batch is a multiple of each one's.
	batch := 1
	for _, t := range w.targets {
		for step := batch; batch%t.Batch != 0; {
			batch += step
		}
	}
	usage, err := runner.Run(ctx, w.alloc, int64(programShare*float64(w.WorkerBudget)), box, w.pass.Inputs[n.Inputs[0]], batch,
		func(block volume.Block, buf []byte) error {
			for target := range w.targets {
				if err := w.emit(target, block, buf); err != nil {
					return err
				}
			}
			return nil
		})
	w.programPeak = max(w.programPeak, usage.Peak)
	if errors.Is(err, volume.ErrOverBudget) {
		if err := w.shrink(n, box.Shape(), usage.Peak, err); err != nil {
			return err
		}
		return w.runProgram(ctx, n, box)
	} else if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%v: %s on chunk %v, from %s: %w", n.Position, n.Spec.Operator, box,
			n.Stage.Geometry.Where(box.Min[0], box.Min[1], box.Min[2]), err)
	}
	return err
}

// shrink halves the chunk of a program that was stopped, and corrects its model.
func (p *pool) shrink(n *workflows.Node, failed volume.Shape, peak int64, cause error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.planner.Correct(n, failed, peak)
	half, ok := p.halve(failed)
	if !ok {
		return p.tooLarge(cause)
	}
	p.opts.Log.Warn(fmt.Sprintf("%v: on a chunk of %v, %v; retrying with %v", n.Position, failed, cause, half))
	for axis := range half {
		// An axis that was not halved may be ragged, and off the grain.
		if half[axis] < failed[axis] {
			p.programChunk[axis] = min(p.programChunk[axis], half[axis])
		}
	}
	return nil
}
