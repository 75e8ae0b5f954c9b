package grids

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// A point is a pair of coordinates, or of fractional indices.
type point = [2]float64

// A placement says where the traces of a result lie among those of its input, by
// the input's indices.
type placement interface {
	at(i, j int) point
	// bounds returns the least and the greatest indices at which the traces of a box lie.
	bounds(box volume.Box) (low, high point)
}

// An affine takes (u, v) to origin + u*steps[0] + v*steps[1].
type affine struct {
	origin point
	steps  [2]point
}

func (a affine) apply(p point) point {
	return point{
		a.origin[0] + p[0]*a.steps[0][0] + p[1]*a.steps[1][0],
		a.origin[1] + p[0]*a.steps[0][1] + p[1]*a.steps[1][1],
	}
}

// index is the inverse of apply.
func (a affine) index(p point) point {
	return a.across(point{p[0] - a.origin[0], p[1] - a.origin[1]})
}

// across returns the steps of each kind that make up a distance.
func (a affine) across(d point) point {
	return point{cross(d, a.steps[1]) / a.area(), cross(a.steps[0], d) / a.area()}
}

func (a affine) area() float64 { return cross(a.steps[0], a.steps[1]) }

// within returns the lattice a by the indices of another.
func (a affine) within(other affine) affine {
	return affine{other.index(a.origin), [2]point{other.across(a.steps[0]), other.across(a.steps[1])}}
}

func (a affine) smallerBin() float64 { return min(length(a.steps[0]), length(a.steps[1])) }

func (a affine) at(i, j int) point { return a.apply(point{float64(i), float64(j)}) }

func (a affine) bounds(box volume.Box) (low, high point) {
	top, bottom, left, right := box.Min[0], box.Max[0]-1, box.Min[1], box.Max[1]-1
	return boundsOf(a.at(top, left), a.at(top, right), a.at(bottom, left), a.at(bottom, right))
}

func boundsOf(points ...point) (low, high point) {
	low, high = points[0], points[0]
	for _, p := range points {
		low, high = point{min(low[0], p[0]), min(low[1], p[1])}, point{max(high[0], p[0]), max(high[1], p[1])}
	}
	return low, high
}

// A frame is what two grids have in common, by which one is placed on the other.
type frame interface {
	// lattice takes the indices of a grid into the frame, and reports whether it can.
	lattice(g volume.Geometry) (affine, bool)
	// extent describes where a grid lies.
	extent(g volume.Geometry) string
}

// byMap places grids by their coordinates.
type byMap struct{}

// A single line has only its trace spacing, which then serves across it too.
func (byMap) lattice(g volume.Geometry) (affine, bool) {
	a := affine{g.Map.Origin, [2]point{g.Map.Inline, g.Map.Crossline}}
	for axis, count := range [2]int{g.Inline.Count, g.Crossline.Count} {
		if along := a.steps[1-axis]; count == 1 && a.area() == 0 && length(along) > 0 {
			a.steps[axis] = point{along[1], -along[0]}
		}
	}
	return a, a.area() != 0
}

func (f byMap) extent(g volume.Geometry) string {
	a, _ := f.lattice(g)
	return describeBox(a.bounds(g.Shape().Box()))
}

func describeBox(low, high point) string {
	return fmt.Sprintf("eastings %.0f to %.0f and northings %.0f to %.0f", low[0], high[0], low[1], high[1])
}

// byLines places grids by their line numbers.
type byLines struct{}

func (byLines) lattice(g volume.Geometry) (affine, bool) {
	return affine{
		point{float64(g.Inline.First), float64(g.Crossline.First)},
		[2]point{{float64(g.Inline.Step), 0}, {0, float64(g.Crossline.Step)}},
	}, true
}

func (byLines) extent(g volume.Geometry) string {
	return fmt.Sprintf("inlines %d to %d and crosslines %d to %d", g.Inline.First, g.Inline.Last(), g.Crossline.First, g.Crossline.Last())
}

// overlap reports whether the boxes of two grids meet, give or take some bins of
// the first. Two parallelograms that do not are apart along an axis of one of them.
func overlap(f frame, a, b volume.Geometry, slack float64) bool {
	first, _ := f.lattice(a)
	second, _ := f.lattice(b)
	reaches := func(from, onto affine, fromShape, ontoShape volume.Shape, slack float64) bool {
		low, high := onto.within(from).bounds(ontoShape.Box())
		return min(high[0], high[1]) >= -slack && low[0] <= float64(fromShape[0]-1)+slack && low[1] <= float64(fromShape[1]-1)+slack
	}
	widest := length(first.steps[0]) + length(first.steps[1])
	return reaches(first, second, a.Shape(), b.Shape(), slack) &&
		reaches(second, first, b.Shape(), a.Shape(), slack*widest/second.smallerBin())
}

func length(v point) float64 { return math.Hypot(v[0], v[1]) }

func cross(u, v point) float64 { return u[0]*v[1] - u[1]*v[0] }
