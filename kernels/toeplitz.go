package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/fft"
	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A toeplitzInverse is that of a Hermitian Toeplitz matrix in each lane, as AAᴴ - BBᴴ
// (Gohberg and Semencul 1972). A and B are lower triangular Toeplitz, so it is kept as
// their first columns, one after the other. Its vectors hold an [fft.Element] for each row.
type toeplitzInverse []float32

// toeplitzSlack is the room on each side of a vector, since products are made in fours.
const toeplitzSlack = 4 * fft.Element

func toeplitzScratch(rows int) int { return 3 * (rows*fft.Element + 2*toeplitzSlack) }

// invert finds the inverse of the matrix that has a first column.
func (t toeplitzInverse) invert(column, scratch []float32) {
	size := len(t) / 2
	a, next, energy := take(&scratch, size), take(&scratch, size), take(&scratch, lanes)
	clear(a)
	clear(next)
	fill(a[:lanes], 1)
	copy(energy, column)
	for order := 1; order < size/fft.Element; order++ {
		simd.Durbin(next, a, column, energy, order)
		a, next = next, a
	}
	clear(t[size:][:fft.Element])
	for lane, e := range energy {
		gain := float32(1 / math.Sqrt(float64(e)))
		for at := lane; at < size; at += fft.Element {
			re, im := gain*a[at], gain*a[at+lanes]
			if t[at], t[at+lanes] = re, im; at > lane {
				mirror := 2*size + 2*lane - at
				t[mirror], t[mirror+lanes] = re, -im
			}
		}
	}
}

// addSolution adds to dst the inverse times y.
func (t toeplitzInverse) addSolution(dst, y, scratch []float32) {
	size := len(t) / 2
	clear(scratch[:toeplitzScratch(size/fft.Element)])
	right, half, whole := take(&scratch, size+2*toeplitzSlack), take(&scratch, size+2*toeplitzSlack), scratch
	copy(right[toeplitzSlack:], y[:size])
	// Each product comes out upside down, which turns the second into a convolution.
	product := func(kernel func(dst, a, b []float32, count int), dst, column, x []float32) {
		for at := 0; at < size; at += toeplitzSlack {
			kernel(dst[size-at:], column, x[toeplitzSlack+at:], (size-at)/fft.Element)
		}
	}
	for n, sign := range [2]float32{1, -1} {
		product(simd.FourConjugateProducts, half, t[n*size:], right)
		product(simd.FourProducts, whole, t[n*size:], half)
		simd.Mix(dst[:size], dst, whole[toeplitzSlack:], 1, sign)
	}
}
