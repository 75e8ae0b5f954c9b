package vertical

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// An interval velocity that is linear in time has a parabola for its depth.
func TestDepthsOfLongVelocitiesWithJumps(t *testing.T) {
	const dt = 4
	random := rand.New(rand.NewPCG(1, 2))
	for _, samples := range []int{1, 2, batch + 1, batch + 2, 700} {
		v := make([]float32, samples)
		for k := range v {
			if v[k] = 1500 + 2*float32(k); k > 200 && random.IntN(9) == 0 {
				v[k] *= 3
			}
		}
		depth := func(ms float64) (z float64) {
			for k := 0; ms > 0; k, ms = k+1, ms-dt {
				a, b, part := float64(v[min(k, samples-1)]), float64(v[min(k+1, samples-1)]), min(ms, dt)
				z += perSpeed * part * (a + (b-a)*part/(2*dt))
			}
			return z
		}
		m := newModel("interval", volume.Samples{Interval: dt, Count: samples, Unit: volume.Milliseconds}, 1)
		for _, step := range []float64{0.3, 11} { // many points to a piece, and few
			for _, inTime := range []bool{true, false} {
				l := line{dst: make([]float64, int(4000/step)), step: step, inTime: inTime, gain: 1}
				if f := m.convert(l, v, make([]float32, modelScratch)); f.what != "" {
					t.Fatal(f)
				}
				for k := 0; k < len(l.dst); k += 1 + len(l.dst)/500 {
					ms, z := step*float64(k), l.dst[k]
					if !inTime {
						ms, z = z, ms
					}
					if want := depth(ms); !(math.Abs(z-want) < 1e-4) {
						t.Fatalf("%d samples, step %g, from time %v: %g ms is at %g m, want %g", samples, step, inTime, ms, z, want)
					}
				}
			}
		}
	}
}
