package gridding

import (
	"context"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// Fill interpolates the empty cells inside Delaunay triangles of present ones that
// have no side longer than reach. If that is infinite, the cells that are left then
// take the nearest value.
func (r *Raster) Fill(ctx context.Context, ground survey.Ground, reach float64) error {
	err := r.withRim(ctx, ground, func(t *triangulator) error {
		if min(r.shape[0], r.shape[1]) == 1 {
			return t.bridge(ctx, reach)
		}
		return t.cover(ctx, r.shape.Box(), reach)
	})
	if err != nil || !math.IsInf(reach, 1) {
		return err
	}
	return r.withRim(ctx, ground, func(t *triangulator) error {
		if _, err := t.gather(r.shape.Box(), 0, true); err != nil || len(t.picks) == 0 {
			return err
		}
		return r.update(ctx, r.shape.Box(), func(dst *tile) error {
			t.spread(dst, dst.box, t.picks)
			return nil
		})
	})
}

// withRim lends f a triangulator of the present cells that lie beside an empty one.
func (r *Raster) withRim(ctx context.Context, ground survey.Ground, f func(*triangulator) error) error {
	rim, err := NewPicks(r)
	if err != nil {
		return err
	}
	defer rim.Close()
	var t tile
	for box := range r.shape.Box().Tiles(volume.Shape{tileSide, tileSide, 1}) {
		if err := t.load(ctx, r, box.Grow([3]int{1, 1}).Intersect(r.shape.Box())); err != nil {
			return err
		}
		for i := box.Min[0]; i < box.Max[0]; i++ {
			for j := box.Min[1]; j < box.Max[1]; j++ {
				if z := *t.at(i, j); !empty(z) && t.besideGap(i, j) {
					if err := rim.Add(float64(i), float64(j), float64(z)); err != nil {
						return err
					}
				}
			}
		}
	}
	return f(&triangulator{raster: r, source: rim, ground: ground})
}

func (t *tile) besideGap(i, j int) bool {
	for a := i - 1; a <= i+1; a++ {
		for b := j - 1; b <= j+1; b++ {
			if t.has(a, b) && empty(*t.at(a, b)) {
				return true
			}
		}
	}
	return false
}

// bridge fills the gaps of a single line, which has no triangles.
func (t *triangulator) bridge(ctx context.Context, reach float64) error {
	var last *pick
	for box := range t.raster.shape.Box().Tiles(volume.Shape{tileSide, tileSide, 1}) {
		if _, err := t.gather(box, 0, false); err != nil {
			return err
		}
		slices.SortFunc(t.picks, func(p, q pick) int { return int(p.i + p.j - q.i - q.j) })
		for _, k := range t.picks {
			if last != nil && math.Sqrt(t.squared(*last, k)) <= reach*(1+1e-6) {
				gap := volume.Box{Min: [3]int{int(last.i), int(last.j)}, Max: [3]int{int(k.i) + 1, int(k.j) + 1, 1}}
				err := t.raster.update(ctx, gap, func(dst *tile) error {
					for n, v := range dst.values {
						if share := (float64(dst.box.Min[0]+dst.box.Min[1]+n) - last.i - last.j) / (k.i + k.j - last.i - last.j); empty(v) {
							dst.values[n] = float32(last.z + share*(k.z-last.z))
						}
					}
					return nil
				})
				if err != nil {
					return err
				}
			}
			last = &k
		}
	}
	return nil
}

// spread gives each empty cell of a box the value of the nearest candidate, whose
// order it changes.
func (t *triangulator) spread(dst *tile, box volume.Box, candidates []pick) {
	top, left, bottom, right := float64(box.Min[0]), float64(box.Min[1]), float64(box.Max[0]-1), float64(box.Max[1]-1)
	centre, best := pick{i: (top + bottom) / 2, j: (left + right) / 2}, candidates[0]
	for _, k := range candidates[1:] {
		if t.squared(centre, k) < t.squared(centre, best) {
			best = k
		}
	}
	// One that is no nearer than the best to any corner is no nearer to any cell.
	corners, kept := [4]pick{{i: top, j: left}, {i: top, j: right}, {i: bottom, j: left}, {i: bottom, j: right}}, 0
	for n, k := range candidates {
		if k == best || slices.ContainsFunc(corners[:], func(c pick) bool { return t.squared(c, k) < t.squared(c, best) }) {
			candidates[kept], candidates[n] = k, candidates[kept]
			kept++
		}
	}
	if kept > 1 && box.Shape().Traces() > 1 {
		for _, half := range halves(box, longerAxis(box)) {
			t.spread(dst, half, candidates[:kept])
		}
		return
	}
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if cell := dst.at(i, j); empty(*cell) {
				*cell = float32(best.z)
			}
		}
	}
}
