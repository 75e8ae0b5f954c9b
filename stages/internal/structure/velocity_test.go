package structure

import (
	"math"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

const radian = 180 / math.Pi

// heading returns a step on the ground, by its degrees clockwise from north.
func heading(length, degrees float64) [2]float64 {
	return [2]float64{length * math.Sin(degrees/radian), length * math.Cos(degrees/radian)}
}

// grids have unequal, turned bins, with their rising inlines on a bearing of 30°.
func grids() map[string]volume.Geometry {
	all := map[string]volume.Geometry{}
	for name, turn := range map[string]float64{"left": -90, "skewed": 65, "feet": 90} {
		g, metre := volume.Numbered(volume.Shape{17, 17, 19}), 1.0
		if name == "feet" {
			g.LengthUnit, metre = volume.Feet, 1/0.3048
		}
		g.Map = volume.Map{Inline: heading(25*metre, 30), Crossline: heading(12.5*metre, 30+turn)}
		all[name] = g
	}
	return all
}

// atMiddle returns the middle sample of an operator's result at 3000 m/s, on layers
// whose depth in metres is given east and north of the middle trace.
func atMiddle(t *testing.T, op stages.Operator, output string, g volume.Geometry, depth func(east, north float64) float64) float64 {
	t.Helper()
	shape, unit := g.Shape(), 1.0
	if g.LengthUnit == volume.Feet {
		unit = 0.3048
	}
	x := stagetest.New(shape, func(i, j, k int) float64 {
		east, north := g.Map.At(i-shape[0]/2, j-shape[1]/2)
		ms := 2 * depth(east*unit, north*unit) / 3
		return math.Sin(2 * math.Pi * 12 * (g.Samples.At(k) - ms) / 1000)
	})
	s, err := buildOn(op, map[string]any{"output": output, "velocity": "3000m/s"}, g)
	if err == nil {
		x, err = stagetest.Run(s, shape[1], shape[2], x)
	}
	if err != nil {
		t.Fatal(err)
	}
	return x.At(shape[0]/2, shape[1]/2, shape[2]/2)
}

func buildOn(op stages.Operator, args map[string]any, g volume.Geometry) (*stages.Stage, error) {
	return stages.Registry{Operators: []stages.Operator{op}}.Build(stages.Spec{Operator: op.Name, Args: args}, g)
}

func TestVelocityGivesTheTrueDipOfAPlane(t *testing.T) {
	const dip, bearing = 20.0, 80.0
	down := heading(math.Tan(dip/radian), bearing)
	plane := func(east, north float64) float64 { return down[0]*east + down[1]*north }
	msPerKm := func(step [2]float64) float64 {
		return 2000 * plane(step[0], step[1]) / math.Hypot(step[0], step[1]) / 3
	}
	for name, g := range grids() {
		g.Inline.Count, g.Crossline.Count = 5, 5
		azimuth := bearing - 30
		if name == "left" {
			azimuth = 360 - azimuth
		}
		for output, want := range map[string]float64{
			"dip": dip, "bearing": bearing, "azimuth": azimuth, "slope_il": msPerKm(g.Map.Inline), "slope_xl": msPerKm(g.Map.Crossline),
		} {
			if got := atMiddle(t, gst3d(), output, g, plane); !(math.Abs(got/want-1) < 0.005) {
				t.Errorf("%s: %s is %g, want %g", name, output, got, want)
			}
		}
	}
	line := volume.Numbered(volume.Shape{1, 9, 19})
	line.Map.Crossline = heading(12.5, bearing)
	if got := atMiddle(t, gst3d(), "dip", line, plane); !(math.Abs(got/dip-1) < 0.005) {
		t.Errorf("a line down the dip has %g, want %g", got, dip)
	}
}

func TestVelocityGivesTheCurvatureOfASphere(t *testing.T) {
	// The middle trace is on the flank, where the dome dips 11.5°.
	const km, sine = 5.0, 0.2
	dome := func(east, north float64) float64 {
		return -math.Sqrt(1e6*km*km - (east+800)*(east+800) - (north-600)*(north-600))
	}
	cosine := math.Sqrt(1 - sine*sine)
	for name, g := range grids() {
		for output, want := range map[string]float64{
			"mean": 1 / km, "gaussian": 1 / (km * km), "most_positive": 1 / (km * cosine * cosine * cosine), "most_negative": 1 / (km * cosine),
		} {
			if got := atMiddle(t, curvature(), output, g, dome); !(math.Abs(got/want-1) < 0.01) {
				t.Errorf("%s: %s is %g, want %g", name, output, got, want)
			}
		}
	}
}

func TestVelocityIsRefusedWhereItMeansNothing(t *testing.T) {
	good := grids()["left"]
	bare, deep := good, good
	bare.Map, deep.Samples.Unit = volume.Map{}, volume.Metres
	for want, g := range map[string]volume.Geometry{"no coordinates": bare, "needs time data": deep, "only one of the two": good} {
		args := map[string]any{"velocity": "2km/s"}
		if g == good {
			args["aspect"] = []any{1, 2}
		}
		if _, err := buildOn(gst3d(), args, g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
