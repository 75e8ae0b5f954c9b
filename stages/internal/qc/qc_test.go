package qc

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func stage(t testing.TB, a args, shape volume.Shape) *stages.Stage {
	t.Helper()
	return built(t, "qc", a, volume.Numbered(shape))
}

func render(t *testing.T, s *stages.Stage, c stagetest.Cube) image.Image {
	t.Helper()
	return drawn(t, s, cube(c))
}

func collectCube(c stagetest.Cube, at [3]int) (*collector, stages.Tally) {
	g := volume.Numbered(c.Shape)
	collectors, one := collect(g, cut{at: at}, fullDetail(), stages.Input)
	tally, _ := sweep(&stages.Stage{Inputs: []volume.Geometry{g}, Sweeps: []stages.Sweep{one}}, cube(c))
	return collectors[0], tally
}

func TestSlicesLieTheRightWayRound(t *testing.T) {
	// Only the corner of high inlines, high crosslines and late times is white.
	c := stagetest.New(volume.Shape{12, 16, 20}, func(i, j, k int) float64 { return float64(i / 6 * (j / 8) * (k / 10)) })
	a := args{"inline": 12, "crossline": 16, "time": "0.075s", "colours": grey, "limits": []any{0, 1}}
	picture := render(t, stage(t, a, c.Shape), c)
	for n, frame := range columns(image.Rect(left, panelsTop, right-barWidth-barGap, panelsBottom), 1, 1, 1.5) {
		for _, quarter := range []image.Point{{1, 1}, {3, 1}, {1, 3}, {3, 3}} {
			want := rgb(0x000000).channels()
			if quarter == []image.Point{{3, 3}, {3, 3}, {3, 1}}[n] {
				want = rgb(0xffffff).channels()
			}
			if got := picture.At(frame.Min.X+quarter.X*frame.Dx()/4, frame.Min.Y+quarter.Y*frame.Dy()/4); got != want {
				t.Errorf("slice %d at quarter %v is %v, want %v", n, quarter, got, want)
			}
		}
	}
}

func TestOddVolumesAreDrawn(t *testing.T) {
	middle := func(name string) color.RGBA { return anchors(name)[3].channels() }
	for name, test := range map[string]struct {
		shape volume.Shape
		value float64
		want  color.RGBA
	}{
		"zeros":      {volume.Shape{3, 4, 20}, 0, middle(diverging)},
		"one voxel":  {volume.Shape{1, 1, 1}, -3e-42, middle(sequential)},
		"crossline":  {volume.Shape{9, 1, 30}, 3e38, middle(sequential)},
		"horizon":    {volume.Shape{5, 6, 1}, 1500, middle(sequential)},
		"all absent": {volume.Shape{3, 4, 20}, math.NaN(), absent.channels()},
	} {
		c := stagetest.New(test.shape, func(_, _, _ int) float64 { return test.value })
		if math.IsNaN(test.value) {
			c = stagetest.Cube{}
		}
		picture := render(t, stage(t, args{"title": "$x^2$\n<地震>"}, test.shape), c)
		if got := picture.At(left+150, panelsTop+150); got != test.want {
			t.Errorf("%s: the first slice is %v, want %v", name, got, test.want)
		}
	}
}

func TestEachCellIsSetOnceFromItsOwnVoxel(t *testing.T) {
	for _, shape := range []volume.Shape{{333, 5, 530}, {401, 487, 3}, {1, 977, 601}, {1000, 450, 1}} {
		// Each voxel holds its own place in the volume.
		place := func(at [3]int) float64 { return float64((at[0]*shape[1]+at[1])*shape[2] + at[2]) }
		cut := [3]int{shape[0] / 3, shape[1] - 1, shape[2] / 2}
		c, tally := collectCube(stagetest.New(shape, func(i, j, k int) float64 { return place([3]int{i, j, k}) }), cut)
		for number, v := range c.views {
			check := func(got float64, at [3]int) {
				if got != place(at) {
					t.Fatalf("%v: view %d holds voxel %v in the place of %v", shape, number, got, place(at))
				}
			}
			switch v := v.(type) {
			case *section:
				for n := range v.cells.count {
					at := cut
					at[v.along], at[2] = v.columns.index(n/v.rows.kept), v.rows.index(n%v.rows.kept)
					check(v.cells.get(tally.Sums, n), at)
				}
			case *plan:
				for n := range v.cells.count {
					check(v.cells.get(tally.Maxima, n), [3]int{v.inlines.index(n / v.crosslines.kept), v.crosslines.index(n % v.crosslines.kept), cut[2]})
				}
			}
		}
		for n := range shape.Voxels() / c.scatter.stride {
			if got := c.scatter.cells.get(tally.Sums, int(n)); math.Floor(got/float64(c.scatter.stride)) != float64(n) {
				t.Fatalf("%v: scattered cell %d holds voxel %v", shape, n, got)
			}
		}
	}
}

