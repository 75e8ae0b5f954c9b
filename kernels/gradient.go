package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// A stencil is a 3 x 3 x 3 gradient: the difference x[+1] - x[-1] along one axis,
// smoothed by [side, centre, side] along the other two and multiplied by gain.
type stencil struct{ side, centre, gain float64 }

// NewGradient returns the gradient, with an output for each axis. Each central
// difference is smoothed across by weights that make it nearly isotropic.
func NewGradient() *Filter {
	s := stencil{side: 17. / 95, centre: 61. / 95, gain: 0.5}
	return &Filter{
		halo: [3]int{1, 1, 1}, outputs: 3, scratch: stencilScratch,
		apply: func(dst []Plane, src [][]Plane, present Presence, _ [3]int, scratch []float32) {
			rows := present.slider(3)
			for j := range dst[0].Rows {
				switch rows.at(j) {
				case whole:
					s.row(dst[0].Row(j), dst[1].Row(j), dst[2].Row(j), src[0], j, 0)
				case partial:
					for k, cols := range strips(dst[0].Cols, vectorStrip) {
						g := [3][]float32{dst[0].segment(j, k, cols), dst[1].segment(j, k, cols), dst[2].segment(j, k, cols)}
						s.partialRow(g, src[0], present, j, k, scratch)
					}
				}
			}
		},
	}
}

// NewSobel returns the length of the Sobel gradient over the chosen axes.
func NewSobel(axes [3]bool) *Filter {
	var weights [3]float32
	for axis, chosen := range axes {
		if chosen {
			weights[axis] = 1
		}
	}
	s := stencil{side: 1, centre: 2, gain: 1}
	room := func(rows, cols int) int { return vectorScratch(rows, cols) + stencilScratch(rows, cols) }
	return windowFilter([3]int{3, 3, 3}, room, func(dst Plane, window []Plane, present Presence, scratch []float32) {
		for k, cols := range strips(dst.Cols, vectorStrip) {
			g0, g1, g2 := threeRows(scratch, cols)
			rows := present.slider(3)
			for j := range dst.Rows {
				switch rows.at(j) {
				case absent:
					continue
				case whole:
					s.row(g0, g1, g2, window, j, k)
				case partial:
					s.partialRow([3][]float32{g0, g1, g2}, window, present, j, k, scratch[vectorScratch(0, cols):])
				}
				simd.WeightedLength(dst.segment(j, k, cols), g0, g1, g2, weights[0], weights[1], weights[2])
			}
		}
	})
}

func (s stencil) row(g0, g1, g2 []float32, window []Plane, j, k int) {
	var rows [9][]float32
	for i := range 3 {
		for b := range 3 {
			rows[3*i+b] = window[i].segment(j+b, k, len(g0)+2)
		}
	}
	simd.Gradient(g0, g1, g2, rows[:],
		float32(s.gain*s.centre*s.centre), float32(s.gain*s.centre*s.side), float32(s.gain*s.side*s.side))
}

func stencilScratch(_, cols int) int { return wholeLines(min(cols, vectorStrip) + 2) }

// partialRow is row for a window that lacks some traces. A central difference is the
// sum of two between adjacent traces, so it takes the weighted mean of those that are left.
func (s stencil) partialRow(g [3][]float32, window []Plane, present Presence, j, k int, scratch []float32) {
	cols, across := len(g[0]), [3]float32{float32(s.side), float32(s.centre), float32(s.side)}
	full, line := float32(s.centre+2*s.side), scratch[:cols+2]
	var d differences
	for axis := range 2 {
		d.begin(line)
		for n, weight := range across {
			for first := range 2 {
				from := [2]int{n, n}
				from[axis] = first
				d.addPair(window, present, from[0], j+from[1], k, axis, weight)
			}
		}
		d.endScaled(2 * float32(s.gain) * full)
		simd.CorrelateAlong(g[axis], line, across[:])
	}
	d.begin(g[2])
	for i := range 3 {
		for b := range 3 {
			if present[i][j+b] {
				trace := window[i].segment(j+b, k, cols+2)
				d.add(trace[2:], trace, across[i]*across[b])
			}
		}
	}
	d.endScaled(float32(s.gain) * full * full)
}

// VectorLength fills dst with the length of the vector (x, y, z).
func VectorLength(dst, x, y, z Plane) {
	for j := range dst.Rows {
		simd.WeightedLength(dst.Row(j), x.Row(j), y.Row(j), z.Row(j), 1, 1, 1)
	}
}
