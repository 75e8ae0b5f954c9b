package pipeline_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

func TestExpressionsOverMapsAndGaps(t *testing.T) {
	const inlines, crosslines, samples = 9, 14, 20
	ragged := raggedSurvey(t, volume.Shape{inlines, crosslines, samples})
	path := workflow(t, "read: "+ragged, "as: seis, expr: 0 * x + inline + 2 * crossline", "as: top, odd_start: {}",
		"expr: 'coalesce(top + 1, -1) + 100 * present(top)'", "write: patched.npy",
		"expr: 'where(present(top), top, 0)'", "gaussian: 0.1", "write: gaps.npy",
		"expr: 'top + (time > 8) * seis'", "write: spread.npy",
		"expr: 'coalesce(seis, 7)'", "write: filled.sgy")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Chunking: "4x5x6"}))
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, "read: filled.sgy", "write: filled.npy"), pipeline.Options{}))
	patched, gaps, spread, filled := floats(t, "patched.npy"), floats(t, "gaps.npy"), floats(t, "spread.npy"), floats(t, "filled.npy")
	for trace := range inlines * crosslines {
		i, j := trace/crosslines, trace%crosslines
		v, want := float32(i+1+2*(j+1)), []float32{-1, float32(math.NaN()), 0, 0, 7}
		if i+j > 3 && trace%11 != 5 {
			if want[4] = v; i%2 == 0 {
				want = []float32{v + 101, v, v, 2 * v, v}
			}
		}
		got := []float32{patched[trace], gaps[trace], spread[trace*samples+2], spread[trace*samples+3], filled[trace*samples]}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("trace (%d, %d) has %v, want %v", i, j, got, want)
		}
	}
}

func TestEastingYieldsToAResultOfThatName(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, "as: seis, "+synthetic(3, 4, 1), "expr: easting + northing / 1e4", "write: ground.npy",
		"as: easting, expr: 0 * seis + 5", "expr: easting + 1", "write: own.npy")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{}))
	w := must[*workflows.Workflow](t)(workflows.Load(path, builtin.Registry(), nil))
	g := must[*workflows.Graph](t)(w.Open(t.Context(), volume.ReadOptions{}))
	defer g.Close()
	x, y := g.Nodes[0].Stage.Geometry.Map.At(2, 3)
	if ground, own := floats(t, "ground.npy")[11], floats(t, "own.npy")[11]; ground != float32(x+y/1e4) || own != 6 {
		t.Errorf("got %v and %v, want %v and 6", ground, own, x+y/1e4)
	}
}

func TestALoopCombinesItsRounds(t *testing.T) {
	t.Chdir(t.TempDir())
	// Each round peaks at the inline of its own number, and crossline 2 is a tie.
	loop := "from: seis, for: {n: [1Hz, 3Hz, 2Hz, 9Hz]}, when: n < 5Hz, stages: [expr: '(0 * x + 7 - abs(inline - n)) * (crossline == 1)'], combine: "
	want := map[string]string{
		"sum": "[18 0 19 0 18 0]", "mean": "[6 0 6.3333335 0 6 0]", "max": "[7 0 7 0 7 0]", "min": "[5 0 6 0 5 0]",
		"value_at_max": "[1 1 2 1 3 1]", "value_at_min": "[3 1 1 1 1 1]",
	}
	list := []string{"as: seis, " + synthetic(3, 2, 1)}
	for by := range want {
		list = append(list, loop+by+", as: by_"+by, "from: by_"+by+", write: "+by+".npy")
	}
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, list...), pipeline.Options{}))
	for by, want := range want {
		if got := fmt.Sprint(floats(t, by+".npy")); got != want {
			t.Errorf("%s gives %s, want %s", by, got, want)
		}
	}
	for want, loop := range map[string]string{
		`did you mean "mean"`:      "for: {n: [1]}, combine: maen",
		`"dip" is not one`:         "for: {n: [dip]}, combine: value_at_max",
		"a loop with one variable": "for: {n: [1], m: [2]}, combine: value_at_max",
		"nothing to combine":       "for: {n: [1]}, when: n > 1, combine: sum",
	} {
		path := workflow(t, synthetic(3, 2, 1), loop+", stages: [scale: 2]", "write: a.npy")
		if _, err := pipe.Plan(t.Context(), path, pipeline.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", loop, err, want)
		}
	}
}

func TestAnExpressionUsesStatisticsOfWholeResults(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{6, 7, 5})
	path := workflow(t, "as: holed, read: "+ragged, "write: holed.npy", "as: full, "+synthetic(6, 7, 5), "write: full.npy",
		"expr: 'x / rms(x) + 2 * mean(holed) + 3 * std(holed) + 5 * min(holed) + 7 * max(x)'", "write: out.npy")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Chunking: "2x3x5"}))
	var holed, full []float64
	for n, v := range floats(t, "holed.npy") {
		if trace := n / 5; trace/7+trace%7 > 3 && trace%11 != 5 {
			holed = append(holed, float64(v))
		}
		full = append(full, float64(floats(t, "full.npy")[n]))
	}
	mean, std := stat.PopMeanStdDev(holed, nil)
	fullMean, fullStd := stat.PopMeanStdDev(full, nil)
	for n, got := range floats(t, "out.npy") {
		want := full[n]/math.Hypot(fullMean, fullStd) + 2*mean + 3*std + 5*slices.Min(holed) + 7*slices.Max(full)
		if math.Abs(float64(got)-want) > 1e-6*max(math.Abs(want), 1) {
			t.Fatalf("sample %d is %v, want %v", n, got, want)
		}
	}
	if _, err := pipe.Plan(t.Context(), workflow(t, synthetic(1, 1, 1), "expr: mean(x * x)", "write: a.npy"), pipeline.Options{}); err == nil ||
		!strings.Contains(err.Error(), "compute x * x in a stage of its own") {
		t.Errorf("got %v", err)
	}
}