func TestTallyIsSmallForAnySurvey(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var shape volume.Shape
		for axis := range shape {
			shape[axis] = rapid.SampledFrom([]int{1, 2, 400, 100_000}).Draw(r, "count")
		}
		g := volume.Numbered(shape)
		gathers, flat := asGathers(g, 1000), g.AsMap("")
		compare, blend := args{"compare": "a"}, args{"red": "a", "green": "b", "blue": "c"}
		for _, test := range []struct {
			stage     *stages.Stage
			mebibytes float64
		}{
			{built(t, "qc", args{}, g), 3.5}, {built(t, "qc", args{}, flat), 3.5}, {built(t, "qc", args{}, gathers), 3.5},
			{built(t, "qc", compare, g, g), 3.5}, {built(t, "qc", compare, flat, flat), 3.5}, {built(t, "qc", compare, gathers, gathers), 3.5},
			{built(t, "rgb", blend, g, g, g, g), 5}, {built(t, "rgb", blend, g, flat, flat, flat), 5},
		} {
			if s := test.stage.Sweeps[0]; float64(8*(s.Sums+s.Maxima)) > test.mebibytes*(1<<20) {
				r.Fatalf("the tally of %+v takes %d bytes", test.stage.Inputs, 8*(s.Sums+s.Maxima))
			}
		}
	})
}

func TestSpectrumPeaksAtTheFrequencyOfACosine(t *testing.T) {
	for _, samples := range []int{75, 256, 1001} {
		c, tally := collectCube(stagetest.New(volume.Shape{2, 3, samples}, func(i, j, k int) float64 {
			return 1e-9 * (5 + math.Cos(2*math.Pi*31.25*0.004*float64(k)+float64(i+j)))
		}), [3]int{})
		levels := c.spectrum.decibels(tally.Sums)
		if peak := 125 * float64(slices.Index(levels, 0)) / float64(len(levels)-1); peak != 31.25 || max(levels[0], levels[100]) > quietest {
			t.Errorf("%d samples: the peak is at %g Hz and the floor at %g and %g dB", samples, peak, levels[0], levels[100])
		}
	}
}

func TestColoursSuitTheData(t *testing.T) {
	noise := stagetest.Noise(volume.Shape{10, 10, 200}, 1)
	for name, test := range map[string]struct {
		f    func(x float64) float64
		want string
		ends interval
	}{
		"amplitude": {func(x float64) float64 { return x }, diverging, interval{-2.33, 2.33}},
		"muted":     {func(x float64) float64 { return max(x, 0) }, sequential, interval{0.01, 2.58}},
		"velocity":  {func(x float64) float64 { return 3000 + x }, sequential, interval{2997.67, 3002.33}},
		"phase":     {func(x float64) float64 { return math.Remainder(1000*x, 360) }, cyclic, interval{-180, 180}},
		"azimuth":   {func(x float64) float64 { return 180 + math.Remainder(1000*x, 360) }, cyclic, interval{0, 360}},
	} {
		c, tally := collectCube(stagetest.New(noise.Shape, func(i, j, k int) float64 { return test.f(noise.At(i, j, k)) }), [3]int{})
		got := c.population(tally).scale(style{colours: auto})
		if got.name != test.want || math.Abs(got.low-test.ends.low) > 0.1 || math.Abs(got.high-test.ends.high) > 0.1 {
			t.Errorf("%s gets %s colours over %v, want %s over %v", name, got.name, got.interval, test.want, test.ends)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, a := range map[string]args{
		"must end in .png":              {"path": "a.jpg"},
		"inlines 1 to 3":                {"path": "a.png", "inline": 4},
		"times 0 ms to 16 ms":           {"path": "a.png", "time": -4},
		"write time instead":            {"path": "a.png", "depth": 4},
		"must be less than the second,": {"path": "a.png", "limits": []any{1, 1}},
	} {
		_, err := stagetest.Build(Operators()[0], a, stagetest.Cube{Shape: volume.Shape{3, 4, 5}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got error %v, want %q", a, err, want)
		}
	}
}

func BenchmarkSweep(b *testing.B) {
	traces := [][]float32{stagetest.Noise(volume.Shape{1, 1, 462}, 1).Data}
	s := stage(b, args{}, volume.Shape{651, 951, 462}).Sweeps[0]
	tally := emptyTally(s)
	b.SetBytes(4 * 462)
	for n := 0; b.Loop(); n++ {
		s.AddAll(tally, n/951%651, n%951, traces, nil, nil)
	}
}
