package zarr

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
)

func TestRoundingIsToTheNearestAndStaysFinite(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	values := []float32{0, 1.25, 1.75, -1.25, math.MaxFloat32}
	for range 500 {
		values = append(values, float32(rng.NormFloat64()*math.Exp(10*rng.NormFloat64())))
	}
	for bits := 1; bits <= mantissaBits; bits++ {
		got, r := slices.Clone(values), newRounder(bits)
		r.round(arrow.Float32Traits.CastToBytes(got))
		var worst float64
		for n, v := range values {
			fraction, exponent := math.Frexp(float64(v))
			want := math.Ldexp(math.RoundToEven(math.Ldexp(fraction, bits+1)), exponent-bits-1)
			if want > math.MaxFloat32 {
				want = math.Ldexp(math.Floor(math.Ldexp(fraction, bits+1)), exponent-bits-1)
			}
			if worst = max(worst, math.Abs(want-float64(v))); float64(got[n]) != want {
				t.Fatalf("%v in %d bits is %v, want %v", v, bits, got[n], want)
			}
		}
		if float64(r.worst) != worst {
			t.Errorf("in %d bits the worst error is %v, not %v", bits, worst, r.worst)
		}
	}
}
