package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// A patcher fills the ring of an op that has patches. It adds each patch's result
// to the planes that it covers. Every sample gets the same patches in the same
// order, so the sums do not depend on the chunk.
type patcher struct {
	op     *op
	axes   [3]lattice
	tapers [3]tapers
	inputs []*volume.Block // the field that each edge reads
	lives  []*volume.Block // and the one that says which of its traces are present
	patch  stages.Patch
	fill   func(context.Context, *stages.Patch) error
	zeroed int // the planes before this one have been cleared for their sums
}

// cubes returns the shapes of a patch's inputs, and then of its outputs.
func (o *op) cubes() (shapes []volume.Shape) {
	axes := o.lattices()
	size := volume.Shape{axes[0].size, axes[1].size, axes[2].size}
	for _, e := range o.in {
		shape := size.Box().Grow(o.step.Halo).Shape()
		if input := e.op.geometry; input.Kind == volume.MapKind {
			shape[2] = 1
		} else if o.step.Patches.Size[2] == 0 {
			shape[2] = input.Samples.Count + 2*o.step.Halo[2]
		}
		shapes = append(shapes, shape)
	}
	return append(shapes, slices.Repeat([]volume.Shape{size}, o.step.Outputs)...)
}

// patchScratch returns the float32s that one patch of an op takes.
func (o *op) patchScratch() int {
	total := o.step.Patches.Scratch
	for _, shape := range o.cubes() {
		total += volume.Stride(int(shape.Voxels()))
	}
	return total
}

func (w *Worker) newPatcher(o *op, scratch []float32) *patcher {
	p := &patcher{op: o, axes: o.lattices(), fill: w.schedule.program}
	if run := o.step.Patches.Run; run != nil {
		p.fill = func(_ context.Context, patch *stages.Patch) error { return run(patch) }
	}
	for axis, l := range p.axes {
		p.tapers[axis] = l.tapers()
	}
	for _, e := range o.in {
		blocks := w.rings[e.op.index].blocks
		p.inputs, p.lives = append(p.inputs, &blocks[e.index]), append(p.lives, &blocks[0])
	}
	var cubes []stages.Cube
	for _, shape := range o.cubes() {
		voxels := int(shape.Voxels())
		cubes, scratch = append(cubes, stages.Cube{Data: scratch[:voxels:voxels], Shape: shape}), scratch[volume.Stride(voxels):]
	}
	p.patch = stages.Patch{
		In: cubes[:len(o.in)], Out: cubes[len(o.in):], Live: make([]bool, cubes[0].Shape.Traces()), Scratch: scratch, Facts: o.facts,
	}
	return p
}

// start readies the patcher for a ring's box, and returns the plane at which its
// first patches start.
func (p *patcher) start(r *ring) int {
	p.zeroed = r.box.Min[0]
	first, _ := p.axes[0].starts(r.box.Min[0], r.box.Max[0])
	return first
}

// roll runs the patches that start at the ring's next plane, if any do. That plane
// then has all that it will get.
func (p *patcher) roll(ctx context.Context, r *ring) error {
	i := r.next
	if i%p.axes[0].hop() != 0 || i > p.axes[0].last() {
		return nil
	}
	for ; p.zeroed < min(i+p.axes[0].size, r.box.Max[0]); p.zeroed++ {
		for _, block := range r.blocks {
			samples, _ := block.Slice(r.box).Plane(p.zeroed)
			clear(samples)
		}
	}
	first, last := p.axes[1].starts(r.box.Min[1], r.box.Max[1])
	for j := first; j <= last; j += p.axes[1].hop() {
		if !p.findLive(i, j) {
			continue
		}
		for k := 0; k <= p.axes[2].last(); k += p.axes[2].hop() {
			if err := ctx.Err(); err != nil {
				return err
			}
			p.place([3]int{i, j, k})
			if err := p.run(ctx, r); err != nil {
				return fmt.Errorf("%v: %w", p.op.stage.Position, err)
			}
		}
	}
	return nil
}

func (p *patcher) run(ctx context.Context, r *ring) error {
	for n, input := range p.inputs {
		p.gather(p.patch.In[n], *input, p.op.in[n].op.geometry)
	}
	defer kernels.FlushDenormals().Restore()
	if err := p.fill(ctx, &p.patch); err != nil {
		return err
	}
	for n, block := range r.blocks {
		p.blend(block.Slice(r.box), p.patch.Out[n])
	}
	return nil
}

