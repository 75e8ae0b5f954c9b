package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// correlateRows sets row l of dst, for l below count, to the sum over t below terms of
// row t of a times row t+l of b. It rounds terms up to fours and count up to eights,
// so a must end in zeros, and the others need [spareRows].
func correlateRows(dst, a, b []float32, terms, count int) {
	simd.CorrelateLanes(dst, a, b, (terms+3)/4, (count+7)/8)
}

const spareRows = 4 + 8

// A rowSpace hands out scratch, in rows of a sample for each lane.
type rowSpace []float32

func (s *rowSpace) take(rows int) []float32 {
	taken := (*s)[:rows*lanes]
	*s = (*s)[rows*lanes:]
	return taken
}

func (s *rowSpace) zeros(rows int) []float32 {
	taken := s.take(rows)
	clear(taken)
	return taken
}

func laneRow(rows []float32, k int) *[lanes]float32 { return (*[lanes]float32)(rows[k*lanes:]) }

func fillLanes(row *[lanes]float32, v float32) {
	for lane := range row {
		row[lane] = v
	}
}

// unitGains returns the powers of two that bring each lane's peak near 1, so that it can
// be squared, and those that bring it back.
func unitGains(rows []float32) (gains, inverses [lanes]float32) {
	var least, greatest [lanes]float32
	simd.ColumnExtremes(least[:], greatest[:], rows, len(rows)/lanes)
	for lane := range lanes {
		const bias, mantissa = 127, 23
		exponent := min(max(math.Float32bits(max(-least[lane], greatest[lane]))>>mantissa&0xff, 1), 2*bias-1)
		gains[lane], inverses[lane] = math.Float32frombits((2*bias-exponent)<<mantissa), math.Float32frombits(exponent<<mantissa)
	}
	return gains, inverses
}

// ConvolveScratch returns the working space of [Convolve], for traces of n samples.
func ConvolveScratch(n, taps int) int { return 2 * (n + taps + spareRows) * lanes }

// Convolve sets sample k of each trace of dst to the sum of taps[m] * src[k+origin-m].
// Zeros lie beyond the ends of a trace. origin is the index of a tap.
func Convolve(dst, src Plane, taps []float64, origin int, scratch []float32) {
	space := rowSpace(scratch)
	reversed, in, out := space.zeros(len(taps)+4), space.zeros(src.Cols+len(taps)+spareRows), space.take(src.Cols+8)
	for m, tap := range taps {
		fillLanes(laneRow(reversed, len(taps)-1-m), float32(tap))
	}
	inLanes(dst, src, side{in[(len(taps)-1-origin)*lanes:], lanes}, side{out, lanes}, func() {
		correlateRows(out, reversed, in, len(taps), src.Cols)
	})
}

// CorrelateScratch returns the working space of [Correlate], for traces of at most n samples.
func CorrelateScratch(n, lags int) int { return (3*piece(n) + 4*(lags+spareRows)) * lanes }

// piece is the length of each of the parts, one for a lane, into which a trace is cut.
func piece(n int) int { return (n + 4*lanes - 1) / (4 * lanes) * 4 }

// Correlate sets dst[l] to the sum of a[k] * b[k+l-before], with zeros beyond the ends
// of b. The two are equally long, and before is an index of dst.
func Correlate(dst, a, b []float32, before int, scratch []float32) {
	space, length, lags := rowSpace(scratch), piece(len(a)), (len(dst)+7)/8*8
	padded, sideA, sideB := space.zeros(length+lags/lanes+1), space.take(length), space.take(length+lags)
	sums, byLane := space.take(lags), space.take(lags)
	copy(padded, a)
	simd.Transpose(sideA, lanes, padded, length, lanes, length)
	clear(padded[:before])
	copy(padded[before:], b)
	simd.Transpose(sideB, lanes, padded, length, lanes, length+lags)
	correlateRows(sums, sideA, sideB, length, lags)
	simd.Transpose(byLane, lags, sums, lanes, lags, lanes)
	var ones [lanes]float32
	fillLanes(&ones, 1)
	simd.Correlate(dst, byLane, lags, ones[:])
}
