package imaging

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// ricker is a wavelet of 25 Hz, at some samples of 4 ms from its peak.
func ricker(samples float64) float64 {
	phase := math.Pi * 25 * 0.004 * samples
	a := phase * phase
	return (1 - 2*a) * math.Exp(-a)
}

func build(op stages.Operator, args map[string]any, inputs ...volume.Geometry) (*stages.Stage, error) {
	return stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: op.Name, Args: args}, inputs...)
}

func run(t *testing.T, op stages.Operator, args map[string]any, g []volume.Geometry, rows int, inputs ...stagetest.Cube) stagetest.Cube {
	t.Helper()
	s, err := build(op, args, g...)
	if err != nil {
		t.Fatal(err)
	}
	y, err := stagetest.Run(s, rows, inputs[0].Shape[2], inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return y
}

// A plane that dips by θ is recorded cos θ times as early as it lies.
func TestMigrateMovesAPlaneToItsPlace(t *testing.T) {
	const bin, speed, depth, dip = 16.0, 2000.0, 50.0, 20 * math.Pi / 180
	for _, c := range []struct {
		shape    volume.Shape
		first    float64    // in ms
		interval float64    // in ms
		toward   [2]float64 // where the plane descends
	}{
		{volume.Shape{1, 61, 120}, 0, 4, [2]float64{0, 1}},
		{volume.Shape{61, 1, 120}, -40, 4, [2]float64{-1, 0}},
		{volume.Shape{1, 61, 200}, 60, 2, [2]float64{0, -1}},
		{volume.Shape{37, 37, 100}, 20, 4, [2]float64{0.6, -0.8}},
	} {
		g := volume.Numbered(c.shape)
		g.Samples.First, g.Samples.Interval = c.first, c.interval
		x := stagetest.New(c.shape, func(i, j, k int) float64 {
			along := bin * (c.toward[0]*float64(i-c.shape[0]/2) + c.toward[1]*float64(j-c.shape[1]/2))
			return ricker(g.Samples.At(k)/4 - (depth+2*along*math.Tan(dip)/speed/0.004)*math.Cos(dip))
		}).Without(func(i, j int) bool { return i == c.shape[0]/3 && j == c.shape[1]/3 })
		y := run(t, migrate(), map[string]any{"velocity": speed, "spacing": bin, "aperture": 300.0}, []volume.Geometry{g}, 64, x)
		for k, got := range y.Trace(c.shape[0]/2, c.shape[1]/2) {
			if late := g.Samples.At(k)/4 - depth; math.Abs(late) < 12 && !(math.Abs(float64(got)-ricker(late*math.Cos(dip))) < 0.1) {
				t.Errorf("%v: sample %d is %.3f, want %.3f", c, k, got, ricker(late*math.Cos(dip)))
			}
		}
	}
}

func TestMigrateGivesTheSameBitsInAnyTiles(t *testing.T) {
	x := stagetest.Noise(volume.Shape{5, 45, 70}, 1).Without(func(i, j int) bool { return (i+j)%7 == 0 || i == 2 && j > 9 && j < 36 })
	stagetest.Apply(t, migrate(), map[string]any{"velocity": 1500.0, "spacing": []any{25.0, 12.5}, "aperture": 90.0}, x)
}

// Each output sample is that of a migration at its own velocity, whatever lies around it.
func TestMigrateTakesTheVelocityAtTheOutputPoint(t *testing.T) {
	x := stagetest.Noise(volume.Shape{4, 40, 90}, 2)
	v := stagetest.New(volume.Shape{4, 40, 3}, func(_, j, k int) float64 { return 1500 + 500*float64(k+j/3%2) })
	g := []volume.Geometry{volume.Numbered(x.Shape), volume.Numbered(v.Shape)}
	g[1].Samples.First, g[1].Samples.Interval = 80, 80
	args := map[string]any{"velocity": "v", "spacing": 20.0, "aperture": 200.0}
	got := run(t, migrate(), args, g, 40, x, v)
	if !slices.Equal(got.Data, run(t, migrate(), args, g, 7, x, v).Data) {
		t.Error("tiles change the result")
	}
	for _, c := range [][3]int{{0, 10, 1500}, {1, 30, 1750}, {3, 30, 2250}, {20, 40, 2000}, {22, 80, 3000}} {
		args["velocity"] = float64(c[2])
		want := run(t, migrate(), args, g[:1], 40, x).At(2, c[0], c[1])
		if off := math.Abs(got.At(2, c[0], c[1]) - want); want == 0 || !(off < 1e-4) {
			t.Errorf("crossline %d, sample %d is off by %g from %g", c[0], c[1], off, want)
		}
	}
	s, _ := build(migrate(), map[string]any{"velocity": "v", "spacing": 20.0, "aperture": 200.0}, g...)
	if box := x.Shape.Box(); s.Mapping(1).Needs(box).Shape() != v.Shape || s.Footprint().Halo != [3]int{4, 11, 0} {
		t.Errorf("needs %v of the velocity, and a halo of %v", s.Mapping(1).Needs(box), s.Footprint().Halo)
	}
}

func TestMigrateRefusesWhatMakesNoSense(t *testing.T) {
	plain := volume.Numbered(volume.Shape{3, 4, 5})
	deep, huge := plain, volume.Numbered(volume.Shape{3000, 3000, 5})
	deep.Samples.Unit = volume.Metres
	for want, c := range map[string]struct {
		args   map[string]any
		inputs []volume.Geometry
	}{
		"needs time data":      {map[string]any{"velocity": 2000.0, "spacing": 25.0}, []volume.Geometry{deep}},
		"spacing: is required": {map[string]any{"velocity": 2000.0}, []volume.Geometry{plain}},
		"one length or two":    {map[string]any{"velocity": 2000.0, "spacing": []any{1.0, 2.0, 3.0}}, []volume.Geometry{plain}},
		"write 2.5km/s":        {map[string]any{"velocity": 2.5, "spacing": 25.0}, []volume.Geometry{plain}},
		"past the next trace":  {map[string]any{"velocity": 2000.0, "spacing": 25.0, "aperture": 20.0}, []volume.Geometry{plain}},
		"past the limit":       {map[string]any{"velocity": 2000.0, "spacing": 0.25}, []volume.Geometry{huge}},
		"must be in time":      {map[string]any{"velocity": "v", "spacing": 25.0}, []volume.Geometry{plain, deep}},
		"a single trace":       {map[string]any{"velocity": 2000.0, "spacing": 25.0}, []volume.Geometry{volume.Numbered(volume.Shape{1, 1, 5})}},
	} {
		if _, err := build(migrate(), c.args, c.inputs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s, _ := build(migrate(), map[string]any{"velocity": "v", "spacing": 25.0}, plain, plain)
	v := stagetest.New(plain.Shape(), func(i, j, k int) float64 { return 2000 * float64(min(24-i*j*k, 1)) })
	if _, err := stagetest.Run(s, 3, 5, v, v); err == nil || !strings.Contains(err.Error(), "inline 3, crossline 4, 16 ms, the velocity is 0 m/s") {
		t.Errorf("a velocity of 0 gives %v", err)
	}
}

func BenchmarkMigrate(b *testing.B) {
	stagetest.TimeRolling(b, migrate(), map[string]any{"velocity": 2400.0, "spacing": 25.0, "aperture": 500.0}, 100, 500)
}

func TestMigrateTakesAPickFile(t *testing.T) {
	path, x := filepath.Join(t.TempDir(), "picks.txt"), stagetest.Noise(volume.Shape{1, 20, 40}, 3)
	if err := os.WriteFile(path, []byte("tnmo=0,1 vnmo=1700,1700"), 0o666); err != nil {
		t.Fatal(err)
	}
	with := func(velocity any) []float32 {
		return run(t, migrate(), map[string]any{"velocity": velocity, "spacing": 20.0, "aperture": 90.0}, []volume.Geometry{volume.Numbered(x.Shape)}, 7, x).Data
	}
	if !slices.Equal(with(path), with(1700.0)) {
		t.Error("picks of one velocity give another image than that constant")
	}
}
