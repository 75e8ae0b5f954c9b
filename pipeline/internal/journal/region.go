package journal

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// A Region is a set of whole traces on a volume's own grid, which no budget or
// chunking changes. It is kept as disjoint boxes, joined wherever two make one,
// so it stays a handful of boxes however many chunks went into it.
//
// Only the lateral extent of a box counts.
type Region []volume.Box

// Missing returns disjoint boxes that hold the traces of box that r lacks.
func (r Region) Missing(box volume.Box) []volume.Box {
	missing := []volume.Box{box}
	for _, have := range r {
		have.Min[2], have.Max[2] = box.Min[2], box.Max[2]
		var rest []volume.Box
		for _, piece := range missing {
			rest = appendWithout(rest, piece, have)
		}
		missing = rest
	}
	return missing
}

// Covers reports whether r holds every trace of box.
func (r Region) Covers(box volume.Box) bool { return len(r.Missing(box)) == 0 }

// Traces returns the number of traces in r.
func (r Region) Traces() (n int64) {
	for _, box := range r {
		n += box.Shape().Traces()
	}
	return n
}

// With returns r and the traces of the boxes. It leaves r unchanged.
func (r Region) With(boxes ...volume.Box) Region {
	r = slices.Clone(r)
	for _, box := range boxes {
		box.Min[2], box.Max[2] = 0, 1
		for _, piece := range r.Missing(box) {
			for n := 0; n < len(r); n++ {
				// Disjoint boxes make one if they fill their union.
				if both := piece.Union(r[n]); both.Shape().Traces() == piece.Shape().Traces()+r[n].Shape().Traces() {
					piece, r, n = both, slices.Delete(r, n, n+1), -1
				}
			}
			r = append(r, piece)
		}
	}
	return r
}

// Without returns r less the traces of a box. It leaves r unchanged.
func (r Region) Without(box volume.Box) (rest Region) {
	var cut []volume.Box
	for _, have := range r {
		if box.Min[2], box.Max[2] = have.Min[2], have.Max[2]; box.Intersect(have).Empty() {
			rest = append(rest, have)
		} else {
			cut = appendWithout(cut, have, box)
		}
	}
	return rest.With(cut...)
}

// appendWithout appends the parts of box that lie outside hole.
func appendWithout(list []volume.Box, box, hole volume.Box) []volume.Box {
	if hole = hole.Intersect(box); hole.Empty() {
		return append(list, box)
	}
	for axis := range 2 {
		before, after := box, box
		before.Max[axis], after.Min[axis] = hole.Min[axis], hole.Max[axis]
		for _, side := range []volume.Box{before, after} {
			if !side.Empty() {
				list = append(list, side)
			}
		}
		box.Min[axis], box.Max[axis] = hole.Min[axis], hole.Max[axis]
	}
	return list
}
