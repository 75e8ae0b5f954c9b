package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// NewNRMS returns the filter of two inputs, a and b, that gives
// 200·rms(a - b)/(rms a + rms b) in a window along the trace, and 0 in silence.
func NewNRMS(window int) *Filter {
	f := &Filter{halo: [3]int{0, 0, window / 2}, scratch: func(_, cols int) int { return 4 * wholeLines(cols+window-1) }}
	f.apply = func(dst []Plane, src [][]Plane, _ Presence, _ [3]int, scratch []float32) {
		a, b, cols := src[0][0], src[1][0], dst[0].Cols
		stride := wholeLines(a.Cols)
		squares, runs, ofA, ofB := scratch[:a.Cols], scratch[stride:], scratch[2*stride:][:cols], scratch[3*stride:][:cols]
		energy := func(sums, x []float32) {
			simd.Product(squares, x, x)
			sumWindows(sums, squares, runs)
		}
		for j := range dst[0].Rows {
			out := dst[0].Row(j)
			energy(ofA, a.Row(j))
			energy(ofB, b.Row(j))
			Difference(squares, a.Row(j), b.Row(j), 1)
			energy(out, squares)
			simd.NRMS(out, out, ofA, ofB)
		}
	}
	return f
}
