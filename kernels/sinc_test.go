package kernels

import (
	"math"
	"testing"
)

func TestSincWeightsKeepRampsAndTheBand(t *testing.T) {
	for _, ratio := range []float64{1, 1.3, 2, 5.5} {
		for h := range 9 {
			for _, fraction := range []float64{0, 0.01, 0.37, 0.5, 1} {
				weights := make([]float64, 2*SincReach(h, ratio))
				SincWeights(weights, fraction, h, ratio)
				read := func(f func(d float64) float64) (sum float64) {
					for n, w := range weights {
						sum += w * f(float64(n-len(weights)/2+1)-fraction)
					}
					return sum
				}
				wave := func(nyquists float64) float64 {
					return read(func(d float64) float64 { return math.Cos(math.Pi*nyquists*d/ratio + 1) })
				}
				if got := read(func(d float64) float64 { return 3 + 2*d }); math.Abs(got-3) > 1e-12 {
					t.Errorf("h %d, ratio %g, at %g: a ramp through 3 gives %g", h, ratio, fraction, got)
				}
				if h == 8 && (math.Abs(wave(0.6)-math.Cos(1)) > 2e-4 || ratio >= 2 && math.Abs(wave(1.5)) > 2e-4) {
					t.Errorf("ratio %g, at %g: waves give %g and %g", ratio, fraction, wave(0.6), wave(1.5))
				}
			}
		}
	}
}
