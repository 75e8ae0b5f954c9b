package planner

import (
	"cmp"
	"maps"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

const (
	// A derived stage is asked what it needs for at most maxPieces pieces of its result.
	// Journals list boxes, so there must not be very many.
	maxPieces = 512
	// leastEdge is the fewest lines that are worth a box of their own.
	leastEdge = 16
)

// A region is the part of a result that the workflow's files depend on.
type region struct {
	box volume.Box
	// boxes, if set, are disjoint, and all of box that is needed. The box round a
	// diagonal line is the whole survey.
	boxes []volume.Box
}

// regions holds the region of each node.
type regions map[*workflows.Node]region

func (d division) regions() regions {
	needed, asked := regions{}, map[*workflows.Node][]volume.Box{}
	for _, n := range slices.Backward(d.graph.Nodes) {
		needed[n] = regionOf(asked[n])
		wanted := !needed[n].box.Empty()
		for place, input := range n.Inputs {
			swept := (wanted || n.Stage.Report != nil) && sweeps(n, input)
			if n.Stage.Write != nil || swept {
				asked[input] = append(asked[input], wholeOf(input))
			} else if wanted {
				mapping := n.Stage.Mapping(place)
				for _, piece := range needed[n].pieces(n.Stage.Derive != nil) {
					asked[input] = append(asked[input], mapping.Needs(piece).Intersect(wholeOf(input)))
				}
			}
		}
	}
	return needed
}

// pieces returns boxes that cover the region. If it is to be cut, they are small.
func (r region) pieces(cut bool) []volume.Box {
	if r.boxes != nil {
		return r.boxes
	}
	if !cut {
		return []volume.Box{r.box}
	}
	shape, edge := r.box.Shape(), leastEdge
	for ceilDiv(shape[0], edge)*ceilDiv(shape[1], edge) > maxPieces {
		edge += edge / 4
	}
	return slices.Collect(r.box.Tiles(volume.Shape{edge, edge, shape[2]}))
}

// regionOf returns a region that holds some boxes, which may overlap or be empty.
func regionOf(asked []volume.Box) (r region) {
	asked = slices.DeleteFunc(asked, volume.Box.Empty)
	for _, box := range asked {
		r.box = r.box.Union(box)
	}
	if len(asked) < 2 {
		return r
	}
	for height := leastEdge; r.boxes == nil || len(r.boxes) > maxPieces && height < 2*r.box.Shape()[0]; height *= 2 {
		r.boxes = joinInBands(asked, r.box, height)
	}
	// Small boxes cost halos, and are only worth it if they save most of the work.
	if len(r.boxes) > maxPieces || 2*r.traces() > r.box.Shape().Traces() {
		r.boxes = nil
	}
	return r
}

// joinInBands cuts boxes into bands of inlines, and joins those of a band that
// share crosslines. Each gets the samples of the box that holds them all.
func joinInBands(boxes []volume.Box, all volume.Box, height int) (joined []volume.Box) {
	bands := map[int][]volume.Box{}
	for _, box := range boxes {
		for band := box.Min[0] / height; band*height < box.Max[0]; band++ {
			part := all
			part.Min[0], part.Max[0] = max(box.Min[0], band*height), min(box.Max[0], (band+1)*height)
			part.Min[1], part.Max[1] = box.Min[1], box.Max[1]
			bands[band] = append(bands[band], part)
		}
	}
	for _, band := range slices.Sorted(maps.Keys(bands)) {
		slices.SortFunc(bands[band], func(a, b volume.Box) int { return cmp.Compare(a.Min[1], b.Min[1]) })
		for n, box := range bands[band] {
			if last := len(joined) - 1; n > 0 && box.Min[1] <= joined[last].Max[1] {
				joined[last] = joined[last].Union(box)
			} else {
				joined = append(joined, box)
			}
		}
	}
	return joined
}

func (r region) traces() (traces int64) {
	for _, box := range r.pieces(false) {
		traces += box.Shape().Traces()
	}
	return traces
}

// extent returns the least shape that holds any one box of the region.
func (r region) extent() (extent volume.Shape) {
	for _, box := range r.pieces(false) {
		for axis, count := range box.Shape() {
			extent[axis] = max(extent[axis], count)
		}
	}
	return extent
}

// Needed returns disjoint boxes that hold all that the pass computes.
func (p Pass) Needed() (boxes []volume.Box) {
	for _, box := range (region{p.Region, p.Boxes}).pieces(false) {
		if box = box.Intersect(p.Region); !box.Empty() {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// Voxels returns the number of samples that the pass computes of each target.
func (p Pass) Voxels() (voxels int64) {
	for _, box := range p.Needed() {
		voxels += box.Shape().Voxels()
	}
	return voxels
}
