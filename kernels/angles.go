package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// An AngleFit sums the live samples of a gather that lie in a range of angles of
// incidence θ, and fits them a line against sin²θ.
type AngleFit struct {
	samples         int
	first, interval float64
	low, high       float32 // of sin²θ
}

// The rows of its scratch. Those that simd.AddPoints takes come first.
const (
	fitCount = iota
	fitY
	fitX
	fitXX
	fitXY
	fitBend
	fitTimes
	fitSlowness
	fitRows
)

// NewAngleFit takes the time axis in seconds, and angles from low up to high in degrees.
func NewAngleFit(samples int, first, interval, low, high float64) AngleFit {
	return AngleFit{samples, first, interval, sineSquared(low), sineSquared(high)}
}

func sineSquared(degrees float64) float32 {
	sine := math.Sin(min(math.Abs(degrees), 90) * math.Pi / 180)
	return float32(sine * sine)
}

// reach is the samples each way over which an interval velocity is taken.
func (f AngleFit) reach() int {
	return int(min(max(math.Round(0.1/f.interval), 1), float64(f.samples)))
}

// Scratch returns the float32s of working space in which a fit is kept.
func (f AngleFit) Scratch() int {
	return fitRows*wholeLines(f.samples) + 2*wholeLines(f.samples+2*f.reach())
}

func (f AngleFit) row(scratch []float32, n int) []float32 {
	return scratch[n*wholeLines(f.samples):][:f.samples]
}

func (f AngleFit) sums(scratch []float32) (sums [fitBend][]float32) {
	for n := range sums {
		sums[n] = f.row(scratch, n)
	}
	return sums
}

// Sum counts the traces of a gather. If its RMS velocity is nil, the offsets are angles
// in degrees.
func (f AngleFit) Sum(traces Plane, offsets, velocity, scratch []float32) {
	clear(scratch[:fitBend*wholeLines(f.samples)])
	bend, times, slowness, sums := f.row(scratch, fitBend), f.row(scratch, fitTimes), f.row(scratch, fitSlowness), f.sums(scratch)
	if velocity != nil {
		f.findRays(velocity, scratch)
	} else { // so that sin²θ is what is given
		fill(bend, 1)
		fill(times, 1)
		clear(slowness)
	}
	var squares [8]float32 // as many traces as the processor will prefetch at once
	for first := 0; first < len(offsets); first += len(squares) {
		count := copy(squares[:], offsets[first:])
		for n, x := range squares[:count] {
			if squares[n] = x * x; velocity == nil {
				squares[n] = sineSquared(float64(x))
			}
		}
		simd.AddPoints(bend, times, slowness, sums[:], traces.Data[first*traces.Stride:], traces.Stride, squares[:count], f.low, f.high)
	}
}

// findRays finds the terms of sin θ = vi·x/(v²·t) (Walden 1991). The interval velocity vi is
// Dix's over 100 ms each way, since over one sample it would jump at every pick.
func (f AngleFit) findRays(velocity, scratch []float32) {
	n, reach, spare := f.samples, f.reach(), scratch[fitRows*wholeLines(f.samples):]
	times, products := take(&spare, n+2*reach), take(&spare, n+2*reach)
	t, tv2 := times[reach:][:n], products[reach:][:n]
	clear(t)
	AddRamp(t, float32(f.first), float32(f.interval))
	simd.Product(tv2, t, velocity)
	simd.Product(tv2, tv2, velocity)
	for _, row := range [...][]float32{times, products} {
		fill(row[:reach], row[reach])
		fill(row[reach+n:], row[reach+n-1])
	}
	simd.Product(f.row(scratch, fitTimes), t, t)
	simd.Slowness(f.row(scratch, fitSlowness), velocity, 1)
	simd.DixBend(f.row(scratch, fitBend), f.row(scratch, fitSlowness), products, times, 2*reach)
}

// Mean gives the angle stack.
func (f AngleFit) Mean(dst, scratch []float32) {
	simd.OverOrZero(dst, f.row(scratch, fitY), f.row(scratch, fitCount))
}

// Gradient gives the slope of the line. It is 0 where fewer than 3 samples are live, or
// sin²θ has a deviation under 0.01.
func (f AngleFit) Gradient(dst, scratch []float32) {
	sums := f.sums(scratch)
	simd.LineSlope(dst, sums[:], 0.01*0.01)
}

// Intercept gives the height of the line at normal incidence.
func (f AngleFit) Intercept(dst, scratch []float32) {
	f.Gradient(dst, scratch)
	simd.Product(dst, dst, f.row(scratch, fitX))
	simd.Mix(dst, f.row(scratch, fitY), dst, 1, -1)
	simd.OverOrZero(dst, dst, f.row(scratch, fitCount))
}
