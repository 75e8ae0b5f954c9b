package kernels

import (
	"unsafe"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// SolveToeplitz returns the x for which the sum of r[|l-m|] * x[m] is g[l]. If only the
// first so many equations are positive definite, it solves those and leaves the rest of x zero.
func SolveToeplitz(r, g []float64) []float64 {
	x := make([]float64, len(g))
	levinson(x, r, g, 1, make([]float64, 2*len(g)+1))
	return x
}

// levinson solves width systems that lie side by side. work is a row longer than twice x.
func levinson(x, r, g []float64, width int, work []float64) {
	clear(x)
	clear(work)
	energy, a, next := work[:width], work[width:][:len(x)], work[width+len(x):]
	for lane := range width {
		energy[lane], a[lane] = r[lane], 1
	}
	for order := range len(x) / width {
		simd.Levinson(energy, x, next, a, r, g, order)
		a, next = next, a
	}
}

// A Prediction describes Wiener deconvolution. All its lengths are in samples.
type Prediction struct {
	// A sample is predicted from Length earlier ones, of which the latest lies Gap before it.
	Length, Gap int
	// The filter is fitted to Count samples, from First on.
	First, Count int
	// Noise is the share of the zero-lag autocorrelation that is added to it.
	Noise float64
}

// NewPredictionError returns the filter that takes from each trace of n samples what its
// own least-squares filter predicts.
func NewPredictionError(n int, p Prediction) *Filter {
	lags := p.Length + p.Gap
	rows := (n + lags + spareRows) + (n + 8) + (p.Count + lags + spareRows) + (lags + 8) + (p.Length + 4) + 2*(lags+3*p.Length+1)
	return traceFilter(rows*lanes, p.apply)
}

func (p Prediction) apply(dst, src Plane, scratch []float32) {
	space, n, lags := rowSpace(scratch), src.Cols, p.Length+p.Gap
	padded, out := space.zeros(n+lags+spareRows), space.take(n+8)
	fitted, narrow, taps := space.zeros(p.Count+lags+spareRows), space.take(lags+8), space.zeros(p.Length+4)
	wide := func(rows int) []float64 {
		return unsafe.Slice((*float64)(unsafe.Pointer(&space.take(2 * rows)[0])), rows*lanes)
	}
	r, x, work := wide(lags), wide(p.Length), wide(2*p.Length+1)
	in := padded[(lags-1)*lanes:]
	inLanes(dst, src, side{in, lanes}, side{out, lanes}, func() {
		window := in[p.First*lanes:][:p.Count*lanes]
		gains, _ := unitGains(window)
		simd.ScaleLanes(fitted, window, gains[:], p.Count)
		correlateRows(narrow, fitted, fitted, p.Count, lags)
		simd.ToFloat64(r, narrow)
		for lane := range lanes {
			r[lane] *= 1 + p.Noise
		}
		levinson(x, r, r[p.Gap*lanes:], lanes, work)
		for m := range p.Length {
			simd.ToFloat32(laneRow(taps, p.Length-1-m)[:], x[m*lanes:])
		}
		correlateRows(out, taps, padded, p.Length, n)
		simd.ScaledDifference(out[:n*lanes], in, out, 1)
	})
}
