package kernels

import (
	"math"
	"slices"
	"testing"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

func TestCorrelateIsItsSum(t *testing.T) {
	simd.Each(func(family simd.Family) {
		for _, size := range [][3]int{{1, 1, 0}, {3, 21, 20}, {64, 8, 0}, {65, 17, 8}, {500, 101, 50}} {
			n, lags, before := size[0], size[1], size[2]
			a, b, got := make([]float32, n), make([]float32, n), make([]float32, lags)
			for k := range n { // whole numbers, so that every sum is exact
				a[k], b[k] = float32(k*k%11-4), float32(k*7%13-5)
			}
			Correlate(got, a, b, before, slices.Repeat([]float32{float32(math.NaN())}, CorrelateScratch(n, lags)))
			for l := range lags {
				var want float32
				for k := max(before-l, 0); k < min(n, n+before-l); k++ {
					want += a[k] * b[k+l-before]
				}
				if got[l] != want {
					t.Fatalf("%v, %v: lag %d is %g, want %g", family, size, l-before, got[l], want)
				}
			}
		}
	})
}

func TestSolveToeplitz(t *testing.T) {
	simd.Each(func(family simd.Family) {
		for _, c := range [][3][]float64{
			{{4, 2, 1}, {3, 0, 9}, {1, -2, 3}},
			{{2, 2, 2}, {6, 1, 1}, {3, 0, 0}}, // singular past its first equation
			{{0, 0, 0}, {1, 1, 1}, {0, 0, 0}},
		} {
			if got := SolveToeplitz(c[0], c[1]); !slices.EqualFunc(got, c[2], func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
				t.Errorf("%v: %v gives %v", family, c, got)
			}
		}
	})
}
