package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// A Law says what a velocity is the mean of, and on which axis: two-way milliseconds,
// or depth. That axis is u, and the other w.
type Law int

// The laws.
const (
	IntervalInTime Law = iota
	IntervalInDepth
	AverageInTime
	AverageInDepth
	RMSInTime
)

// Pieces describe w between each u and the next. The slices have one length.
type Pieces struct {
	Rise       []float64
	Start, End []float64 // dw/du, which is not above 0 where the velocity is impossible
}

// Integrate fills the pieces by Simpson's rule, for a velocity that is linear between its
// values v at u. Those have one element more.
func (l Law) Integrate(dst Pieces, u, v []float64) {
	[...]func(rise, start, end, u, v []float64){
		simd.IntervalInTime, simd.IntervalInDepth, simd.AverageInTime, simd.AverageInDepth, simd.RMSInTime,
	}[l](dst.Rise, dst.Start, dst.End, u, v)
}

// Cubics sets c1, c2 and c3 to the coefficients of the cubic that has each piece's rise and
// slopes, from its start. It gives w from u, or if inverse u from w.
func (p Pieces) Cubics(c1, c2, c3, u []float64, inverse bool) {
	if n := len(p.Rise); inverse {
		simd.InverseHermite(c1[:n], c2, c3, p.Rise, p.Start, p.End, u)
	} else {
		simd.Hermite(c1[:n], c2, c3, p.Rise, p.Start, p.End, u)
	}
}

// Cubic sets dst[k] to c0 + c1·x + c2·x² + c3·x³, where x is first + k·step.
func Cubic(dst []float64, first, step, c0, c1, c2, c3 float64) {
	simd.Cubic(dst, first, step, c0, c1, c2, c3)
}