// place moves the patch to a point of the lattice.
func (p *patcher) place(at [3]int) {
	p.patch.At = at
	for axis, l := range p.axes {
		p.patch.Weights[axis] = p.tapers[axis].of(l, at[axis])
	}
}

// findLive notes which traces the patches at (i, j) have, and reports whether any
// that lies in both the patch and the volume is present.
func (p *patcher) findLive(i, j int) (some bool) {
	shape, inlines, crosslines := p.patch.In[0].Shape, p.axes[0], p.axes[1]
	for a := range shape[0] {
		for b := range shape[1] {
			at := [2]int{i + a - inlines.halo, j + b - crosslines.halo}
			u, v := inlines.source(at[0]), crosslines.source(at[1])
			live := u >= 0 && v >= 0
			for _, block := range p.lives {
				live = live && block.Live(u, v)
			}
			p.patch.Live[a*shape[1]+b] = live
			some = some || live && at == [2]int{u, v} && i <= u && u < i+inlines.size && j <= v && v < j+crosslines.size
		}
	}
	return some
}

// gather fills a cube from an input.
func (p *patcher) gather(dst stages.Cube, src volume.Block, g volume.Geometry) {
	at, samples := p.patch.At, p.axes[2]
	samples.length = g.Samples.Count
	first := at[2] - samples.halo
	if g.Kind == volume.MapKind {
		first = 0
	}
	whole := src.Box()
	whole.Min[2], whole.Max[2] = 0, samples.length
	src = src.Slice(whole)
	inlines, crosslines, length := p.axes[0], p.axes[1], dst.Shape[2]
	inside := first >= 0 && first+length <= samples.length
	for a := range dst.Shape[0] {
		rows := dst.Data[a*dst.Shape[1]*length:][:dst.Shape[1]*length]
		i := inlines.source(at[0] + a - inlines.halo)
		if i < 0 {
			clear(rows)
			continue
		}
		// Each trace misses the cache, and the shorter this loop, the more misses overlap.
		traces := plane(src, i)
		for j := at[1] - crosslines.halo; len(rows) > 0; j, rows = j+1, rows[length:] {
			switch source := crosslines.source(j); {
			case source < 0:
				clear(rows[:length])
			case inside:
				copy(rows[:length], traces.Data[(source-whole.Min[1])*traces.Stride+first:])
			default:
				samples.window(rows[:length], traces.Row(source-whole.Min[1]), first)
			}
		}
	}
}

// window fills dst from a trace, starting at an index that may lie before it.
func (l lattice) window(dst, trace []float32, first int) {
	from := min(max(-first, 0), len(dst))
	to := from + copy(dst[from:], trace[min(max(first, 0), len(trace)):])
	for _, side := range [2][2]int{{0, from}, {to, len(dst)}} {
		if !l.reflects {
			clear(dst[side[0]:side[1]])
			continue
		}
		for k := side[0]; k < side[1]; k++ {
			dst[k] = trace[l.source(first+k)]
		}
	}
}

// blend adds the part of a patch's result that lies in a block to it.
func (p *patcher) blend(dst volume.Block, src stages.Cube) {
	at, weights := p.patch.At, p.patch.Weights
	box := dst.Box().Intersect(volume.Box{Min: at, Max: [3]int{at[0] + src.Shape[0], at[1] + src.Shape[1], at[2] + src.Shape[2]}})
	dst = dst.Slice(box)
	for i := box.Min[0]; i < box.Max[0]; i++ {
		a, b := i-at[0], box.Min[1]-at[1]
		sums, rows := plane(dst, i), src.Data[(a*src.Shape[1]+b)*src.Shape[2]:]
		for j, weight := range weights[1][b:][:sums.Rows] {
			kernels.Blend(sums.Data[j*sums.Stride:][:sums.Cols], rows[j*src.Shape[2]:], weights[2], weights[0][a]*weight)
		}
	}
}

// Patched reports whether any step has patches.
func (s *Schedule) Patched() bool {
	return slices.ContainsFunc(s.ops, func(o *op) bool { return o.step.Patches != nil })
}

// Period returns the planes after which the work of a rolling chunk repeats. Most
// schedules do as much for one plane as for the next.
func (s *Schedule) Period() int {
	period := 1
	for _, o := range s.ops {
		if o.step.Patches != nil {
			period = max(period, min(o.lattices()[0].hop(), o.geometry.Inline.Count))
		}
	}
	return period
}
