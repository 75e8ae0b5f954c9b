package pipeline_test

import (
	"bytes"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
)

func TestPicturesOfSeveralResultsAreTheSameUnderAnyPlan(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{9, 14, 20})
	enterArgumentFolder(t)
	path := workflow(t, "as: survey, read: "+ragged,
		"as: top, horizon: "+arguments()["horizon"],
		"as: louder, from: survey, scale: 2", "write: louder.npy",
		"qc: {path: sections.png, horizons: top}",
		// This horizon is computed, so the volumes must wait for it.
		"as: peak, extract: {statistic: time_of_max}",
		"from: survey, qc: {path: compared.png, compare: louder, horizons: [peak, top]}",
		"rgb: {path: blend.png, red: louder, green: louder, blue: louder}",
		"fans: {}", "qc: gathers.png")
	want := map[string][]byte{"sections.png": nil, "compared.png": nil, "blend.png": nil, "gathers.png": nil}
	for _, opts := range []pipeline.Options{{Workers: 1}, {Workers: 3, Chunking: "2x4x3", NoFuse: true}} {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		for name, before := range want {
			if want[name] = contents(t, name); before != nil && !bytes.Equal(before, want[name]) {
				t.Errorf("%s differs under %+v", name, opts)
			}
		}
	}
}
