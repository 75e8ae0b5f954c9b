package gridding

import (
	"context"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

const (
	maxNodes    = 1 << 17 // that are in memory at once
	leastWeight = 0.9     // that the present nodes round a cell must carry
)

// Resample reads another grid bilinearly at each cell. Index gives a cell's place
// among its nodes, and must be affine.
func (r *Raster) Resample(ctx context.Context, from *Raster, index func(i, j int) (a, b float64)) error {
	var nodes tile
	var resample func(dst *tile, box volume.Box) error
	resample = func(dst *tile, box volume.Box) error {
		var reach survey.Extent
		for _, i := range []int{box.Min[0], box.Max[0] - 1} {
			for _, j := range []int{box.Min[1], box.Max[1] - 1} {
				reach.Add(index(i, j))
			}
		}
		needed := from.shape.Box()
		for axis := range 2 {
			count := float64(from.shape[axis])
			needed.Min[axis], needed.Max[axis] = int(max(0, min(reach.Low[axis], count))), int(max(0, min(reach.High[axis]+2, count)))
		}
		if needed.Empty() {
			return nil
		}
		if needed.Shape().Traces() > maxNodes {
			for _, half := range halves(box, longerAxis(box)) {
				if err := resample(dst, half); err != nil {
					return err
				}
			}
			return nil
		}
		if err := nodes.load(ctx, from, needed); err != nil {
			return err
		}
		for i := box.Min[0]; i < box.Max[0]; i++ {
			for j := box.Min[1]; j < box.Max[1]; j++ {
				*dst.at(i, j) = nodes.bilinear(index(i, j))
			}
		}
		return nil
	}
	return r.update(ctx, r.shape.Box(), func(dst *tile) error { return resample(dst, dst.box) })
}

func (t *tile) bilinear(a, b float64) float32 {
	top, left := math.Floor(a), math.Floor(b)
	var sum, weight float64
	for di, wi := range [2]float64{1 - (a - top), a - top} {
		for dj, wj := range [2]float64{1 - (b - left), b - left} {
			if i, j := int(top)+di, int(left)+dj; t.has(i, j) && !empty(*t.at(i, j)) {
				sum, weight = sum+wi*wj*float64(*t.at(i, j)), weight+wi*wj
			}
		}
	}
	if weight < leastWeight {
		return float32(math.NaN())
	}
	return float32(sum / weight)
}
