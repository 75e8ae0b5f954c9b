package pipeline_test

import (
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
)

// A lateral filter works otherwise on a line than on a volume. So no two of these may
// share a model, and a probe must not take a line for part of a volume.
func TestALineIsFilteredAlikeAlongEitherAxisAndHasItsOwnModel(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, stage := range []string{"fx_decon: {}", "fk_filter: [4, 10]"} {
		var results [][]float32
		for _, shape := range []volume.Shape{{1, 300, 3000}, {300, 1, 3000}} {
			path := workflow(t, synthetic(shape[0], shape[1], shape[2]),
				"expr: '0 * x + sin(time / 9 + (inline + crossline) ** 2 / 200)'", stage, "write: out.npy")
			r := measured(t, path, "--memory", "256MiB", "--workers", "1", "--force")
			if off := r.MeasuredPeak - r.Plan.PredictedPeak; max(off, -off) > 4*mebibyte {
				t.Errorf("%s on %v: measured %d bytes, predicted %d", stage, shape, r.MeasuredPeak, r.Plan.PredictedPeak)
			}
			results = append(results, floats(t, "out.npy"))
			must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Force: true, Workers: 2, Chunking: "170x170x3000"}))
			if !slices.Equal(floats(t, "out.npy"), results[len(results)-1]) {
				t.Errorf("%s on %v: chunks change the result", stage, shape)
			}
		}
		if !slices.Equal(results[0], results[1]) {
			t.Errorf("%s gives another result along inlines", stage)
		}
	}
}
