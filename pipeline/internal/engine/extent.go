package engine

import (
	"math"
	"os"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// A Chunk is the largest box of output that a worker computes in one run.
type Chunk struct {
	Shape volume.Shape
	// Resident keeps all the planes in memory at once, where they would roll.
	Resident bool
}

// depth returns the planes by which the outputs advance at a time.
func (c Chunk) depth() int {
	if c.Resident {
		return c.Shape[0]
	}
	return 1
}

// stagger works out how far ahead of the outputs each op runs.
func (s *Schedule) stagger() {
	for _, o := range s.ops {
		o.ahead, o.behind = math.MinInt, math.MaxInt
	}
	for _, out := range s.outputs {
		out.op.scale, out.op.ahead = 1, 0
		out.op.behind = min(out.op.behind, 1-out.batch)
	}
	for _, o := range slices.Backward(s.ops) {
		for _, e := range o.in {
			last, next := e.Needs(inline(o.ahead-1)), e.Needs(inline(o.ahead))
			e.op.scale = o.scale * (next.Max[0] - last.Max[0])
			e.op.ahead, e.op.behind = max(e.op.ahead, last.Max[0]), min(e.op.behind, next.Min[0])
		}
	}
}

// inline returns the first sample of a plane, as a box.
func inline(i int) volume.Box { return volume.Box{Min: [3]int{i, 0, 0}, Max: [3]int{i + 1, 1, 1}} }

// extents sets each op's extent: what its readers need for one box of output.
// With clip, an op computes only the part of its extent that is in the volume,
// and the rest is reflected. Without, the result bounds that of any box of the
// same shape.
func (s *Schedule) extents(box volume.Box, clip bool, extents []volume.Box) {
	clear(extents)
	for _, out := range s.outputs {
		extents[out.op.index] = box
	}
	for _, o := range slices.Backward(s.ops) {
		extent := &extents[o.index]
		if o.step.Trace {
			extent.Min[2], extent.Max[2] = min(extent.Min[2], 0), max(extent.Max[2], o.geometry.Samples.Count)
		}
		computed := *extent
		if clip {
			computed = computed.Intersect(o.geometry.Shape().Box())
		}
		for _, e := range o.in {
			needed := e.Needs(computed)
			if patches, ok := e.Mapping.(patchInput); ok && clip {
				needed = patches.narrow(computed)
			}
			extents[e.op.index] = extents[e.op.index].Union(needed)
		}
	}
}

// A layout holds the sizes of everything that a worker allocates.
type layout struct {
	rings   []volume.Shape // of each field of each op
	scratch int            // in float32s
	marks   int            // in bytes: with the scratch, whole pages
}

// layout gives all the rings on one grid the same plane. That wastes a halo's
// worth on the later ones, and makes memory exactly linear in the chunk's
// voxels and plane area, which is the form that the planner fits.
func (s *Schedule) layout(c Chunk) layout {
	box := c.Shape.Box()
	if slices.ContainsFunc(s.ops, func(o *op) bool { return o.step.Trace }) {
		box.Max[2] = max(box.Max[2], s.outputs[0].op.geometry.Samples.Count)
	}
	extents := make([]volume.Box, len(s.ops))
	s.extents(box, false, extents)

	var l layout
	planes := map[volume.Geometry]volume.Shape{}
	for n, o := range s.ops {
		extent := extents[n].Shape()
		plane := planes[o.geometry]
		planes[o.geometry] = volume.Shape{0, max(plane[1], extent[1]), max(plane[2], extent[2])}
		if o.step.Patches != nil {
			l.scratch = max(l.scratch, o.patchScratch())
		} else if o.step.Scratch != nil {
			l.scratch = max(l.scratch, o.step.Scratch(extent[1], min(extent[2], o.geometry.Samples.Count)))
		}
	}
	snug := slices.ContainsFunc(s.ops, (*op).runsProgram)
	for n, o := range s.ops {
		ring := planes[o.geometry]
		if snug {
			ring[1] = min(extents[n].Shape()[1], o.geometry.Crossline.Count)
		}
		window := max(o.ahead-o.behind, 0)
		if o.step.Patches != nil {
			window += o.step.Patches.Size[0] - 1 // whose sums have begun
		}
		ring[0] = o.scale*c.depth() + window + max(o.input.Batch-1, 0)
		if inlines := o.geometry.Inline.Count; inlines <= window {
			ring[0] = inlines // fewer than one window
		}
		l.rings, l.marks = append(l.rings, ring), l.marks+marksBytes(ring)
	}
	l.marks += -(4*l.scratch + l.marks) & (os.Getpagesize() - 1)
	return l
}

// Bytes returns about what a worker for chunks like c takes from its allocator.
func (s *Schedule) Bytes(c Chunk) int64 {
	l := s.layout(c)
	total := int64(4*l.scratch + l.marks + s.buffer)
	for n, o := range s.ops {
		total += int64(o.step.Outputs) * volume.BufferBytes(l.rings[n])
	}
	return total
}
