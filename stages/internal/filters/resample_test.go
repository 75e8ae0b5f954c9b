package filters

import (
	"math"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// kaiserSinc is the filter before it is scaled. It takes the Bessel function
// from its integral.
func kaiserSinc(u, ratio int) (bessel float64) {
	x := float64(u) / float64(ratio)
	for step := range 32 {
		bessel += math.Exp(5 * math.Sqrt(1-x*x/100) * math.Cos(2*math.Pi*float64(step)/32))
	}
	if u == 0 {
		return bessel
	}
	return bessel * math.Sin(math.Pi*x) / (math.Pi * x)
}

func TestResample(t *testing.T) {
	for _, c := range [][2]int{{1, 2}, {2, 1}, {3, 2}, {2, 7}, {49, 50}} {
		up, down, ratio := c[0], c[1], max(c[0], c[1])
		taps, total := map[int]float64{}, 0.0
		for u := -10 * ratio; u <= 10*ratio; u++ {
			taps[u] = kaiserSinc(u, ratio)
			total += taps[u]
		}
		holdTraces(t, resample(), args{"up": 3 * up, "down": 3 * down}, func(x []float64) (y []float64) {
			for m := 0; m*down < len(x)*up; m++ {
				y = append(y, 0)
				for k, v := range x {
					y[m] += float64(up) * v * taps[m*down-k*up] / total
				}
			}
			return y
		})
	}
}

func TestResampleByOneCopies(t *testing.T) {
	stagetest.HoldTo(t, resample(), args{"up": 5, "down": 5}, func(in stagetest.Cube, i, j int) (_, _ []float64) {
		return stagetest.Within(in.Samples(i, j), 0)
	})
}

func TestResampleKeepsTheFirstTime(t *testing.T) {
	g := volume.Numbered(volume.Shape{2, 2, 75})
	g.Samples = volume.Samples{First: 100, Interval: 3, Count: 75, Unit: volume.Milliseconds}
	s, err := build("resample", args{"up": 3, "down": 4}, g)
	if err != nil {
		t.Fatal(err)
	}
	if want := (volume.Samples{First: 100, Interval: 4, Count: 57, Unit: volume.Milliseconds}); s.Geometry.Samples != want {
		t.Errorf("the samples are %+v, want %+v", s.Geometry.Samples, want)
	}
}

func TestLinearResamplingJoinsTheSamplesAndHoldsTheLast(t *testing.T) {
	for _, c := range [][2]int{{1, 2}, {4, 1}, {3, 2}, {2, 7}} {
		holdTraces(t, resample(), args{"up": c[0], "down": c[1], "method": "linear"}, func(x []float64) (y []float64) {
			for m := 0; m*c[1] < len(x)*c[0]; m++ {
				at, sum := min(float64(m*c[1])/float64(c[0]), float64(len(x)-1)), 0.0
				for k, v := range x {
					sum += v * max(1-math.Abs(at-float64(k)), 0)
				}
				y = append(y, sum)
			}
			return y
		})
	}
}

func TestResampleToAnInterval(t *testing.T) {
	g := volume.Numbered(volume.Shape{2, 2, 75})
	for interval, count := range map[string]int{"2ms": 150, "0.003s": 100, "2500us": 120, "4ms": 75, "3.14159ms": 0, "5m": 0, "0ms": 0} {
		s, err := build("resample", args{"interval": interval}, g)
		if (err != nil) != (count == 0) || err == nil && (s.Geometry.Samples.Count != count || s.Geometry.Samples.Interval != 300/float64(count)) {
			t.Errorf("%s: got %+v, %v; want %d samples", interval, s, err, count)
		}
	}
	if _, err := build("resample", args{"interval": "2ms", "down": 2}, g); err == nil {
		t.Error("an interval and a ratio are taken together")
	}
}
