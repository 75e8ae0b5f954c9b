package pool

import (
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/external"
)

// program is the executor that gives a user's program each chunk. One that outgrows
// its share is stopped, and gets smaller pieces from then on, on every worker.
type program struct {
	*launcher
	piece volume.Shape // the largest that it is given, under the launcher's lock
}

func (p *program) newRunner(pass engine.Pass, alloc *volume.Allocator, emit engine.Emit) (_ runner, err error) {
	r := &programRunner{program: p, work: external.Work{Batch: 1, Emit: emit}}
	for _, input := range p.node.Inputs {
		r.work.Inputs = append(r.work.Inputs, pass.Inputs[input])
	}
	for _, output := range pass.Outputs {
		r.work.Outputs = append(r.work.Outputs, output.Node.Stage.Program.Output)
		// All targets take the same planes, so a batch is a multiple of each one's.
		for step := r.work.Batch; r.work.Batch%output.Batch != 0; {
			r.work.Batch += step
		}
	}
	room := p.splitter.plan.WorkerBudget
	if p.node.Stage.Program.Persistent {
		room = p.besideBuffers()
	}
	if r.external, err = p.launch(alloc, pass.Buffer, room, r.where); err != nil {
		return nil, err
	}
	return r, nil
}

func (p *program) largest() volume.Shape {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.piece
}

// shrink halves the pieces of a program that was stopped, and corrects its model.
func (p *program) shrink(failed volume.Shape, peak int64, cause error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.correct(p.node, failed, peak)
	half, err := p.splitter.halve(failed, cause)
	if err != nil {
		return err
	}
	p.log.Warn(fmt.Sprintf("%v: on a chunk of %v, %v; retrying with %v", p.node.Position, failed, cause, half))
	for axis := range half {
		// An axis that was not halved may be ragged, and off the grain.
		if half[axis] < failed[axis] {
			p.piece[axis] = min(p.piece[axis], half[axis])
		}
	}
	return nil
}

type programRunner struct {
	program  *program
	external *external.Runner
	work     external.Work // whose box is the one that the program is computing
	peak     int64
}

func (r *programRunner) run(ctx context.Context, box volume.Box) (volume.Box, error) {
	return box, r.runTiles(ctx, box, r.program.splitter.plan.Chunk)
}

func (r *programRunner) runTiles(ctx context.Context, box volume.Box, shape volume.Shape) error {
	for tile := range box.Tiles(shape) {
		if err := r.runTile(ctx, tile); err != nil {
			return err
		}
	}
	return nil
}

func (r *programRunner) runTile(ctx context.Context, box volume.Box) error {
	if largest := r.program.largest(); !fits(box, largest) {
		return r.runTiles(ctx, box, largest)
	}
	r.work.Box = box
	usage, err := r.external.Chunk(ctx, r.work)
	r.peak = max(r.peak, usage.Peak)
	switch {
	case errors.Is(err, volume.ErrOverBudget):
		if err := r.program.shrink(box.Shape(), usage.Peak, err); err != nil {
			return err
		}
		return r.runTile(ctx, box)
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("%v: %s: %w", r.program.node.Position, r.where(), err)
	}
	return err
}

func (r *programRunner) computing() volume.Box { return r.work.Box }
func (r *programRunner) outsidePeak() int64    { return r.peak }
func (r *programRunner) release()              { r.external.Close() }
func (r *programRunner) where() string         { return r.program.describe("chunk", r.work.Box) }
