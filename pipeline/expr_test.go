package pipeline_test

import (
	"fmt"
	"math"
	"testing"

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
