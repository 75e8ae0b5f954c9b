package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A lattice places patches along one axis.
type lattice struct {
	size, overlap int
	length        int // of the axis
	halo          int
	reflects      bool
}

// lattices returns those of an op that has patches.
func (o *op) lattices() (axes [3]lattice) {
	p := o.step.Patches
	for axis, length := range o.geometry.Shape() {
		axes[axis] = lattice{cmp.Or(p.Size[axis], length), p.Overlap[axis], length, o.step.Halo[axis], !p.Zeros}
	}
	return axes
}

// hop returns the distance from one patch to the next.
func (l lattice) hop() int { return l.size - l.overlap }

// last returns where the last patch starts. It may reach past the face.
func (l lattice) last() int { return max(l.length-l.overlap-1, 0) / l.hop() * l.hop() }

// starts returns where the first and the last patch start that reach into the
// indices from low up to high.
func (l lattice) starts(low, high int) (first, last int) {
	return max(low-l.overlap, 0) / l.hop() * l.hop(), min((high-1)/l.hop()*l.hop(), l.last())
}

// needs returns the range of input that those patches are made from.
func (l lattice) needs(low, high int) (from, to int) {
	first, last := l.starts(low, high)
	from, to = first-l.halo, last+l.size+l.halo
	if l.reflects {
		from = min(from, 2*l.length-to)
	}
	return max(from, 0), min(to, l.length)
}

// source returns the index that gives a patch its sample at any other, or -1 for a zero.
func (l lattice) source(index int) int {
	if uint(index) < uint(l.length) {
		return index
	}
	return l.beyond(index)
}

func (l lattice) beyond(index int) int {
	if !l.reflects {
		return -1
	}
	return volume.Mirror(index, l.length)
}

// tapers holds the weights along a patch: by whether it rises from one before it,
// and whether it falls to one after.
type tapers [2][2][]float32

func (l lattice) tapers() (t tapers) {
	for rises := range 2 {
		for falls := range 2 {
			weights := slices.Repeat([]float32{1}, l.size)
			for n := range l.overlap {
				sine := math.Sin(math.Pi / 2 * (float64(n) + 0.5) / float64(l.overlap))
				if rises == 1 {
					weights[n] = float32(sine * sine)
				}
				if falls == 1 {
					weights[l.hop()+n] = float32(1 - sine*sine)
				}
			}
			t[rises][falls] = weights
		}
	}
	return t
}

// of returns the weights of the patch that starts at an index.
func (t *tapers) of(l lattice, start int) []float32 { return t[min(start, 1)][min(l.last()-start, 1)] }

// patchInput is an edge of an op that has patches. The op computes a whole row of
// them when it comes to their first plane, so it looks far ahead and little behind.
type patchInput struct {
	stages.Mapping
	axes [3]lattice
	back int // planes before a patch's halo that its reflection may need
}

// patchInput returns an op's edge to an input with some mapping.
func (o *op) patchInput(m stages.Mapping) patchInput {
	p := patchInput{Mapping: m, axes: o.lattices()}
	if inlines := p.axes[0]; inlines.reflects {
		p.back = inlines.hop() // the last patch may be mostly a reflection
		if o.runsProgram() {
			p.back = max(2*inlines.last()+inlines.size-2*inlines.length, 0)
		}
	}
	return p
}

// runsProgram reports whether a user's program fills the op's patches. The planner fits
// no model to the memory of such a schedule, so its rings can be cut to the survey.
func (o *op) runsProgram() bool { return o.step.Patches != nil && o.step.Patches.Run == nil }

// Needs holds wherever a box lies on the lattice.
func (p patchInput) Needs(box volume.Box) volume.Box {
	needed := p.Mapping.Needs(box)
	needed.Min[0] = box.Min[0] - p.axes[0].halo - p.back
	return needed
}

// narrow returns just what one box of the volume needs.
func (p patchInput) narrow(box volume.Box) volume.Box {
	needed := p.Mapping.Needs(box)
	for axis, l := range p.axes[:2] {
		needed.Min[axis], needed.Max[axis] = l.needs(box.Min[axis], box.Max[axis])
	}
	return needed
}
