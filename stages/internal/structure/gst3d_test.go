package structure

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// expect returns an output's value, its tolerance, and the range it must lie in.
// The tolerance is infinite where the value is ill-conditioned.
func expect(output string, e eigensystem, peak float64) (want, tolerance, low, high float64) {
	l, dip := e.l, e.dip(0.5, 1.5)
	lit := l[0] > 0 && math.Sqrt(l[0]) >= 1e-6*peak
	gap := lit && l[0]-l[1] >= 0.01*l[0]
	where := func(ok bool, tolerance float64) float64 {
		if ok {
			return tolerance
		}
		return math.Inf(1)
	}
	switch output {
	case "dip":
		return dip, where(gap, 0.02), 0, 90
	case "azimuth":
		return degrees(-1.5*e.v[1], -0.5*e.v[0]), where(gap && dip >= 1 && dip <= 89, 0.05), 0, math.Nextafter(360, 0)
	case "slope_il", "slope_xl":
		return e.slope(strings.Count(output, "x"), 4), where(gap && e.dip(1, 1) <= 80, 2e-3), -4, 4
	case "coherence":
		return (l[0] - l[1]) / (l[0] + l[1]), where(lit, 1e-4), 0, 1
	case "planarity":
		return (l[0] - l[1]) / l[0], where(lit, 1e-4), 0, 1
	case "chaos":
		return 2 * l[1] / (l[0] + l[2]), where(lit, 1e-4), 0, 2
	}
	return l[output[3]-'1'], where(lit, 1e-4*l[0]), 0, math.MaxFloat32
}

func TestGST3D(t *testing.T) {
	shape, cube := volume.Shape{5, 7, 37}, [3]int{3, 3, 3}
	spike := stagetest.New(volume.Shape{7, 7, 7}, func(_, _, _ int) float64 { return 0 })
	spike.Trace(3, 3)[3] = 1
	for name, c := range map[string]struct {
		x    stagetest.Cube
		size [3]int
	}{
		"muted":      {muted(wavyLayers(shape, 0.2, 1, 0)), [3]int{5, 3, 9}},
		"clean":      {wavyLayers(shape, 0, 1, 0), cube},
		"faint":      {muted(wavyLayers(shape, 0.2, 1e-9, 0)), cube},
		"loud":       {muted(wavyLayers(shape, 0.2, 5e9, 0)), cube},
		"impedance":  {wavyLayers(shape, 0.2, 1, 9000), cube},
		"noise":      {stagetest.Noise(shape, 1), cube},
		"no window":  {stagetest.Noise(shape, 2), [3]int{1, 1, 1}},
		"degenerate": {spike, cube},
		"thin":       {wavyLayers(volume.Shape{2, 1, 3}, 0.2, 1, 0), [3]int{71, 3, 5}},
		"long":       {wavyLayers(volume.Shape{2, 2, 601}, 0.2, 1, 0), cube},
	} {
		systems, peak := eigensystems(c.x, c.size), float64(slices.Max(c.x.Data))
		for _, output := range onGrid() {
			args := map[string]any{"output": output, "size": []any{c.size[0], c.size[1], c.size[2]}, "aspect": []any{0.5, 1.5}, "max_slope": 4}
			for n, sample := range stagetest.Apply(t, gst3d(), args, c.x).Data {
				got := float64(sample)
				want, tolerance, low, high := expect(output, systems[n], peak)
				miss := got - want
				if output == "azimuth" {
					miss = math.Remainder(miss, 360)
				}
				if math.Abs(miss) > tolerance || !(got >= low && got <= high) {
					t.Errorf("%s: %s at sample %d is %g, want %g within %g", name, output, n, got, want, tolerance)
					break
				}
			}
		}
	}
}

func TestFlatLayersHaveNoDirection(t *testing.T) {
	flat := stagetest.New(volume.Shape{3, 3, 20}, func(_, _, k int) float64 { return math.Sin(float64(k)) })
	for _, output := range []string{"dip", "azimuth", "slope_il", "slope_xl"} {
		if got := stagetest.Apply(t, gst3d(), map[string]any{"output": output}, flat).Data; !allZero(got) {
			t.Errorf("%s is %v", output, got)
		}
	}
}

// Null values such as -1e30 overflow the tensor. That must show, so that the run stops.
func TestOverflowIsNotHidden(t *testing.T) {
	x := wavyLayers(volume.Shape{5, 5, 9}, 0.2, 1, 0)
	x.Trace(2, 2)[4] = -1e30
	for _, output := range onGrid() {
		if got := stagetest.Apply(t, gst3d(), map[string]any{"output": output}, x).At(2, 2, 4); math.Abs(got) <= math.MaxFloat32 {
			t.Errorf("%s is %g", output, got)
		}
	}
}

// onGrid returns the outputs that need no coordinates.
func onGrid() []string {
	return slices.DeleteFunc(gst3d().Params[0].Choices, func(s string) bool { return s == "bearing" })
}

// The layers deepen on a known bearing, whatever grid samples them.
func TestBearing(t *testing.T) {
	for _, grid := range []volume.Map{
		{Inline: [2]float64{25, 0}, Crossline: [2]float64{0, 25}},
		{Inline: [2]float64{0, 25}, Crossline: [2]float64{12.5, 0}},
		{Inline: [2]float64{-20, 15}, Crossline: [2]float64{9, 8}},
	} {
		for _, bearing := range []float64{0, 35, 90, 200, 315} {
			east, north := math.Sincos(bearing * math.Pi / 180)
			x := stagetest.New(volume.Shape{5, 5, 5}, func(i, j, k int) float64 {
				x, y := grid.At(i, j)
				return float64(k) - 0.02*(x*east+y*north)
			})
			s, err := buildBearing(x, grid)
			if err != nil {
				t.Fatal(err)
			}
			got, _ := stagetest.Run(s, 5, 5, x)
			if !(math.Abs(math.Remainder(got.At(2, 2, 2)-bearing, 360)) < 0.01) {
				t.Errorf("on %v, a bearing of %g reads %g", grid, bearing, got.At(2, 2, 2))
			}
		}
	}
}

func TestBearingNeedsCoordinates(t *testing.T) {
	for _, grid := range []volume.Map{{}, {Crossline: [2]float64{25, 0}}, {Inline: [2]float64{1, 2}, Crossline: [2]float64{2, 4}}} {
		if _, err := buildBearing(stagetest.Cube{Shape: volume.Shape{2, 2, 2}}, grid); !strings.Contains(fmt.Sprint(err), "coordinates") {
			t.Errorf("on %v: got %v", grid, err)
		}
	}
}

func buildBearing(x stagetest.Cube, grid volume.Map) (*stages.Stage, error) {
	geometry := volume.Numbered(x.Shape)
	geometry.Map = grid
	return stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: "gst3d", Args: map[string]any{"output": "bearing"}}, geometry)
}

func TestOutputsShareATensorOnlyIfSizesAgree(t *testing.T) {
	keys := func(op stages.Operator, args map[string]any) [2]string {
		s, err := stagetest.Build(op, args, stagetest.Cube{Shape: volume.Shape{9, 9, 9}})
		if err != nil {
			t.Fatal(err)
		}
		return [2]string{s.Steps[0].Key, s.Steps[1].Key}
	}
	wide := keys(gst3d(), map[string]any{"output": "chaos", "size": []any{5, 5, 9}})
	if slices.Contains(wide[:], "") || wide != keys(curvature(), nil) || wide == keys(gst3d(), nil) {
		t.Errorf("the keys are %q, %q and %q", wide, keys(curvature(), nil), keys(gst3d(), nil))
	}
}
