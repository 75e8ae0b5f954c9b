package kernels

import "math"

// SincReach returns how many samples on each side of a position have a weight
// in [SincWeights].
func SincReach(h int, ratio float64) int {
	if h < 2 {
		return 1
	}
	return int(math.Ceil(float64(h) * ratio))
}

// SincWeights fills dst with the weights that interpolate at a fraction, from 0 to 1,
// of the way from sample len(dst)/2-1 to the next. len(dst) is even, and at least
// twice [SincReach].
//
// They are a sinc of h lobes a side under a Kaiser window, corrected so that
// constants and ramps are exact. A ratio above 1, of input samples to output
// samples, stretches it against aliasing. If h is below 2 they are linear.
func SincWeights(dst []float64, fraction float64, h int, ratio float64) {
	before := len(dst)/2 - 1
	clear(dst)
	if h < 2 || ratio == 1 && (fraction == 0 || fraction == 1) {
		dst[before], dst[before+1] = 1-fraction, fraction
		return
	}
	distance := func(t int) float64 { return float64(t-before) - fraction }
	sinc := func(t int) float64 {
		if d := math.Pi * distance(t); d != 0 {
			return math.Sin(d/ratio) / d
		}
		return 1 / ratio
	}
	beta := float64(h + 1)
	peak := besselI0(beta * beta)
	var g0, g1, g2, w0, w1 float64 // moments of the window, and of the sinc under it
	for t := range dst {
		d := distance(t)
		if along := d / (float64(h) * ratio); math.Abs(along) < 1 {
			g := besselI0(beta*beta*(1-along*along)) / peak
			w := g * sinc(t)
			dst[t], g0, g1, g2, w0, w1 = g, g0+g, g1+g*d, g2+g*d*d, w0+w, w1+w*d
		}
	}
	det := g0*g2 - g1*g1
	a, b := ((1-w0)*g2+w1*g1)/det, (-w1*g0-(1-w0)*g1)/det
	for t, g := range dst {
		if g != 0 {
			dst[t] = g * (sinc(t) + a + b*distance(t))
		}
	}
}

// besselI0 returns the modified Bessel function of order 0, given the square of its argument.
func besselI0(square float64) (sum float64) {
	for k, term := 1.0, 1.0; term > 1e-12*sum; k++ {
		sum += term
		term *= square / (4 * k * k)
	}
	return sum
}
