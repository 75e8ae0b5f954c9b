package spectrum

import (
	"math"

	"github.com/seispipe/pipe/kernels"
)

// A lagSums is the part of a tally that adds up one correlation over all traces.
//
// Each trace's is rounded to 22 bits or more, and added to the row that holds those of its
// magnitude. So one sweep gives the same bits in any order, whatever the amplitudes are,
// and a row has room for 2^35 traces.
type lagSums []int64

const (
	rowBits, termBits = 6, 28
	// The exponents of sums of products of float32s.
	lowestPower, highestPower = -2 * 149, 2*128 + 32
	magnitudes                = (highestPower-lowestPower)/rowBits + 1
)

func lagSumsLength(lags int) int { return magnitudes * lags }

// rowUnit returns the exponent of the power of two that a row counts.
func rowUnit(row int) int { return lowestPower + (row+1)*rowBits - termBits }

// add counts r times 2 to a power.
func (s lagSums) add(r []float32, power int) {
	row := min(max(peakPower(r)+power-lowestPower, 0)/rowBits, magnitudes-1)
	sums, scale := s[row*len(r):][:len(r)], math.Ldexp(1, power-rowUnit(row))
	for lag, v := range r {
		sums[lag] += int64(math.RoundToEven(float64(v) * scale))
	}
}

func (s lagSums) values() []float64 {
	r := make([]float64, len(s)/magnitudes)
	for n, sum := range s {
		r[n%len(r)] += math.Ldexp(float64(sum), rowUnit(n/len(r)))
	}
	return r
}

// peakPower returns the exponent of the least power of two that is above all of |x|.
func peakPower(x []float32) int {
	least, greatest := kernels.Extremes(x)
	_, power := math.Frexp(float64(max(-least, greatest)))
	return power
}

// scaled copies x to the start of dst at a size that can be squared. It returns the
// copy, which times 2 to the power is x.
func scaled(dst, x []float32) (unit []float32, power int) {
	power = peakPower(x)
	row := func(data []float32) kernels.Plane { return kernels.Plane{Data: data, Rows: 1, Cols: len(x)} }
	kernels.Affine(row(dst), row(x), 0, math.Ldexp(1, -power), 0)
	return dst[:len(x)], power
}
