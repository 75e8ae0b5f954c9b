package gridding

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// maxPicks is how many picks are triangulated at once. With more, the grid is cut
// into pieces, each of which takes in the picks around it.
const maxPicks = 1 << 15

// smallestPiece is the side, in cells, of a piece whose picks are thinned instead.
const smallestPiece = 16

// A triangulator interpolates picks onto a raster.
type triangulator struct {
	raster *Raster
	source *Picks
	ground survey.Ground

	picks     []pick
	vertices  []vertex
	mesh      mesh
	triangles []triangle
}

type triangle struct {
	corners [3]int32
	side    float32 // the longest
}

// gather loads the picks within a distance of a box, and reports whether all fitted.
// If they do not and thin is set, it keeps an even share of them.
func (t *triangulator) gather(box volume.Box, distance float64, thin bool) (all bool, err error) {
	spacing := t.ground.Spacing()
	t.picks, all = t.picks[:0], true
	var dropped uint64 // a pick is kept if these bits of its hash are clear
	drops := func(k pick) bool { return hash(k)&dropped != 0 }
	err = t.source.each(box, [2]float64{distance / spacing[0], distance / spacing[1]}, func(k pick) bool {
		if len(t.picks) == maxPicks {
			if all = false; !thin || dropped == math.MaxUint64 {
				return false
			}
			dropped = dropped<<1 | 1
			t.picks = slices.DeleteFunc(t.picks, drops)
		}
		if !drops(k) && len(t.picks) < maxPicks {
			t.picks = append(t.picks, k)
		}
		return true
	})
	return all, err
}

func hash(k pick) (h uint64) {
	for _, v := range [...]float64{k.i, k.j, k.z, 0} {
		h = (h ^ math.Float64bits(v)) * 0x9e3779b97f4a7c15
		h ^= h >> 32
	}
	return h
}

// triangulate finds the triangles of the picks that are loaded. Picks in one place
// are averaged.
func (t *triangulator) triangulate() {
	// Axes along the grid keep its lines straight when positions are rounded.
	across, along := t.ground.Spacing()[0], math.Hypot(t.ground.Offset(0, 1))
	skew := (t.ground.Inline[0]*t.ground.Crossline[0] + t.ground.Inline[1]*t.ground.Crossline[1]) / along
	var extent survey.Extent
	for _, k := range t.picks {
		extent.Add(k.i*across, k.j*along+k.i*skew)
	}
	scale := vertexRange / max(extent.High[0]-extent.Low[0], extent.High[1]-extent.Low[1], along)
	t.vertices = t.vertices[:0]
	for n, k := range t.picks {
		t.vertices = append(t.vertices, vertex{int32((k.i*across - extent.Low[0]) * scale), int32((k.j*along + k.i*skew - extent.Low[1]) * scale), int32(n)})
	}
	slices.SortFunc(t.vertices, func(a, b vertex) int { return cmp.Compare(int64(a.x)<<32|int64(a.y), int64(b.x)<<32|int64(b.y)) })
	distinct, alike := t.vertices[:0], 0.0
	for _, v := range t.vertices {
		if n := len(distinct) - 1; n >= 0 && distinct[n].x == v.x && distinct[n].y == v.y {
			mean := &t.picks[distinct[n].pick].z
			alike++
			*mean += (t.picks[v.pick].z - *mean) / alike
		} else {
			distinct, alike = append(distinct, v), 1
		}
	}
	t.triangles = t.triangles[:0]
	t.mesh.triangulate(distinct, func(a, b, c int32) {
		p, q, r := t.picks[a], t.picks[b], t.picks[c]
		if math.Abs(area(p, q, r)) > 1e-9 {
			t.triangles = append(t.triangles, triangle{[3]int32{a, b, c}, float32(math.Sqrt(max(t.squared(p, q), t.squared(q, r), t.squared(r, p))))})
		}
	})
}

func (t *triangulator) squared(p, q pick) float64 {
	x, y := t.ground.Offset(q.i-p.i, q.j-p.j)
	return x*x + y*y
}

// area is twice that of a triangle, in cells, and has a sign.
func area(p, q, r pick) float64 { return (q.i-p.i)*(r.j-p.j) - (q.j-p.j)*(r.i-p.i) }

// size returns the length of a box's longer side on the ground, and its axis.
func (t *triangulator) size(box volume.Box) (float64, int) {
	spacing, shape := t.ground.Spacing(), box.Shape()
	if a, b := spacing[0]*float64(shape[0]), spacing[1]*float64(shape[1]); shape[1] == 1 || a > b && shape[0] > 1 {
		return a, 0
	}
	return spacing[1] * float64(shape[1]), 1
}

