package qc

import (
	"image"
	"image/color"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func panelsArea() image.Rectangle {
	return image.Rect(left, panelsTop, right-barWidth-barGap, panelsBottom)
}

func TestAMapIsToScaleAndNorthIsUp(t *testing.T) {
	for _, degrees := range []float64{0, 30, 200} {
		// The grid is mirrored, and its bins are unequal. On the ground it holds a patch
		// that is 400 m east by 600 m north, to the north-east of its middle.
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		g := volume.Numbered(volume.Shape{300, 250, 1}).AsMap("")
		g.Map = volume.Map{Origin: [2]float64{5e5, 6e6}, Inline: [2]float64{6 * cos, 6 * sin}, Crossline: [2]float64{10 * sin, -10 * cos}}
		x1, y1 := g.Map.At(299, 249)
		x0, y0 := (5e5+x1)/2, (6e6+y1)/2
		picture := drawn(t, built(t, "qc", args{"colours": grey, "limits": []any{0.4, 0.6}}, g), cellsOf(func(i, j int) float64 {
			if x, y := g.Map.At(i, j); x > x0 && x < x0+400 && y > y0 && y < y0+600 {
				return 0
			}
			return 1
		}))
		frame := image.Rect(left, panelsTop, mapRight, pageHeight-pageMargin)
		width, height := 1800*math.Abs(cos)+2500*math.Abs(sin), 1800*math.Abs(sin)+2500*math.Abs(cos)
		metre := min(float64(frame.Dx()-2*outlineMargin)/width, float64(frame.Dy()-2*outlineMargin)/height)
		got, middle := extent(picture, frame, rgb(0).channels()), frame.Min.Add(frame.Max).Div(2)
		if !near(got.Dx(), 400*metre) || !near(got.Dy(), 600*metre) || !near(got.Min.X, float64(middle.X)) || !near(got.Max.Y, float64(middle.Y)) {
			t.Errorf("turned %g°, the patch is at %v, want %.0f by %.0f pixels up and right from %v", degrees, got, 400*metre, 600*metre, middle)
		}
	}
}

func TestThinningKeepsPicksOnEveryTenthLine(t *testing.T) {
	var l layout
	p := newPlan(&l, volume.Numbered(volume.Shape{200, 200, 1}), "", 400)
	tally := emptyTally(stages.Sweep{Maxima: l.maxima})
	for i := 0; i < 200; i += 10 {
		for j := range 200 {
			p.set(tally, i, j, float32(i))
		}
	}
	for n := range p.cells.count {
		if got := p.cells.get(tally.Maxima, n); got != float64(n/20*10) {
			t.Fatalf("cell %d holds %g", n, got)
		}
	}
}

func TestHorizonsLieAtTheirTimes(t *testing.T) {
	g := volume.Numbered(volume.Shape{10, 20, 50})
	s := built(t, "qc", args{"horizons": []any{"a", "b"}, "inline": 3, "crossline": 7}, g, g.AsMap("ms"), g.AsMap("ms"))
	picture := drawn(t, s, cube(stagetest.Noise(g.Shape(), 1)), cellsOf(func(i, _ int) float64 { return float64(20 + 10*i) }),
		cellsOf(func(_, j int) float64 { return 150 + 0*math.Sqrt(float64(9-j)) })) // which ends at the tenth crossline
	frames := columns(panelsArea(), 1, 1, 1.5)
	row := func(ms float64) float64 { return panelsTop + (ms+2)/200*(panelsBottom-panelsTop) }
	first, second := trackColours()[0].channels(), trackColours()[1].channels()
	if got := extent(picture, frames[0], first); !near(got.Min.Y, row(40)) || !near(got.Max.Y, row(40)) {
		t.Errorf("on the inline the first is at %v, want row %.0f", got, row(40))
	}
	if got := extent(picture, frames[1], first); !near(got.Min.Y, row(20)) || !near(got.Max.Y, row(110)) {
		t.Errorf("on the crossline the first is at %v, want rows %.0f to %.0f", got, row(20), row(110))
	}
	if got := extent(picture, frames[0], second); !near(got.Min.Y, row(150)) || !near(got.Max.X, left+9.5/20*float64(frames[0].Dx())) {
		t.Errorf("the second is at %v, want row %.0f up to the middle", got, row(150))
	}
}

func TestAComparisonShowsBothAndTheirDifferenceOnOneScale(t *testing.T) {
	g := volume.Numbered(volume.Shape{4, 5, 6})
	constant := func(x float64) input { return cube(stagetest.New(g.Shape(), func(_, _, _ int) float64 { return x })) }
	picture := drawn(t, built(t, "qc", args{"compare": "a", "colours": diverging, "limits": []any{-1, 1}}, g, g), constant(1), constant(2))
	for n, frame := range columns(panelsArea(), 1, 1, 1) {
		if got, want := picture.At(frame.Min.X+20, rowsTop+20), anchors(diverging)[[]int{6, 6, 0}[n]].channels(); got != want {
			t.Errorf("column %d is %v, want %v", n, got, want)
		}
	}
}

func TestEachColourOfABlendHasItsOwnScale(t *testing.T) {
	g := volume.Numbered(volume.Shape{30, 30, 1}).AsMap("")
	s := built(t, "rgb", args{"red": "a", "green": "b", "blue": "c"}, g, g, g, g)
	picture := drawn(t, s, nil,
		cellsOf(func(i, j int) float64 { return 1000 + 1e9*float64(i/29*(j/29)) }), // a spike is past the percentile
		cellsOf(func(_, j int) float64 { return 0.001 + 0.004*float64(j/15) }),
		cellsOf(func(i, _ int) float64 { return -1 + 0*math.Sqrt(float64(i-10)) }))
	middle := (left + panelsArea().Max.X) / 2
	for at, want := range map[image.Point]color.RGBA{
		{middle - 100, 300}: {0xff, 0x33, 0, 0xff}, {middle + 100, 300}: {0xff, 0xff, 0, 0xff}, {middle, 800}: absent.channels(),
	} {
		if got := picture.At(at.X, at.Y); got != want {
			t.Errorf("at %v: got %v, want %v", at, got, want)
		}
	}
}

// fans has gathers off the middle inline only. Their traces are 100 m apart, less the
// third, and each sample says where it lies.
func fans(g volume.Geometry) input {
	return func(i, j int) []float32 {
		if i == g.Inline.Count/2 {
			return nil
		}
		words := make([]float32, g.Shape()[2])
		gather := g.Gather(words)
		gather.SetFold(g.Gathers.Fold - j%2)
		for n := range gather.Fold() {
			offset := float32(100 * (n + min(n/2, 1)))
			gather.Label(n, -1, offset)
			for k := range gather.Trace(n) {
				gather.Trace(n)[k] = float32(10*i+j) + 100*offset
			}
		}
		return words
	}
}

func TestTheNearestGathersAreDrawnAgainstOffset(t *testing.T) {
	g := asGathers(volume.Numbered(volume.Shape{5, 8, 10}), 8)
	collectors, one := collect(g, cut{at: [3]int{2, 2, 0}, given: [3]bool{true, true}}, fullDetail(), stages.Input)
	tally, _ := sweep(&stages.Stage{Inputs: []volume.Geometry{g}, Sweeps: []stages.Sweep{one}}, fans(g))
	panels := picture{collector: collectors[0]}.panels(tally, colourScale{}, nil)
	for n, j := range []int{1, 2, 5, 7} {
		p := panels[n]
		if p.x.interval != (interval{-50, 850}) || p.x.label != "Offset (m)" || p.value(310, 8) != float64(30010+j) {
			t.Errorf("%s: at 310 m on %+v it has %g, want %d", p.heading, p.x, p.value(310, 8), 30010+j)
		}
		if !math.IsNaN(p.value(200, 8)) || math.IsNaN(p.value(800, 8)) != (j%2 == 1) {
			t.Errorf("%s has %g at 200 m and %g at 800 m", p.heading, p.value(200, 8), p.value(800, 8))
		}
	}
	if fold, _ := collectors[0].fold.panel(tally, colourScale{}.blend); fold.value(1, 1) != 8 || fold.value(2, 1) != 7 || !math.IsNaN(fold.value(1, 3)) {
		t.Errorf("the fold map has %g, %g and %g, want 8, 7 and none", fold.value(1, 1), fold.value(2, 1), fold.value(1, 3))
	}
}

func TestAPickLiesAtItsVelocities(t *testing.T) {
	g := asGathers(volume.Numbered(volume.Shape{2, 1, 10}), 8)
	speeds := stagetest.New(g.Stacked().Shape(), func(i, _, k int) float64 { return float64(400 + 20*k + 100*i) })
	picture := drawn(t, built(t, "qc", args{"velocity": "v"}, g, g.Stacked()), fans(g), cube(speeds))
	column := func(speed float64) float64 { return left + (speed+50)/900*float64(panelsArea().Dx()) }
	if got := extent(picture, image.Rect(0, panelsTop, pageWidth, pageHeight), trackColours()[0].channels()); !near(got.Min.X, column(400)) || !near(got.Max.X, column(580)) {
		t.Errorf("the pick is at %v, want columns %.0f to %.0f", got, column(400), column(580))
	}
}

func TestMemoryIsAsDeclared(t *testing.T) {
	g := volume.Numbered(volume.Shape{30, 30, 100})
	g.Map = volume.Map{Inline: [2]float64{3, 4}, Crossline: [2]float64{4, -3}}
	noise, level := cube(stagetest.Noise(g.Shape(), 1)), cellsOf(func(i, j int) float64 { return float64(100 + i + j) })
	gathers, flat := asGathers(g, 8), g.AsMap("ms")
	for name, test := range map[string]struct {
		stage  *stages.Stage
		inputs []input
	}{
		"volume":  {built(t, "qc", args{"horizons": "a"}, g, flat), []input{noise, level}},
		"map":     {built(t, "qc", args{}, flat), []input{level}},
		"gathers": {built(t, "qc", args{}, gathers), []input{fans(gathers)}},
		"compare": {built(t, "qc", args{"compare": "a"}, g, g), []input{noise, noise}},
		"blend":   {built(t, "rgb", args{"red": "a", "green": "b", "blue": "c"}, flat, flat, flat, flat), []input{level, level, level, level}},
	} {
		s := test.stage
		tally, facts := sweep(s, test.inputs...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := s.Report.Write(io.Discard, tally, facts); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		used := int64(after.TotalAlloc - before.TotalAlloc)
		if t.Log(name, used, s.Report.Heap); used > s.Report.Heap {
			t.Errorf("%s: drawing allocates %d bytes, but declares %d", name, used, s.Report.Heap)
		}
		for _, one := range s.Sweeps {
			var traces [][]float32
			for _, field := range one.Inputs {
				traces = append(traces, test.inputs[field](14, 15))
			}
			tally := emptyTally(one)
			if n := testing.AllocsPerRun(5, func() { one.AddAll(tally, 14, 15, traces, facts, nil) }); n > 0 {
				t.Errorf("%s: a trace costs %g allocations", name, n)
			}
		}
	}
}

func TestWhatCannotBeDrawnTogetherIsRefused(t *testing.T) {
	g := volume.Numbered(volume.Shape{3, 4, 5})
	flat, gathers := g.AsMap("ms"), asGathers(g, 2)
	for want, test := range map[string]struct {
		args   args
		inputs []volume.Geometry
	}{
		"a map is drawn whole":        {args{"inline": 2}, []volume.Geometry{flat}},
		"gathers have no time slice":  {args{"time": 4}, []volume.Geometry{gathers}},
		"on the sections of a volume": {args{"horizons": "a"}, []volume.Geometry{flat, flat}},
		"a is in m":                   {args{"horizons": "a"}, []volume.Geometry{g, g.AsMap("m")}},
		"is not such gathers":         {args{"velocity": "a"}, []volume.Geometry{g, g}},
		"not of the input's kind":     {args{"compare": "a"}, []volume.Geometry{g, flat}},
		"both be maps":                {args{"red": "a", "green": "b", "blue": "c"}, []volume.Geometry{g, g, flat, g}},
	} {
		operator := "qc"
		if test.args["red"] != nil {
			operator = "rgb"
		}
		if _, err := tryBuild(operator, test.args, test.inputs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got error %v, want %q", test.args, err, want)
		}
	}
}
