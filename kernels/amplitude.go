package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// GainColumns sets column k of dst to that of src times gains[k].
func GainColumns(dst, src Plane, gains []float32) {
	for j := range dst.Rows {
		simd.Product(dst.Row(j), src.Row(j), gains)
	}
}

// Difference sets the trace dst to gain·(a - b).
func Difference(dst, a, b []float32, gain float32) { simd.ScaledDifference(dst, a, b, gain) }

// NewRMS returns the root mean square of a window.
func NewRMS(size [3]int) *Filter {
	return windowFilter(size, func(rows, cols int) int { return (rows + size[1] + 1) * wholeLines(cols+size[2]-1) }, rms)
}

// threeTraces returns the scratch for three traces of input to a window.
func threeTraces(window int) func(rows, cols int) int {
	return func(_, cols int) int { return 3 * wholeLines(cols+window-1) }
}

func rms(dst Plane, src []Plane, present Presence, scratch []float32) {
	cols := src[0].Cols
	height, width, stride := src[0].Rows-dst.Rows+1, cols-dst.Cols+1, wholeLines(cols)
	across, runs, squares := scratch[:cols], scratch[stride:], scratch[2*stride:]
	gainOf := func(traces int) float32 { return float32(1 / math.Sqrt(float64(traces)*float64(width))) }
	rows, next, wholeGain := present.slider(height), 0, gainOf(len(src)*height)
	for j := range dst.Rows {
		gain := wholeGain
		switch rows.at(j) {
		case absent:
			continue
		case partial:
			gain = gainOf(present.count(j, height))
		}
		for next = max(next, j); next < j+height; next++ {
			sumSquares(squares[next*stride:][:cols], src, present, next)
		}
		row := squares[j*stride:][:cols]
		if height > 1 {
			simd.SumRuns(across, squares[j*stride:], stride, height, nil, 0)
			row = across
		}
		sumWindows(dst.Row(j), row, runs)
		simd.ScaledRoot(dst.Row(j), dst.Row(j), gain)
	}
}

// sumSquares sums the squares of row j over the planes that have it.
func sumSquares(dst []float32, planes []Plane, present Presence, j int) {
	if present.Has(0, j) {
		simd.Product(dst, planes[0].Row(j), planes[0].Row(j))
	} else {
		clear(dst)
	}
	for i := 1; i < len(planes); i++ {
		if present.Has(i, j) {
			simd.AddSquare(dst, planes[i].Row(j))
		}
	}
}

// NewAGC returns each sample over the root mean square of a window along the
// trace, or 0 where that is.
func NewAGC(window int) *Filter {
	return windowFilter([3]int{1, 1, window}, threeTraces(window), agc)
}

func agc(dst Plane, window []Plane, _ Presence, scratch []float32) {
	src := window[0]
	width := src.Cols - dst.Cols + 1
	gain := float32(1 / math.Sqrt(float64(width)))
	squares, runs := scratch[:src.Cols], scratch[wholeLines(src.Cols):]
	for j := range dst.Rows {
		out, x := dst.Row(j), src.Row(j)
		simd.Product(squares, x, x)
		sumWindows(out, squares, runs)
		simd.OverRoot(out, x[width/2:], out, gain)
	}
}

// NewPowerWeightedMean returns the mean of its first input in a window along the
// trace, weighted by the square of its second, or 0 where that is 0 throughout.
func NewPowerWeightedMean(window int) *Filter {
	return &Filter{halo: [3]int{0, 0, window / 2}, scratch: threeTraces(window), apply: powerWeightedMean}
}

func powerWeightedMean(out []Plane, in [][]Plane, _ Presence, _ [3]int, scratch []float32) {
	dst, src, amplitude := out[0], in[0][0], in[1][0]
	stride := wholeLines(src.Cols)
	terms, total, runs := scratch[:src.Cols], scratch[stride:][:dst.Cols], scratch[2*stride:]
	for j := range dst.Rows {
		row := dst.Row(j)
		simd.Product(terms, amplitude.Row(j), amplitude.Row(j))
		sumWindows(total, terms, runs)
		simd.Product(terms, terms, src.Row(j))
		sumWindows(row, terms, runs)
		simd.OverOrZero(row, row, total)
	}
}

// sumWindows sets dst[k] to the sum of the window of x that starts at k and is
// as wide as x allows. A running sum would leave residue in mutes and depend on
// where the row starts, so a wide window adds up five that are a fifth as wide.
func sumWindows(dst, x, scratch []float32) {
	const parts = 5
	width := len(x) - len(dst) + 1
	run, runs := width/parts, x
	if run < 3 && width != parts {
		simd.SumRuns(dst, nil, 0, 0, x, width)
		return
	}
	if run > 1 {
		// A sum reads nothing before its own place, so all the levels share one row.
		runs = scratch[:len(dst)+(parts-1)*run]
		sumWindows(runs, x[:len(runs)+run-1], scratch)
	}
	if width%parts == 0 {
		simd.SumFive(dst, runs, run)
	} else {
		simd.SumRuns(dst, runs, run, parts, x[parts*run:], width%parts)
	}
}
