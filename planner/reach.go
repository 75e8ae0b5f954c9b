package planner

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A reach is the input that a chunk needs, on each axis.
type reach struct {
	stride [3]int  // samples of input for each one of the chunk
	halo   [3]int  // on each side, in samples of input
	whole  [3]bool // all of the axis is needed, whatever the chunk
	input  volume.Shape
}

// reachOf returns the reach from some results, through their stages, to the reads.
func reachOf(reads, stages, results []*workflows.Node) reach {
	unit := reach{stride: [3]int{1, 1, 1}}
	total, to := unit, map[*workflows.Node]reach{}
	for _, n := range results {
		to[n] = unit
	}
	for _, n := range slices.Backward(stages) {
		for place, input := range n.Inputs {
			to[input] = to[input].merge(to[n].then(edgeReach(n, place)))
			total = total.merge(to[input])
		}
	}
	for _, n := range reads {
		total.whole[2] = total.whole[2] || n.Stage.Geometry.Kind == volume.GatherKind // a gather is never cut
		for axis, count := range n.Stage.Geometry.Shape() {
			total.input[axis] = max(total.input[axis], count)
		}
	}
	return total
}

// edgeReach finds the reach of a stage on one of its inputs by asking its mapping
// about two single samples. How far the answer moves gives the stride, and its
// size the halo. If it does not move at all, the axis is needed whole.
func edgeReach(n *workflows.Node, place int) (r reach) {
	const apart = 1 << 24 // so far that a mapping which rounds cannot hide its stride
	mapping, input := n.Stage.Mapping(place), n.Inputs[place].Stage.Geometry.Shape()
	near := mapping.Needs(volume.Shape{1, 1, 1}.Box())
	far := mapping.Needs(volume.Box{Min: [3]int{apart, apart, apart}, Max: [3]int{apart + 1, apart + 1, apart + 1}})
	for axis, length := range near.Shape() {
		if moved := far.Min[axis] - near.Min[axis]; moved == 0 {
			r.whole[axis], r.stride[axis], r.halo[axis] = true, 1, (length-input[axis])/2
		} else {
			r.stride[axis], r.halo[axis] = max((moved+apart/2)/apart, 1), length/2
		}
	}
	return r
}

// then returns r carried back through one more edge.
func (r reach) then(edge reach) reach {
	for axis, stride := range edge.stride {
		r.stride[axis] *= stride
		r.halo[axis] = r.halo[axis]*stride + edge.halo[axis]
		r.whole[axis] = r.whole[axis] || edge.whole[axis]
	}
	return r
}

// merge returns the reach that covers both.
func (r reach) merge(other reach) reach {
	for axis := range 3 {
		r.stride[axis] = max(r.stride[axis], other.stride[axis])
		r.halo[axis] = max(r.halo[axis], other.halo[axis])
		r.whole[axis] = r.whole[axis] || other.whole[axis]
	}
	return r
}

func (r reach) wholeTraces() bool { return r.whole[2] }

func (r reach) wholeVolume() bool { return r.whole == [3]bool{true, true, true} }

// thin reports whether the input has fewer inlines than one plane with its halo,
// as a 2D line has. The engine stores no planes beyond a face, so the halo then
// adds none to a chunk.
func (r reach) thin() bool { return r.input[0] <= max(2*r.halo[0], 1) }

// span returns the shape of the input under a chunk, without the halo.
func (r reach) span(chunk volume.Shape) volume.Shape {
	for axis := range 3 {
		chunk[axis] = (chunk[axis]-1)*r.stride[axis] + 1
	}
	if r.wholeTraces() {
		chunk[2] = r.input[2]
	}
	return chunk
}

// withHalo is span with the halo.
func (r reach) withHalo(chunk volume.Shape) volume.Shape {
	return r.span(chunk).Box().Grow(r.halo).Shape()
}
