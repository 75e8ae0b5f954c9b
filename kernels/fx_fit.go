package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// lag returns the element of a slab of correlations that holds the sum over p of
// x[p+(a,b)] times the conjugate of x[p]. Lags go to twice the reach, and only those from
// (0, 0) on are kept: the rest are their conjugates.
func (f *FXFilter) lag(a, b int) int {
	most := 2 * f.fx.Reach[1]
	return a*(2*most+1+overrun) + most + b
}

// ringPitch returns the elements of a tapered row, with zeros for the lags to either side.
func (f *FXFilter) ringPitch() int { return f.fx.Size[1] + 4*f.fx.Reach[1] + overrun }

// correlate finds the lateral autocorrelation of the tapered patch at each frequency.
func (f *FXFilter) correlate(s *fxSpace, weights [3][]float32) {
	height, _ := f.tapShape()
	cols, most := f.fx.Size[1], 2*f.fx.Reach[1]
	root := func(axis, n int) float32 { return float32(math.Sqrt(float64(weights[axis][n]))) }
	row := func(i int) []float32 { return s.ring[i%height*f.ringPitch()*element:][:f.ringPitch()*element] }
	for j := range cols {
		spread(s.across[j*element:][:element], root(1, j))
	}
	clear(s.correlations.data)
	clear(s.ring)
	for n := range f.slabber.slabs() {
		x, sums := s.x.slab(n)[(f.fx.Reach[0]*f.pitch()+f.fx.Reach[1])*element:], s.correlations.slab(n)
		for i := range f.fx.Size[0] {
			here := row(i)
			simd.Taper(here[most*element:][:cols*element], x[i*f.pitch()*element:], s.across, root(0, i))
			correlateAcross(sums[f.lag(0, 0)*element:], most+1, here[most*element:], 0, here[most*element:], 1, cols)
			for a := 1; a < height && a <= i; a++ {
				correlateAcross(sums[f.lag(a, -most)*element:], 2*most+1, here, 0, row(i - a)[most*element:], 1, cols)
			}
		}
	}
}

// fit finds the taps for slab n.
func (f *FXFilter) fit(s *fxSpace, n int) {
	f.smooth(s, n)
	f.equate(s)
	// Elimination needs no pivoting here: the matrix is positive definite, and the
	// prewhitening bounds its condition, so that float32 is enough.
	order := 2 * len(f.lags)
	entry := func(r, c int) []float32 { return s.system[(r*(order+1)+c)*lanes:] }
	for p := range order - 1 {
		simd.Eliminate(entry(p+1, p), order-p-1, order+1, entry(p, p), 1, order-p)
	}
	for p := order - 1; p > 0; p-- { // on the way back only the right side changes
		simd.Eliminate(entry(0, p), p, order+1, entry(p, p), order-p, 1)
	}
	shares, middle := f.shares[n*lanes:][:lanes], len(f.lags)*element
	for lane, share := range shares {
		s.taps[middle+lane], s.taps[middle+lanes+lane] = 1-share, 0
	}
	for t := range f.lags {
		after, before := s.taps[middle+(t+1)*element:], s.taps[middle-(t+1)*element:]
		for part, sign := range [2]float32{1, -1} {
			unknown, tap := 2*t+part, after[part*lanes:][:lanes]
			simd.OverOrZero(tap, entry(unknown, order), entry(unknown, unknown))
			simd.Product(tap, tap, shares)
			simd.Mix(before[part*lanes:][:lanes], tap, tap, sign, 0)
		}
	}
}

// smooth averages the correlations of slab n with those of the frequencies on either side,
// which steadies them, and scales them to a power of 1.
func (f *FXFilter) smooth(s *fxSpace, n int) {
	const silent = 1e-30
	all, own := s.correlations, s.correlations.slab(n)
	zero := f.lag(0, 0) * element
	for lane, beside := range f.beside[n*lanes:][:lanes] {
		// The transform gives every other frequency as its conjugate.
		below, above := all.slab(beside[0] / lanes)[beside[0]%lanes:], all.slab(beside[1] / lanes)[beside[1]%lanes:]
		var scale float32
		if power := 2*own[zero+lane] + (below[zero] + above[zero]); power > silent {
			scale = 1 / power
		}
		for re := zero; re < len(own); re += element {
			im := re + lanes
			s.smoothed[re+lane] = scale * (2*own[re+lane] + (below[re] + above[re]))
			s.smoothed[im+lane] = scale * (2*own[im+lane] - (below[im] + above[im]))
		}
		s.smoothed[zero+lane], s.smoothed[zero+lanes+lane] = float32(1+f.fx.Prewhiten), 0
	}
}

// equate writes out Σ R[l-m]·c[m] = R[l] in real numbers, given that c[-m] is the conjugate
// of c[m]. Each lag has two rows and two columns, and the last column is the right side.
func (f *FXFilter) equate(s *fxSpace) {
	at := func(a, b int) (re, im []float32, sign float32) {
		if sign = 1; a < 0 || a == 0 && b < 0 {
			a, b, sign = -a, -b, -1
		}
		r := s.smoothed[f.lag(a, b)*element:]
		return r[:lanes], r[lanes:element], sign
	}
	width := (2*len(f.lags) + 1) * lanes
	for r, l := range f.lags {
		upper, lower := s.system[2*r*width:][:width], s.system[(2*r+1)*width:][:width]
		for c, m := range f.lags {
			nearRe, nearIm, sign := at(l[0]-m[0], l[1]-m[1])
			farRe, farIm, _ := at(l[0]+m[0], l[1]+m[1])
			simd.Mix(upper[c*element:][:lanes], nearRe, farRe, 1, 1)
			simd.Mix(upper[c*element+lanes:][:lanes], nearIm, farIm, -sign, 1)
			simd.Mix(lower[c*element:][:lanes], nearIm, farIm, sign, 1)
			simd.Mix(lower[c*element+lanes:][:lanes], nearRe, farRe, 1, -1)
		}
		re, im, _ := at(l[0], l[1])
		copy(upper[width-lanes:], re)
		copy(lower[width-lanes:], im)
	}
}
