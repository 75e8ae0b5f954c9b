package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

func eachRowOfPair(kernel func(dst, a, b []float32), dst, a, b Plane) {
	for j := range dst.Rows {
		kernel(dst.Row(j), a.Row(j), b.Row(j))
	}
}

// Magnitude sets dst to the magnitude of re + i·im.
func Magnitude(dst, re, im Plane) { eachRowOfPair(simd.Magnitude, dst, re, im) }

// Phase sets dst to the angle of re + i·im, from -180 to 180 degrees. It is 0 at 0.
func Phase(dst, re, im Plane) { eachRowOfPair(simd.Phase, dst, re, im) }

// CosPhase sets dst to re over the magnitude of re + i·im. It is 0 at 0.
func CosPhase(dst, re, im Plane) { eachRowOfPair(simd.CosPhase, dst, re, im) }

// RotatePhase sets dst to the real part of re + i·im, turned by an angle in radians.
func RotatePhase(dst, re, im Plane, angle float64) {
	sin, cos := math.Sincos(angle)
	for j := range dst.Rows {
		simd.Mix(dst.Row(j), re.Row(j), im.Row(j), float32(cos), float32(-sin))
	}
}

// NewFrequency returns the rate at which whole traces turn, whose real and
// imaginary parts are its two inputs: the mean of the steps to and from each
// sample, which are dt apart.
func NewFrequency(dt float64) *Filter {
	return &Filter{
		trace:   true,
		scratch: func(_, cols int) int { return cols + 1 },
		apply: func(dst []Plane, src [][]Plane, _ Presence, _ [3]int, scratch []float32) {
			frequency(dst[0], src[0][0], src[1][0], dt, scratch)
		},
	}
}

func frequency(dst, re, im Plane, dt float64, scratch []float32) {
	n, gain := dst.Cols, float32(0.5/dt)
	steps := scratch[:n+1]
	clear(steps[:2]) // a lone sample takes no step
	for j := range dst.Rows {
		simd.PhaseStep(steps[1:n], re.Row(j), im.Row(j))
		steps[0], steps[n] = steps[1], steps[n-1]
		simd.Mix(dst.Row(j), steps, steps[1:], gain, gain)
	}
}

// Bandwidth sets dst to |de/dt|/(2πe) for the whole traces of an envelope, or 0
// where e is. The difference is central, and one-sided at the two ends.
func Bandwidth(dst, envelope Plane, dt float64) {
	last, gain := dst.Cols-1, float32(1/(2*math.Pi*dt))
	for j := range dst.Rows {
		out, e := dst.Row(j), envelope.Row(j)
		simd.RelativeChange(out[:1], e[min(1, last):], e, e, gain)
		if last > 0 {
			simd.RelativeChange(out[1:last], e[2:], e, e[1:], gain/2)
			simd.RelativeChange(out[last:], e[last:], e[last-1:], e[last:], gain)
		}
	}
}

// Sweetness sets dst to envelope/sqrt(max(frequency, floor)), for a floor above 0.
func Sweetness(dst, envelope, frequency Plane, floor float64) {
	const leastNormal = 0x1p-126
	for j := range dst.Rows {
		simd.Sweetness(dst.Row(j), envelope.Row(j), frequency.Row(j), float32(max(floor, leastNormal)))
	}
}

// NewGabor returns the magnitude of the correlation along the trace with a
// wavelet whose second half is the conjugate of its first, mirrored. It is given
// from its first tap to its centre.
func NewGabor(wavelet []complex64) *Filter {
	reach, taps := len(wavelet)-1, make([]float32, 0, 2*len(wavelet))
	for _, tap := range wavelet {
		taps = append(taps, real(tap), imag(tap))
	}
	return windowFilter([3]int{1, 1, 2*reach + 1}, nil, func(dst Plane, src []Plane, _ Presence, _ []float32) {
		for j := range dst.Rows {
			simd.Gabor(dst.Row(j), src[0].Row(j), taps, reach)
		}
	})
}
