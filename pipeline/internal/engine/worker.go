package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// A Worker holds all the memory that one goroutine needs to run chunks.
type Worker struct {
	// Claim is the box of the current or the last run.
	Claim Claim

	schedule *Schedule
	depth    int
	alloc    *volume.Allocator
	rings    []ring // one for each op
	extents  []volume.Box
	emitted  []int  // for each output, the next plane to hand over
	scratch  []byte // for the steps, and after that the marks
	buf      []byte
	idle     []byte // the samples of the largest ring
}

// A ring is the state of one op in one worker.
type ring struct {
	buffers []*volume.Buffer
	blocks  []volume.Block // views of the op's extent; the first keeps the live marks
	box     volume.Box     // the part of the extent that is in the volume
	next    int            // the next plane to fill
	marks   marks
	call    stages.Call
	windows [][][]bool        // for each input, what call.Present holds unless it is nil
	inputs  []stages.Presence // for the op's own rule of presence, if it has one
	patcher *patcher          // if the op has patches
}

// An underlying says which traces of an op's input are present, by the op's own indices.
type underlying struct {
	block *volume.Block
	under volume.Selection
}

func (u underlying) Live(i, j int) bool { return u.block.Live(u.under.Trace(i, j)) }

// An Emit function takes planes of a pass's output. It may overwrite buf.
type Emit func(output int, planes volume.Block, buf []byte) error

// NewWorker reserves the memory for chunks like c. If the allocator refuses,
// the error wraps [volume.ErrOverBudget] and a smaller chunk may succeed.
func (s *Schedule) NewWorker(alloc *volume.Allocator, c Chunk) (_ *Worker, err error) {
	w := &Worker{
		schedule: s, depth: c.depth(), alloc: alloc,
		rings: make([]ring, len(s.ops)), extents: make([]volume.Box, len(s.ops)), emitted: make([]int, len(s.outputs)),
	}
	defer func() {
		if err != nil {
			w.Release()
		}
	}()
	l := s.layout(c)
	if w.scratch, err = alloc.Bytes(arrow.Float32SizeBytes*l.scratch + l.marks); err != nil {
		return nil, err
	}
	if w.buf, err = alloc.Bytes(s.buffer); err != nil {
		return nil, err
	}
	scratch, spare := w.scratch[:len(w.scratch)-l.marks], w.scratch[len(w.scratch)-l.marks:]
	for n, o := range s.ops {
		r := &w.rings[n]
		r.marks, spare = newMarks(l.rings[n], spare)
		for range o.step.Outputs {
			buffer, err := volume.NewBuffer(alloc, l.rings[n])
			if err != nil {
				return nil, err
			}
			r.buffers = append(r.buffers, buffer)
			if samples := samplesOf(buffer, l.rings[n]); len(samples) > len(w.idle) {
				w.idle = samples
			}
		}
		r.blocks = make([]volume.Block, o.step.Outputs)
		r.call = stages.Call{
			Out: make([]kernels.Plane, o.step.Outputs), Live: make([]bool, l.rings[n][1]),
			Scratch: arrow.Float32Traits.CastFromBytes(slices.Clip(scratch)), Facts: o.facts,
			Present: make([]kernels.Presence, len(o.in)),
		}
		if o.step.Patches != nil {
			r.patcher = w.newPatcher(o, r.call.Scratch)
		}
		for _, e := range o.in {
			planes := e.Needs(inline(0)).Shape()[0]
			r.call.In, r.windows = append(r.call.In, make([]kernels.Plane, planes)), append(r.windows, make([][]bool, planes))
			if o.outline != nil {
				r.inputs = append(r.inputs, underlying{&w.rings[e.op.index].blocks[0], e.Under()})
			}
		}
	}
	return w, nil
}

// samplesOf returns all those of a buffer, whose planes lie end to end.
func samplesOf(b *volume.Buffer, shape volume.Shape) []byte {
	samples, _ := b.Block(volume.Shape{1, int(shape.Traces()), volume.Stride(shape[2])}.Box()).Plane(0)
	return arrow.Float32Traits.CastToBytes(samples)
}

// Idle returns memory that holds nothing between two runs, and the buffer that emit is lent.
func (w *Worker) Idle() (memory, buf []byte) { return w.idle, w.buf }

// Release gives the worker's memory back.
func (w *Worker) Release() {
	for _, r := range w.rings {
		for _, buffer := range r.buffers {
			buffer.Release()
		}
	}
	w.alloc.Free(w.scratch)
	w.alloc.Free(w.buf)
	*w = Worker{}
}

// Run computes one box of the outputs, no larger than the worker's chunk, and
// hands each plane of each output to emit once. It leaves out whatever is split
// from the worker's claim meanwhile.
func (w *Worker) Run(ctx context.Context, box volume.Box, emit Emit) error {
	front := w.start(box)
	w.Claim.begin(box, box.Min[0]-front, w.schedule.batch)
	for front < box.Max[0] {
		front += w.depth
		box.Max[0] = w.Claim.advance(front)
		for n, o := range w.schedule.ops {
			if err := w.advance(ctx, o, &w.rings[n], o.scale*front+o.ahead); err != nil {
				return err
			}
		}
		for n, out := range w.schedule.outputs {
			ready := box
			ready.Min[0], ready.Max[0] = w.emitted[n], min(front, box.Max[0])
			if ready.Shape()[0] < out.batch && front < box.Max[0] {
				continue
			}
			if err := emit(n, w.rings[out.op.index].blocks[out.index].Slice(ready), w.buf); err != nil {
				return err
			}
			w.emitted[n] = ready.Max[0]
		}
	}
	return nil
}

