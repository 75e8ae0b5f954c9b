package builtin_test

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// A window is an operator that has `absent`, with arguments.
type window struct {
	op   stages.Operator
	args map[string]any
}

// eachWindow calls f with each such operator, for each of its choices. That no other
// operator sees an outline is tested in package pipeline.
func eachWindow(t *testing.T, f func(t *testing.T, w window)) {
	lateral := map[string][]map[string]any{
		"derivative":      {{"axis": 0}, {"axis": 1}},
		"rms":             {{"size": []any{3, 5, 3}}},
		"median":          {{"size": []any{5, 3, 3}}},
		"semblance":       {{"steer": true, "interpolation": "sinc"}},
		"eigen_coherence": {{"steer": true}},
	}
	for _, op := range builtin.Registry().Operators {
		if !slices.ContainsFunc(op.Params, func(p stages.Param) bool { return reflect.DeepEqual(p, stages.AbsentParam()) }) {
			continue
		}
		variants := append(lateral[op.Name], map[string]any{})
		for _, p := range op.Params {
			for _, choice := range p.Choices {
				// A bearing needs coordinates, and is an azimuth but for a turn.
				if (p.Name == "output" || p.Name == "method") && choice != p.Default && choice != "bearing" {
					variants = append(variants, map[string]any{p.Name: choice})
				}
			}
		}
		for _, args := range variants {
			t.Run(fmt.Sprint(op.Name, args), func(t *testing.T) { f(t, window{op, args}) })
		}
	}
}

func (w window) build(t *testing.T, x stagetest.Cube) *stages.Stage {
	s, err := stagetest.Build(w.op, w.args, x)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// of returns the result for x, computed in tiles of some rows.
func (w window) of(t *testing.T, x stagetest.Cube, rows int) stagetest.Cube {
	y, err := stagetest.Run(w.build(t, x), rows, x.Shape[2], x)
	if err != nil {
		t.Fatal(err)
	}
	return y
}

// scattered lacks a corner, a line, and single traces. It leaves one trace all alone.
func scattered(i, j int) bool {
	return i+j < 4 && i+j > 0 || i == 5 || (3*i+j)%7 == 6
}

func TestFlatLayersShowNoOutline(t *testing.T) {
	x := stagetest.New(volume.Shape{8, 9, 16}, func(_, _, k int) float64 { return math.Sin(0.7*float64(k)) + 0.05*float64(k) })
	eachWindow(t, func(t *testing.T, w window) {
		got, want := w.of(t, x.Without(scattered), 4), w.of(t, x, 9).Without(scattered)
		for n := range want.Data {
			if !(math.Abs(float64(got.Data[n]-want.Data[n])) <= 1e-5*max(1, math.Abs(float64(want.Data[n])))) {
				t.Fatalf("sample %d is %g, and %g with no trace absent", n, got.Data[n], want.Data[n])
			}
		}
	})
}

func TestDippingLayersAtAnOutlineAndAtAFace(t *testing.T) {
	// Layers sink by a sample an inline and rise by one a crossline. So the middle
	// trace, whose window is whole, is the truth for all the others.
	const side, period, margin = 17, 16, 10
	x := stagetest.New(volume.Shape{side, side, period + 2*margin}, func(i, j, k int) float64 {
		return math.Sin(2*math.Pi*float64((k-i+j+2*period)%period)/period + 0.1)
	})
	// Reflection counts the outermost trace twice, which centres three traces a third of
	// one inwards. Scaled weights centre them half of one inwards, so plain averages
	// may err 1.5 times as much, and the second moments of a texture by the square.
	worse := map[string]float64{"gaussian": 1.5, "mean": 1.5, "gradient_magnitude": 1.5, "glcm": 1.5 * 1.5}
	island := func(i, j int) bool { return math.Hypot(float64(i-8), float64(j-8)) > 7.5 || i == 7 && j/2 == 4 }
	eachWindow(t, func(t *testing.T, w window) {
		box := w.of(t, x, side)
		worst := func(y stagetest.Cube) (off float64) {
			for n := range side * side * period {
				if i, j, k := n/period/side, n/period%side, n%period; y.Has(i, j) {
					off = max(off, math.Abs(y.At(i, j, margin+k)-box.At(side/2, side/2, margin+(k-i+j+2*period)%period)))
				}
			}
			return off
		}
		face, outline := worst(box), worst(w.of(t, x.Without(island), side))
		if !(outline <= max(1, worse[w.op.Name])*face*(1+1e-5)) {
			t.Errorf("errs by %g at the outline, and by %g at a face", outline, face)
		}
	})
}

func TestOnlyWindowsThatLackATraceChange(t *testing.T) {
	eachWindow(t, func(t *testing.T, w window) {
		s := w.build(t, stagetest.Cube{Shape: volume.Shape{3, 24, 12}})
		reach := s.Footprint().Halo[1]
		width := max(24, reach+6)
		x := stagetest.Noise(volume.Shape{3, width, 12}, 1).Without(func(i, j int) bool { return j == 1 || i == 1 && j == 3 })
		zeros := x
		zeros.Absent = nil
		if len(s.Sweeps) > 0 {
			w.args["limits"] = []any{-2, 2} // which would otherwise depend on every trace
		}
		skipped, want := w.of(t, x, 5), w.of(t, zeros, width).Without(x.Absent)
		if !slices.Equal(skipped.Data, w.of(t, x, width).Data) {
			t.Error("tiles change the result")
		}
		for j := 4 + reach; j < width; j++ {
			if !slices.Equal(skipped.Trace(1, j), want.Trace(1, j)) {
				t.Errorf("crossline %d changes, though its window lacks nothing", j)
			}
		}
		blind := window{w.op, maps.Clone(w.args)}
		if blind.args["absent"] = "zero"; !slices.Equal(blind.of(t, x, 5).Data, want.Data) {
			t.Error("`absent: zero` does not read zeros")
		}
	})
}

func TestAMapIsSmoothedOverTheValuesThatItHas(t *testing.T) {
	x := stagetest.Noise(volume.Shape{8, 9, 1}, 2).Without(scattered)
	bell := stagetest.Bell(1, 4, false)
	average := func(taps []float64) func(i, j int) float64 {
		has := stagetest.New(x.Shape, func(_, _, _ int) float64 { return 1 }).Without(scattered)
		weights := [3][]float64{taps, taps, {1}}
		return func(i, j int) float64 { return x.Correlate(i, j, 0, weights) / has.Correlate(i, j, 0, weights) }
	}
	median := func(i, j int) float64 {
		values := []float64{}
		for n := range 9 {
			if a, b := i+n/3-1, j+n%3-1; x.Has(a, b) {
				values = append(values, x.At(a, b, 0))
			}
		}
		if slices.Sort(values); len(values) == 0 {
			return 0
		}
		return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
	}
	for name, want := range map[string]func(i, j int) float64{"gaussian": average(bell), "mean": average([]float64{1, 1, 1}), "median": median} {
		s, err := builtin.Registry().Build(stages.Spec{Operator: name}, volume.Numbered(x.Shape).AsMap(volume.Milliseconds))
		if err != nil {
			t.Fatal(err)
		}
		got, err := stagetest.Run(s, 4, 1, x)
		if err != nil {
			t.Fatal(err)
		}
		stagetest.Near(t, got, stagetest.New(x.Shape, func(i, j, _ int) float64 { return want(i, j) }).Without(scattered), 1e-5)
	}
}
