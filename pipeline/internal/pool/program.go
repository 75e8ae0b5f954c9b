package pool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/workflows"
)

// programShare is the part of a worker's budget at which its program is stopped.
// The rest is for what the program gains between two looks at it.
const programShare = 0.95

// program is the executor that starts a user's program on each chunk. One that
// outgrows its share is stopped, and gets smaller pieces from then on, on every worker.
type program struct {
	node     *workflows.Node
	splitter splitter
	scratch  string
	correct  func(program *workflows.Node, chunk volume.Shape, peak int64)
	log      *slog.Logger

	mu    sync.Mutex
	piece volume.Shape // the largest that it is given
}

func (p *Pool) newProgram(shared *pass, n *workflows.Node) *program {
	return &program{node: n, splitter: shared.splitter, scratch: p.Scratch, correct: p.Correct, log: p.Log, piece: shared.Chunk}
}

func (p *program) newRunner(pass engine.Pass, alloc *volume.Allocator, emit engine.Emit) (runner, error) {
	n := p.node
	r := &programRunner{
		program: p, alloc: alloc, input: pass.Inputs[n.Inputs[0]], batch: 1,
		external: external.Runner{Program: n.Stage.Program, Geometry: n.Stage.Geometry, Scratch: p.scratch, Buffer: pass.Buffer},
	}
	// All targets take the same planes, so a batch is a multiple of each one's.
	for _, output := range pass.Outputs {
		for step := r.batch; r.batch%output.Batch != 0; {
			r.batch += step
		}
	}
	r.emit = func(planes volume.Block, buf []byte) error {
		for output := range pass.Outputs {
			if err := emit(output, planes, buf); err != nil {
				return err
			}
		}
		return nil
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
	external external.Runner
	alloc    *volume.Allocator
	input    engine.Input
	batch    int
	emit     func(planes volume.Block, buf []byte) error

	box  volume.Box // that the program is computing
	peak int64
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
	r.box = box
	limit := int64(programShare * float64(r.program.splitter.plan.WorkerBudget))
	usage, err := r.external.Run(ctx, r.alloc, limit, box, r.input, r.batch, r.emit)
	r.peak = max(r.peak, usage.Peak)
	switch n := r.program.node; {
	case errors.Is(err, volume.ErrOverBudget):
		if err := r.program.shrink(box.Shape(), usage.Peak, err); err != nil {
			return err
		}
		return r.runTile(ctx, box)
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("%v: %s on chunk %v, from %s: %w", n.Position, n.Spec.Operator, box,
			n.Stage.Geometry.Where(box.Min[0], box.Min[1], box.Min[2]), err)
	}
	return err
}

func (r *programRunner) computing() volume.Box { return r.box }
func (r *programRunner) outsidePeak() int64    { return r.peak }
func (*programRunner) release()                {}
