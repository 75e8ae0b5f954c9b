package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// readSlowly takes exact weights, with as many lobes as there is room for.
func readSlowly(trace []float32, at float64, h int, ratio float64) (sum float64) {
	if !(at >= -Snap && at <= float64(len(trace)-1)+Snap) {
		return 0
	}
	if h == 0 || math.Abs(at-math.Round(at)) <= Snap {
		at = math.Round(at)
	}
	whole := int(at)
	for h > 1 && SincReach(h, ratio) > min(whole+1, len(trace)-1-whole) {
		h--
	}
	weights := make([]float64, 2*SincReach(h, ratio))
	SincWeights(weights, at-float64(whole), h, ratio)
	for t, w := range weights {
		if w != 0 {
			sum += w * float64(trace[whole+1-len(weights)/2+t])
		}
	}
	return sum
}

func TestInterpolatorsMatchExactWeights(t *testing.T) {
	random, warp := rand.New(rand.NewPCG(1, 2)), NewWarpInterpolator(8)
	for _, n := range []int{1, 2, 9, 40, 700} {
		trace := make([]float32, n)
		for k := range trace {
			trace[k] = 2*random.Float32() - 1
		}
		for _, c := range []struct {
			h           int
			ratio, step float64
		}{{8, 1, 1}, {8, 1, 0.37}, {4, 1, 1}, {1, 1, 1}, {0, 1, 1}, {0, 1, 0.7}, {8, 1.75, 1}, {8, 2.25, 2.25}} {
			p, at, first := NewInterpolator(c.h, c.ratio), make([]float64, 513), -3*random.Float64()
			for k := range at {
				at[k] = first + c.step*float64(k)
			}
			simd.Each(func(family simd.Family) {
				got, scratch := make([]float32, len(at)), slices.Repeat([]float32{float32(math.NaN())}, p.Scratch(n))
				check := func(how string) {
					for k, v := range got {
						if want := readSlowly(trace, at[k], c.h, c.ratio); !(math.Abs(float64(v)-want) < 1e-3) {
							t.Fatalf("%v, %s, %+v, %d samples: got %g at %g, want %g", family, how, c, n, v, at[k], want)
						}
					}
				}
				p.ReadEvery(got, trace, first, c.step, scratch)
				check("ReadEvery")
				if c.ratio == c.step && c.h == 8 {
					warp.Read(got, trace, at, scratch)
					check("a warp")
				}
				wild := slices.Clone(at)
				defer copy(at, wild)
				at[3], at[4], at[5], at[6] = math.NaN(), math.Inf(1), -1e300, float64(n-1)
				p.Read(got, trace, at, scratch)
				check("Read")
				warp.Read(got, trace, at, scratch) // must not panic
			})
		}
	}
}
