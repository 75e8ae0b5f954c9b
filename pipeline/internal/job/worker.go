package job

import (
	"context"
	"errors"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// A worker runs the columns of a pass one after another. It reserves all its
// memory, from an allocator of its own, before it reads anything.
type worker struct {
	*pool
	id      int
	alloc   *volume.Allocator
	pass    engine.Pass
	engine  *engine.Worker
	chunk   volume.Shape    // that the engine has room for
	tallies []*engine.Tally // for each target that is a sweep
	missing [][]volume.Box  // for each target, in the current column
	// programBox is what the worker's program is computing, and programPeak the most
	// that it has held.
	programBox  volume.Box
	programPeak int64
}

func (p *pool) newWorker(id int) *worker {
	w := &worker{pool: p, id: id, tallies: make([]*engine.Tally, len(p.targets)), missing: make([][]volume.Box, len(p.targets))}
	w.pass = engine.Pass{Inputs: map[*workflows.Node]engine.Input{}, Facts: p.facts}
	limit := p.WorkerBudget
	lend := func(l volume.Layout) {
		w.pass.Buffer, limit = max(w.pass.Buffer, l.Buffer), limit-l.Heap
	}
	for place, read := range p.reads {
		input, layout := w.input(place)
		w.pass.Inputs[p.Graph.Nodes[read.Node]] = input
		lend(layout)
	}
	for _, t := range p.targets {
		w.pass.Outputs = append(w.pass.Outputs, engine.Output{Node: t.input, Batch: t.Batch})
		if t.sink != nil {
			lend(t.sink.Info().Layout)
		}
		limit -= t.Queue / int64(p.Memory.Busy)
	}
	w.alloc = volume.NewAllocator(limit)
	return w
}

// reserve allocates the worker's memory. If the model was wrong and the
// allocator refuses, the worker takes each chunk in smaller pieces.
func (w *worker) reserve() (err error) {
	for n, t := range w.targets {
		if t.Kind == planner.Sweep {
			if w.tallies[n], err = engine.NewTally(w.alloc, t.sweep()); err != nil {
				return w.tooLarge(err)
			}
		}
	}
	if w.program() != nil {
		return nil
	}
	schedule := engine.Compile(w.pass)
	for w.chunk = w.Chunk; ; {
		w.engine, err = schedule.NewWorker(w.alloc, engine.Chunk{Shape: w.chunk, Resident: w.Resident})
		if !errors.Is(err, volume.ErrOverBudget) {
			return err
		}
		var ok bool
		if w.chunk, ok = w.halve(w.chunk); !ok {
			return w.tooLarge(err)
		}
	}
}

func (w *worker) release() {
	if w.engine != nil {
		w.engine.Release()
	}
	for _, tally := range w.tallies {
		if tally != nil {
			tally.Release()
		}
	}
}

// work runs columns until there are none left.
func (w *worker) work(ctx context.Context) error {
	if err := w.reserve(); err != nil {
		return err
	}
	for column, chunks, ok := w.take(); ok; column, chunks, ok = w.take() {
		if err := w.column(ctx, column, chunks); err != nil {
			return err
		}
	}
	return nil
}

// column computes whatever any target lacks of a column, and commits it.
func (w *worker) column(ctx context.Context, column volume.Box, chunks int64) error {
	var needed volume.Box
	for n, t := range w.targets {
		w.missing[n] = t.missing(column)
		for _, box := range w.missing[n] {
			needed = needed.Union(box)
		}
	}
	if needed.Empty() {
		w.voxels.Add(column.Shape().Voxels())
		w.meter.chunksResumed.Add(chunks)
		return nil
	}
	for axis, grain := range w.Grain {
		needed.Min[axis] -= (needed.Min[axis] - column.Min[axis]) % grain
		needed.Max[axis] = min(needed.Max[axis]+(grain-(needed.Max[axis]-column.Min[axis])%grain)%grain, column.Max[axis])
	}
	w.voxels.Add(column.Shape().Voxels() - needed.Shape().Voxels())

	start := time.Now()
	done, err := w.compute(ctx, needed)
	if err != nil {
		return err
	}
	for n, t := range w.targets {
		t.commit(within(done, w.missing[n]), w.tallies[n])
	}
	w.meter.ran(w.number, w.id, start, chunks, done.Shape().Voxels())
	return nil
}

// compute computes a part of a column, less what other workers take over, and
// returns what it did.
func (w *worker) compute(ctx context.Context, box volume.Box) (volume.Box, error) {
	program := w.program()
	if program == nil && fits(box, w.chunk) {
		withdraw := w.offer(&w.engine.Claim)
		err := w.engine.Run(ctx, box, w.emit)
		withdraw()
		return w.engine.Claim.Box(), err
	}
	for chunk := range box.Tiles(w.Chunk) {
		if program != nil {
			if err := w.runProgram(ctx, program, chunk); err != nil {
				return box, err
			}
			continue
		}
		for piece := range chunk.Tiles(w.chunk) {
			if err := w.engine.Run(ctx, piece, w.emit); err != nil {
				return box, err
			}
		}
	}
	return box, nil
}

// computing returns the box that the worker is computing.
func (w *worker) computing() volume.Box {
	if w.engine != nil {
		return w.engine.Claim.Box()
	}
	return w.programBox
}

// fits reports whether a box is no larger than a chunk on any axis.
func fits(box volume.Box, chunk volume.Shape) bool {
	shape := box.Shape()
	return shape[0] <= chunk[0] && shape[1] <= chunk[1] && shape[2] <= chunk[2]
}

// within returns the parts of some boxes that lie in another.
func within(outer volume.Box, boxes []volume.Box) (parts []volume.Box) {
	for _, box := range boxes {
		if part := box.Intersect(outer); !part.Empty() {
			parts = append(parts, part)
		}
	}
	return parts
}
