package pool

import (
	"context"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/ahead"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/finite"
	"github.com/seispipe/pipe/pipeline/internal/forecast"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/workflows"
)

// A worker runs the columns of a pass one after another, with memory from an
// allocator of its own.
type worker struct {
	pass    *pass
	id      int
	runner  runner
	intakes []target.Intake // for each target
	feeds   []target.Feed   //
	readers []*ahead.Reader
	alloc   *volume.Allocator
	lent    [][]byte // to the readers
	outlets []outlet // for each output of the runner

	needed    volume.Box     // the part of a column that it is at work on
	missing   [][]volume.Box // for each target, what is yet to be committed of that
	committed []int64        // for each target, the tick of the last commit
}

// An outlet takes one result to one target. Those of a target follow one another.
type outlet struct {
	node   *workflows.Node
	target int
	planes volume.Block // the last that came out
}

func newWorker(p *pass, id int) *worker {
	targets := len(p.work.Targets)
	return &worker{pass: p, id: id, missing: make([][]volume.Box, targets), committed: make([]int64, targets)}
}

// run takes columns until there are none left.
func (w *worker) run(ctx context.Context, e executor) error {
	if err := w.equip(e); err != nil {
		return err
	}
	for {
		column, chunks, ok := w.pass.columns.take()
		if !ok {
			return nil
		}
		if err := w.column(ctx, column, chunks); err != nil {
			return err
		}
	}
}

// equip gives the worker its feeds and its runner, out of what the formats and the
// queues leave of its budget.
func (w *worker) equip(e executor) (err error) {
	work, limit := w.pass.work, w.pass.WorkerBudget
	computed := engine.Pass{Inputs: map[*workflows.Node]engine.Input{}, Facts: work.Facts, Buffer: w.pass.Buffer}
	lend := func(l volume.Layout) { computed.Buffer, limit = max(computed.Buffer, l.Buffer), limit-l.Heap }
	for place, t := range work.Targets {
		intake := t.Intake()
		w.intakes = append(w.intakes, intake)
		for _, n := range intake.Nodes {
			w.outlets = append(w.outlets, outlet{node: n, target: place})
			computed.Outputs = append(computed.Outputs, engine.Output{Node: n, Batch: t.Batch})
		}
		lend(intake.Layout)
		limit -= t.Queue / int64(w.pass.Memory.Busy)
	}
	for _, read := range work.Reads {
		lend(read.Layout)
	}

	alloc := volume.NewAllocator(limit)
	w.alloc = alloc
	for place, read := range work.Reads {
		computed.Inputs[read.Node] = w.input(place)
	}
	for _, t := range work.Targets {
		feed, err := t.NewFeed(alloc)
		if err != nil {
			return w.pass.splitter.tooLarge(err)
		}
		w.feeds = append(w.feeds, feed)
	}
	w.runner, err = e.newRunner(computed, alloc, w.emit)
	return err
}

func (w *worker) release() {
	for n, reader := range w.readers {
		reader.Wait()
		w.alloc.Free(w.lent[n])
	}
	if w.runner != nil {
		w.runner.release()
	}
	for _, feed := range w.feeds {
		feed.Release()
	}
}

// column computes whatever any target lacks of a column, and commits it.
func (w *worker) column(ctx context.Context, column volume.Box, chunks int64) error {
	var needed volume.Box
	for n, t := range w.pass.work.Targets {
		w.missing[n] = t.Missing(column)
		for _, box := range w.missing[n] {
			needed = needed.Union(box)
		}
	}
	if needed.Empty() {
		w.pass.voxels.Add(column.Shape().Voxels())
		w.pass.meter.ChunksResumed.Add(chunks)
		return nil
	}
	w.needed = roundOut(needed, column, w.pass.Grain)
	w.pass.voxels.Add(column.Shape().Voxels() - w.needed.Shape().Voxels())

	start := time.Now()
	w.pass.forecast.Start(w.id, start)
	done, err := w.runner.run(ctx, w.needed)
	if err != nil {
		return err
	}
	for target := range w.feeds {
		w.commit(target, done.Max[0])
	}
	w.pass.forecast.Stop(w.id, time.Now())
	w.pass.meter.Ran(w.pass.number, w.id, start, chunks, w.pass.work.Voxels(done))
	return nil
}

// emit gives planes of a result to its target, once it has those of all the results
// that the target takes. It leaves out what the target has already: a tally must
// count each trace once.
func (w *worker) emit(output int, planes volume.Block, buf []byte) error {
	out := &w.outlets[output]
	intake := w.intakes[out.target]
	if out.planes = planes; output == 0 {
		w.pass.voxels.Add(planes.Box().Shape().Voxels())
		w.pass.forecast.Advance(w.id, workOf(planes), time.Now())
	}
	if intake.Final && !intake.NonFinite && out.node.Source == nil {
		if err := finite.CheckRange(out.node, planes); err != nil {
			return err
		}
	}
	if next := output + 1; next < len(w.outlets) && w.outlets[next].target == out.target {
		return nil
	}
	for _, missing := range w.missing[out.target] {
		box := missing.Intersect(planes.Box())
		if box.Empty() {
			continue
		}
		for _, each := range w.outlets[output+1-len(intake.Nodes) : output+1] {
			start := time.Now()
			err := w.feeds[out.target].Put(each.planes.Slice(box), buf)
			if intake.Layout.Buffer > 0 { // a tally moves nothing
				w.pass.meter.Moved(start)
			}
			if err != nil {
				return err
			}
		}
	}
	// Planes come in order, and in whole storage chunks. So if these span the column,
	// the target has been given all of it up to their end, and nothing more.
	box := planes.Box()
	box.Min[0], box.Max[0] = w.needed.Min[0], w.needed.Max[0]
	if box == w.needed && w.committed[out.target] < w.pass.ticks.Load() {
		w.commit(out.target, planes.Box().Max[0])
	}
	return nil
}

func workOf(planes volume.Block) forecast.Work {
	box, absent := planes.Box(), 0
	if !planes.AllLive() {
		for i := box.Min[0]; i < box.Max[0]; i++ {
			for j := box.Min[1]; j < box.Max[1]; j++ {
				if !planes.Live(i, j) {
					absent += box.Shape()[2]
				}
			}
		}
	}
	return forecast.Work{Present: float64(box.Shape().Voxels() - int64(absent)), Absent: float64(absent)}
}

// commit tells a target that it has all of the column before an inline.
func (w *worker) commit(target, inline int) {
	done, rest := w.needed, w.needed
	done.Max[0], rest.Min[0] = inline, inline
	if boxes := within(done, w.missing[target]); len(boxes) > 0 {
		w.feeds[target].Commit(boxes)
	}
	w.missing[target], w.committed[target] = within(rest, w.missing[target]), w.pass.ticks.Load()
}

// roundOut widens a part of a column to whole grains, counted from its corner.
func roundOut(box, column volume.Box, grain volume.Shape) volume.Box {
	for axis, n := range grain {
		first := column.Min[axis]
		box.Min[axis] = first + (box.Min[axis]-first)/n*n
		box.Max[axis] = first + (box.Max[axis]-first+n-1)/n*n
	}
	return box.Intersect(column)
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