// start points the rings at a box, and returns a position of the outputs so
// early that no op has begun.
func (w *Worker) start(box volume.Box) (front int) {
	w.schedule.extents(box, true, w.extents)
	front = box.Min[0]
	for n, o := range w.schedule.ops {
		r := &w.rings[n]
		r.box = w.extents[n].Intersect(o.geometry.Shape().Box())
		if r.next = r.box.Min[0]; r.patcher != nil {
			r.next = r.patcher.start(r)
		}
		for index, buffer := range r.buffers {
			r.blocks[index] = buffer.Block(w.extents[n])
		}
		for o.scale*front+o.ahead > r.next {
			front -= w.depth
		}
	}
	for n := range w.emitted {
		w.emitted[n] = box.Min[0]
	}
	return front
}

// advance fills an op's planes up to end.
func (w *Worker) advance(ctx context.Context, o *op, r *ring, end int) error {
	if min(end, r.box.Max[0]) <= r.next {
		return nil
	}
	slab := r.box
	slab.Min[0] = r.next
	if batch := o.input.Batch; o.input.Read != nil {
		if o.input.Expect != nil {
			o.input.Expect(slab, o.scale*w.Claim.Box().Max[0]+o.ahead)
		}
		// Batches end on multiples, as storage chunks do.
		slab.Max[0] = min((end+batch-1)/batch*batch, slab.Max[0])
		if err := o.input.Read(r.blocks[0].Slice(slab), w.buf); err != nil {
			return err
		}
	} else {
		slab.Max[0] = min(end, slab.Max[0])
	}
	for ; r.next < slab.Max[0]; r.next++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		var err error
		if r.patcher != nil {
			err = w.patch(ctx, o, r)
		} else if o.input.Read == nil {
			err = w.compute(o, r)
		}
		if err != nil {
			return err
		}
		if r.next < r.box.Min[0] {
			continue // only its patches were wanted
		}
		for _, block := range r.blocks {
			reflect(block, r.next, o.geometry.Shape())
		}
		r.marks.note(r.blocks[0], r.next, o.geometry.Crossline.Count)
	}
	return nil
}

// patch finishes the next plane of an op that has patches.
func (w *Worker) patch(ctx context.Context, o *op, r *ring) error {
	if err := r.patcher.roll(ctx, r); err != nil || r.next < r.box.Min[0] {
		return err
	}
	box := r.nextPlane()
	for _, e := range o.in {
		e.Mask(&w.rings[e.op.index].blocks[0], r.next, box.Min[1], r.call.Live)
	}
	r.markAbsent(o, box)
	return nil
}

// nextPlane returns the box of the ring's next plane, and takes all its traces for present.
func (r *ring) nextPlane() volume.Box {
	box := r.box
	box.Min[0], box.Max[0] = r.next, r.next+1
	r.call.At, r.call.Live = box.Min, r.call.Live[:box.Shape()[1]]
	for j := range r.call.Live {
		r.call.Live[j] = true
	}
	return box
}

// markAbsent notes which traces of a plane turned out to be absent. The last op of
// a stage also zeroes them.
func (r *ring) markAbsent(o *op, box volume.Box) {
	block := r.blocks[0].Slice(box)
	block.SetAllLive()
	for j, live := range r.call.Live {
		switch {
		case live:
		case o.gathers:
			block.SetEmpty(r.next, box.Min[1]+j)
		case o.result:
			block.SetAbsent(r.next, box.Min[1]+j)
		default:
			block.SetLive(r.next, box.Min[1]+j, false)
		}
	}
}

// compute runs an op's step for its next plane.
func (w *Worker) compute(o *op, r *ring) error {
	i, call, box := r.next, &r.call, r.nextPlane()
	for n, e := range o.in {
		needed, blocks := e.Needs(box), w.rings[e.op.index].blocks
		window := blocks[e.index].Slice(needed)
		for p := range call.In[n] {
			call.In[n][p] = plane(window, volume.Mirror(needed.Min[0]+p, e.op.geometry.Inline.Count))
		}
		if n > 0 && e.op == o.in[n-1].op && o.step.Centred == 0 { // the fields of one op are present together
			call.Present[n] = call.Present[n-1]
			continue
		}
		call.Present[n] = w.rings[e.op.index].marks.window(r.windows[n], needed, e.op.geometry.Inline.Count)
		if o.outline == nil && !call.Present[n].All() {
			e.Mask(&blocks[0], i, box.Min[1], call.Live)
		}
	}
	if o.outline != nil {
		o.outline(r.inputs, i, box.Min[1], call.Live)
	}
	for n, block := range r.blocks {
		call.Out[n] = plane(block.Slice(box), i)
	}

	mode := kernels.FlushDenormals()
	err := o.step.Run(call)
	mode.Restore()
	if err != nil {
		return fmt.Errorf("%v: %w", o.stage.Position, err)
	}
	r.markAbsent(o, box)
	return nil
}

func plane(b volume.Block, i int) kernels.Plane {
	data, stride := b.Plane(i)
	shape := b.Box().Shape()
	return kernels.Plane{Data: data, Rows: shape[1], Cols: shape[2], Stride: stride}
}
