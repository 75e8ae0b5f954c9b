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
	fitSine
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

// Scratch returns the float32s of working space in which a fit is kept.
func (f AngleFit) Scratch() int { return fitRows * wholeLines(f.samples) }

func (f AngleFit) row(scratch []float32, n int) []float32 {
	return scratch[n*wholeLines(f.samples):][:f.samples]
}

// Start begins a gather. Its RMS velocity is nil if its traces know their angles.
//
// Otherwise sin θ = vi·x/(v²·t) (Walden 1991). The interval velocity vi is Dix's over
// 100 ms each way, since over one sample it would jump at every pick.
func (f AngleFit) Start(velocity, scratch []float32) {
	clear(scratch[:fitSine*wholeLines(f.samples)])
	if velocity == nil {
		return
	}
	bend, times, slowness := f.row(scratch, fitBend), f.row(scratch, fitTimes), f.row(scratch, fitSlowness)
	simd.Slowness(slowness, velocity, 1)
	reach, last := max(int(math.Round(0.1/f.interval)), 1), f.samples-1
	first, interval := float32(f.first), float32(f.interval)
	for k, v := range velocity {
		above, below := max(k-reach, 0), min(k+reach, last)
		top, base := first+float32(above)*interval, first+float32(below)*interval
		square := (base*velocity[below]*velocity[below] - top*velocity[above]*velocity[above]) / (base - top)
		if !(square > 0) {
			square = v * v
		}
		t := first + float32(k)*interval
		bend[k], times[k] = square*slowness[k]*slowness[k], t*t
	}
}

// AddOffset counts a trace of a gather that has a velocity.
func (f AngleFit) AddOffset(trace []float32, offset float32, scratch []float32) {
	simd.SineSquared(f.row(scratch, fitSine), f.row(scratch, fitBend), f.row(scratch, fitTimes), f.row(scratch, fitSlowness), offset*offset)
	f.add(trace, scratch)
}

// AddAngle counts a trace that has one angle throughout.
func (f AngleFit) AddAngle(trace []float32, degrees float32, scratch []float32) {
	fill(f.row(scratch, fitSine), sineSquared(float64(degrees)))
	f.add(trace, scratch)
}

func (f AngleFit) add(trace, scratch []float32) {
	var sums [fitSine][]float32
	for n := range sums {
		sums[n] = f.row(scratch, n)
	}
	simd.AddPoints(trace, f.row(scratch, fitSine), sums[:], f.low, f.high)
}

// Mean gives the angle stack.
func (f AngleFit) Mean(dst, scratch []float32) {
	simd.OverOrZero(dst, f.row(scratch, fitY), f.row(scratch, fitCount))
}

// Gradient gives the slope of the line. It is 0 where fewer than 3 samples are live, or
// sin²θ has a deviation under 0.01.
func (f AngleFit) Gradient(dst, scratch []float32) {
	y, x, xx, xy := f.row(scratch, fitY), f.row(scratch, fitX), f.row(scratch, fitXX), f.row(scratch, fitXY)
	for k, n := range f.row(scratch, fitCount) {
		dst[k] = 0
		if spread := n*xx[k] - x[k]*x[k]; n >= 3 && spread >= 1e-4*n*n {
			dst[k] = (n*xy[k] - x[k]*y[k]) / spread
		}
	}
}

// Intercept gives the height of the line at normal incidence.
func (f AngleFit) Intercept(dst, scratch []float32) {
	f.Gradient(dst, scratch)
	simd.Product(dst, dst, f.row(scratch, fitX))
	simd.Mix(dst, f.row(scratch, fitY), dst, 1, -1)
	simd.OverOrZero(dst, dst, f.row(scratch, fitCount))
}
