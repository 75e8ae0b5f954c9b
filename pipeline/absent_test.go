//go:build operators

package pipeline_test

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
)

// seesOutline lists the operators that may, and why.
func seesOutline() map[string]string {
	return map[string]string{
		"exec":      "the program decides what a trace of zeros means",
		"fk_filter": "it fills gaps in its own way",
		"fx_decon":  "it fills gaps in its own way",
		"migrate":   "it fills gaps in its own way",
	}
}

// An operator that fails this should declare stages.AbsentParam and use Call.Present.
// Package builtin then tries it on dipping layers too.
func TestNoOperatorSeesAnOutlineOnFlatLayers(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{11, 21, 53})
	full := filepath.Join(filepath.Dir(ragged), "full.sgy")
	run := func(t *testing.T, lines ...string) {
		must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, lines...), pipeline.Options{Force: true, Workers: 1}))
	}
	for _, survey := range []string{ragged, full} {
		run(t, "read: "+survey, "expr: 'sin(time/7) + time/200 + 0*x'", "write: "+survey+".flat.sgy")
	}
	flat := func(t *testing.T, survey string, stage ...string) []float32 {
		run(t, slices.Concat([]string{"as: survey, read: " + survey + ".flat.sgy"}, stage, []string{"write: out.npy"})...)
		data := contents(t, "out.npy")
		data = data[10+binary.LittleEndian.Uint16(data[8:]):]
		samples := make([]float32, len(data)/4)
		must[int](t)(binary.Decode(data, binary.LittleEndian, samples))
		return samples
	}
	input := flat(t, ragged)
	eachOperator(t, func(t *testing.T, op stages.Operator, stage, _ string) {
		if seesOutline()[op.Name] != "" {
			return
		}
		got, want := flat(t, ragged, stage), flat(t, full, stage)
		if len(got) != len(want) {
			t.Fatalf("%d samples, and %d with no trace absent", len(got), len(want))
		}
		for n, g := range got {
			absent := g == 0 || math.IsNaN(float64(g)) // all that can be told on another grid
			if op.Grid == stages.SameGrid && len(got) == len(input) {
				absent = input[n] == 0
			}
			if w := float64(want[n]); !absent && !(math.Abs(float64(g)-w) <= 1e-4*max(1, math.Abs(w))) {
				t.Fatalf("sample %d is %g, and %g with no trace absent", n, g, w)
			}
		}
	})
}
