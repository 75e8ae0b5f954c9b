package imaging

import (
	"math"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func TestFaultLikelihoodFindsAPlane(t *testing.T) {
	for _, c := range []struct {
		shape       volume.Shape
		strike, dip float64
	}{
		{volume.Shape{25, 25, 65}, 20, 72},
		{volume.Shape{25, 25, 65}, 262, 78},
		{volume.Shape{25, 25, 65}, 128, 80},
		{volume.Shape{1, 41, 65}, 180, 70},
		{volume.Shape{41, 1, 65}, 90, 75},
	} {
		sin, cos := math.Sincos(c.strike * math.Pi / 180)
		i0, j0, k0 := c.shape[0]/2, c.shape[1]/2, c.shape[2]/2
		beyond := func(i, j, k int) float64 {
			return cos*float64(j-j0) - sin*float64(i-i0) - float64(k-k0)/math.Tan(c.dip*math.Pi/180)
		}
		x := stagetest.New(c.shape, func(i, j, k int) float64 {
			age := float64(k) + 0.3*float64(i) - 0.2*float64(j)
			if beyond(i, j, k) > 0 {
				age += 3
			}
			return math.Sin(0.7*age) + 0.5*math.Sin(0.43*age)
		}).Without(func(i, j int) bool { return i+j < 3 })
		of := func(output string) stagetest.Cube {
			return run(t, faultLikelihood(), map[string]any{"output": output}, []volume.Geometry{volume.Numbered(c.shape)}, 64, x)
		}
		if strike, dip := of("strike").At(i0, j0, k0), of("dip").At(i0, j0, k0); math.Abs(strike-c.strike) > 4 || math.Abs(dip-c.dip) > 2.5 {
			t.Errorf("%v: strike %.1f, dip %.1f", c, strike, dip)
		}
		thinned, picks := of("thinned"), 0
		for n := range c.shape[0] * c.shape[1] {
			if i, j := n/c.shape[1], n%c.shape[1]; thinned.At(i, j, k0) > 0.8 {
				if picks++; math.Abs(beyond(i, j, k0)) > 1.5 {
					t.Errorf("%v: (%d, %d) is picked, %.1f traces from the fault", c, i, j, beyond(i, j, k0))
				}
			}
		}
		if length := min(c.shape[0], c.shape[1]); picks < length*2/3+1 || picks > 2*length {
			t.Errorf("%v: %d traces of a time slice are picked", c, picks)
		}
	}
}

func TestFaultLikelihoodFindsAFaultJustBelowAMute(t *testing.T) {
	const mute = 40
	x := stagetest.New(volume.Shape{1, 41, 100}, func(_, j, k int) float64 {
		if k < mute {
			return 0
		}
		age := float64(k + 3*min(j/20, 1))
		return math.Sin(0.7*age) + 0.5*math.Sin(0.43*age)
	})
	y := run(t, faultLikelihood(), map[string]any{}, []volume.Geometry{volume.Numbered(x.Shape)}, 64, x)
	if on, off := y.At(0, 20, mute+16), y.At(0, 5, mute+16); !(on > 0.8 && off < 0.2) {
		t.Errorf("the likelihood is %g on the fault and %g away from it", on, off)
	}
}

func TestFaultLikelihoodOnAnyShape(t *testing.T) {
	for _, shape := range []volume.Shape{{1, 1, 1}, {2, 1, 3}, {1, 9, 30}, {5, 8, 41}} {
		x := stagetest.Noise(shape, 3).Without(func(i, j int) bool { return (2*i+j)%5 == 4 })
		for output, most := range map[string]float32{"likelihood": 1, "thinned": 1, "strike": 360, "dip": 90} {
			y := stagetest.Apply(t, faultLikelihood(), map[string]any{"output": output, "sigma": []any{2.0, 5.0}, "min_dip": 50.0}, x)
			if !(slices.Min(y.Data) >= 0 && slices.Max(y.Data) <= most) {
				t.Errorf("%s of %v runs from %g to %g", output, shape, slices.Min(y.Data), slices.Max(y.Data))
			}
		}
	}
}

func BenchmarkFaultLikelihood(b *testing.B) {
	stagetest.TimeRolling(b, faultLikelihood(), map[string]any{"output": "thinned"}, 200, 500)
}
