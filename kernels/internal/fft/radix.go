package fft

import "github.com/seispipe/pipe/kernels/internal/simd"

// A butterfly holds the kernels of one radix.
type butterfly struct {
	radix            int
	cost             int // of a level, for one element
	forward, inverse pass
	// multiply is forward, a product with the spectrum, then inverse.
	multiply func(data, twiddles, spectrum []float32, blocks int)
}

type pass func(data, twiddles []float32, blocks, span, count int)

// realButterfly is the first level of a transform of real coefficients.
var realButterfly = butterfly{radix: 4, forward: simd.ForwardReal4, inverse: simd.InverseReal4}

var butterflies = [...]butterfly{
	{11, 14, simd.Forward11, simd.Inverse11, simd.Multiply11},
	{8, 8, simd.Forward8, simd.Inverse8, simd.Multiply8},
	{7, 10, simd.Forward7, simd.Inverse7, simd.Multiply7},
	{5, 8, simd.Forward5, simd.Inverse5, simd.Multiply5},
	{4, 6, simd.Forward4, simd.Inverse4, simd.Multiply4},
	{3, 6, simd.Forward3, simd.Inverse3, simd.Multiply3},
	{2, 5, simd.Forward2, simd.Inverse2, simd.Multiply2},
}

// factorise returns the butterflies of a length, or nil if it is not smooth.
func factorise(n int) (list []butterfly) {
	for _, b := range butterflies {
		// Two levels of 4 are quicker than one of 8 and one of 2.
		for ; n%b.radix == 0 && (b.radix != 8 || n%32 != 16); n /= b.radix {
			list = append(list, b)
		}
	}
	if n > 1 {
		return nil
	}
	return list
}

// Smooth reports whether n, which is positive, is a length that [Cyclic] takes.
func Smooth(n int) bool { return factorise(n) != nil }

// RealLength returns the quickest length of at least n that [RightAngle] takes.
func RealLength(n int) int {
	least := max((n+realButterfly.radix-1)/realButterfly.radix, 2)
	best, lowest := 0, 0
	// search extends a length by the butterflies from the first on.
	var search func(length, cost, first int)
	search = func(length, cost, first int) {
		if length < least {
			for b := first; b < len(butterflies); b++ {
				search(length*butterflies[b].radix, cost+butterflies[b].cost, b)
			}
		} else if best == 0 || length*cost < lowest {
			best, lowest = length, length*cost
		}
	}
	search(1, 6, 0)
	return best * realButterfly.radix
}