func isSmallest(box volume.Box) bool { return box.Shape()[longerAxis(box)] <= smallestPiece }

// cover fills the cells of a box from triangles with no side longer than reach.
func (t *triangulator) cover(ctx context.Context, box volume.Box, reach float64) error {
	all, err := t.gather(box, reach, false)
	if err != nil {
		return err
	}
	if !all && !isSmallest(box) {
		// The halves look no further than their own size, or they would be as crowded.
		// Larger triangles are then found among a share of the picks.
		size, axis := t.size(box)
		for _, half := range halves(box, axis) {
			if err := t.cover(ctx, half, min(reach, size/2)); err != nil {
				return err
			}
		}
		if reach <= size/2 {
			return nil
		}
	}
	if !all {
		if _, err := t.gather(box, reach, true); err != nil {
			return err
		}
	}
	t.triangulate()
	t.triangles = slices.DeleteFunc(t.triangles, func(tri triangle) bool { return float64(tri.side) > reach*(1+1e-6) })
	if len(t.triangles) == 0 {
		return context.Cause(ctx)
	}
	return t.raster.update(ctx, box, func(dst *tile) error {
		for _, tri := range t.triangles {
			dst.paint(t.picks[tri.corners[0]], t.picks[tri.corners[1]], t.picks[tri.corners[2]])
		}
		return nil
	})
}

// paint gives the empty cells in a triangle, or on its edge, the values of its plane.
func (t *tile) paint(p, q, r pick) {
	const slack = 1e-6 // of a cell
	top, bottom := max(min(p.i, q.i, r.i)-slack, float64(t.box.Min[0])), min(max(p.i, q.i, r.i)+slack, float64(t.box.Max[0]-1))
	if top > bottom || max(p.j, q.j, r.j)+slack < float64(t.box.Min[1]) || min(p.j, q.j, r.j) > float64(t.box.Max[1]) {
		return
	}
	whole := area(p, q, r)
	for i := math.Ceil(top); i <= bottom; i++ {
		left, right := math.Inf(1), math.Inf(-1)
		for _, side := range [3][2]pick{{p, q}, {q, r}, {r, p}} {
			a, b := side[0], side[1]
			if math.Abs(a.i-i) <= slack {
				left, right = min(left, a.j), max(right, a.j)
			} else if (a.i < i) != (b.i < i) {
				j := a.j + (b.j-a.j)*(i-a.i)/(b.i-a.i)
				left, right = min(left, j), max(right, j)
			}
		}
		for j := math.Ceil(max(left-slack, float64(t.box.Min[1]))); j <= min(right+slack, float64(t.box.Max[1]-1)); j++ {
			if cell, at := t.at(int(i), int(j)), (pick{i: i, j: j}); empty(*cell) {
				z := p.z + ((q.z-p.z)*area(p, at, r)+(r.z-p.z)*area(p, q, at))/whole
				*cell = float32(max(min(p.z, q.z, r.z), min(z, max(p.z, q.z, r.z))))
			}
		}
	}
}

// sides appends the longest sides of the triangles in and around a box: all of them
// if the picks fit, and else those of a few pieces that are spread over it.
func (t *triangulator) sides(dst []float32, box volume.Box, reach float64, pieces int) ([]float32, error) {
	all, err := t.gather(box, reach, isSmallest(box))
	if err != nil {
		return nil, err
	}
	if all || isSmallest(box) {
		t.triangulate()
		for n := 0; n < len(t.triangles); n += sampledPieces / pieces {
			dst = append(dst, t.triangles[n].side)
		}
		return dst, nil
	}
	size, axis := t.size(box)
	before := len(dst)
	for _, half := range halves(box, axis) {
		if pieces > 1 || len(dst) == before {
			if dst, err = t.sides(dst, half, size/8, max(pieces/2, 1)); err != nil {
				return nil, err
			}
		}
	}
	return dst, nil
}

const sampledPieces = 16

// Interpolate fills the empty cells inside Delaunay triangles of the picks, but for
// those whose longest side is over 1.5 times the median. It returns that limit.
func (r *Raster) Interpolate(ctx context.Context, picks *Picks, ground survey.Ground) (limit float64, err error) {
	t := triangulator{raster: r, source: picks, ground: ground}
	sides, err := t.sides(nil, r.shape.Box(), math.Inf(1), sampledPieces)
	if len(sides) == 0 {
		return 0, err
	}
	slices.Sort(sides)
	limit = 1.5 * float64(sides[(len(sides)-1)/2]+sides[len(sides)/2]) / 2
	return limit, t.cover(ctx, r.shape.Box(), limit)
}
