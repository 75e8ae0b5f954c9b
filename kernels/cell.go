package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// A Cell is the true size of one step along each axis, in one unit of length. On the
// ground x runs towards rising inlines, and y at right angles to that.
type Cell struct {
	Inline    float64    // x
	Crossline [2]float64 // x, which is 0 unless bins are skewed, and y, which is positive
	Depth     float64
}

// perLength returns the matrix that turns rates per trace into rates along x and y, times gain.
func (c Cell) perLength(gain float64) [2][2]float32 {
	x, y := gain/c.Inline, gain/c.Crossline[1]
	return [2][2]float32{{float32(x), 0}, {float32(-c.Crossline[0] / c.Inline * y), float32(y)}}
}

// NewTrueDip is [NewDip] in the ground, rather than in index space.
func NewTrueDip(cell Cell) *Filter {
	m := cell.perLength(cell.Depth)
	return eigenFilter(normal, 1, func(dst []Plane, j, k int, v0, v1, v2 []float32) {
		simd.CombineRows(v1, [][]float32{v0, v1}, m[1][:])
		simd.Dip(dst[0].segment(j, k, len(v0)), v0, v1, v2, m[0][0], 1)
	})
}

// NewTrueAzimuth is [NewAzimuth] on the ground, from x towards y.
func NewTrueAzimuth(cell Cell) *Filter { return NewAzimuth(cell.perLength(cell.Inline)) }

// NewTrueCurvature is [NewCurvature] in the ground, per unit of the cell's length.
func NewTrueCurvature(c Curvature, shape [3]int, cell Cell) *Filter {
	slope, rate := cell.perLength(cell.Depth), cell.perLength(1)
	// The weights of ∂p/∂i, ∂p/∂j, ∂q/∂i and ∂q/∂j in the second derivative of depth along r and s.
	second := func(r, s int) [4]float32 {
		mixed := (slope[r][0]*rate[s][1] + slope[r][1]*rate[s][0]) / 2
		return [4]float32{slope[r][0] * rate[s][0], mixed, mixed, slope[r][1] * rate[s][1]}
	}
	bends := [3][4]float32{second(0, 0), second(0, 1), second(1, 1)}
	room := func(rows, cols int) int { return 2 * vectorScratch(rows, cols) }
	return &Filter{halo: [3]int{1, 1, 0}, scratch: room, apply: func(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
		for k, cols := range strips(dst[0].Cols, vectorStrip) {
			xx, xy, yy := threeRows(scratch, cols)
			dx, dy, zero := threeRows(scratch[vectorScratch(0, cols):], cols)
			clear(zero)
			for j := range dst[0].Rows {
				if !present.Has(1, j+1) {
					continue
				}
				x := crossAt(present, j, at, shape)
				p, q := x.rows(src[0], k), x.rows(src[1], k)
				simd.CombineRows(dx, [][]float32{p[0], q[0]}, slope[0][:])
				simd.CombineRows(dy, [][]float32{p[0], q[0]}, slope[1][:])
				for n, bend := range [3][]float32{xx, xy, yy} {
					weights := bends[n]
					for t := range weights {
						weights[t] *= x.over[t%2]
					}
					simd.CombineDifferences(bend, [][]float32{p[2], p[4], q[2], q[4]}, [][]float32{p[1], p[3], q[1], q[3]}, weights[:])
				}
				// The kernels take differences themselves, so give them each as one from zero.
				c.measure(dst[0].segment(j, k, cols), [][]float32{dx, zero, xx, zero, xy}, [][]float32{dy, zero, xy, zero, yy}, [2]float32{1, 1})
			}
		}
	}}
}
