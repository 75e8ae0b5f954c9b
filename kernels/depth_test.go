package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

// An interval velocity that is linear in time has a parabola for its depth.
func TestDepthsOfLongVelocitiesWithJumps(t *testing.T) { onEachFamily(t, checkLongVelocities) }

func checkLongVelocities(t *testing.T) {
	const dt = 4
	random := rand.New(rand.NewPCG(1, 2))
	for _, samples := range []int{1, 2, pieceBatch + 1, pieceBatch + 2, 700} {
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
		m := Velocity{Law: IntervalInTime, Step: dt}
		for _, step := range []float64{0.3, 1.9, 4, 11} { // from many points to a piece, to few
			for _, inTime := range []bool{true, false} {
				l := Line{Dst: make([]float64, int(4000/step)), Step: step, InTime: inTime, Gain: 1}
				if k := m.Convert(l, v, make([]float32, m.Scratch())); k != 0 {
					t.Fatalf("depth falls at sample %d", k)
				}
				for k := 0; k < len(l.Dst); k += 1 + len(l.Dst)/500 {
					ms, z := step*float64(k), l.Dst[k]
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
