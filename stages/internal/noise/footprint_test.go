package noise

import (
	"math"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func TestFootprintRemovesStripesUpToFacesHolesAndMutes(t *testing.T) {
	for _, c := range []struct {
		shape  volume.Shape
		period [2]int
	}{{volume.Shape{13, 18, 40}, [2]int{3, 4}}, {volume.Shape{1, 30, 40}, [2]int{0, 5}}, {volume.Shape{7, 3, 520}, [2]int{2, 0}}} {
		stripe := func(line, period int) float64 {
			if period == 0 {
				return 0
			}
			return math.Cos(2*math.Pi*float64(line)/float64(period) + 1)
		}
		layers := func(strength float64) stagetest.Cube {
			return stagetest.New(c.shape, func(i, j, k int) float64 {
				if k < 3+(i+j)%3 {
					return 0
				}
				stripes := strength * (stripe(i, c.period[0]) + stripe(j, c.period[1]))
				return (2+math.Sin(float64(k)))*(1+stripes) + stripes*math.Cos(float64(k)/2)
			}).Without(holes)
		}
		got, want := stagetest.Apply(t, footprint(), args{"period": []any{c.period[0], c.period[1]}, "window": 5}, layers(0.2)), layers(0)
		for n, w := range want.Data {
			// Where the mute is uneven, some parts of a period are wholly within it.
			if k := n % c.shape[2]; (w == 0) != (got.Data[n] == 0) || k > 7 && !(math.Abs(float64(got.Data[n]-w)) < 1e-4) {
				t.Fatalf("period %v: sample %d is %g, not %g", c.period, n, got.Data[n], w)
			}
		}
	}
}

func TestFootprintLevelsStripesOfGainOnDippingBeds(t *testing.T) {
	beds := func(strength float64) stagetest.Cube {
		return stagetest.New(volume.Shape{1, 80, 100}, func(_, j, k int) float64 {
			return 1e25 * math.Sin(0.6*float64(k)+0.7*float64(j)+0.1) * (1 + strength*float64(j%2*2-1))
		})
	}
	got, want := stagetest.Apply(t, footprint(), args{"period": []any{0, 2}, "cycles": 8}, beds(0.3)), beds(0)
	if before, after := decibels(beds(0.3).Data, want.Data), decibels(got.Data, want.Data); !(after > before+15) {
		t.Errorf("the stripes were %.1f dB below the beds, and are now %.1f", before, after)
	}
}
