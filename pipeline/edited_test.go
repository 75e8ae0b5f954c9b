package pipeline_test

import (
	"bytes"
	"testing"

	"github.com/seispipe/pipe/pipeline"
)

func TestEditingAnOperatorsFileRerunsIt(t *testing.T) {
	t.Chdir(t.TempDir())
	for stage, file := range map[string]string{
		"gain_from_file: given.txt":  "given.txt",
		"gain_from_file: {}":         "usual.txt",
		"gain_from_table: table.txt": "table.txt",
	} {
		path := workflow(t, synthetic(3, 4, 20), stage, "write: out.npy")
		run := func() (ran bool, result []byte) {
			r := must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{}))
			return r.ChunksRun > 0, contents(t, "out.npy")
		}
		save(t, file, "1")
		_, before := run()
		if ran, _ := run(); ran {
			t.Errorf("%s runs again with nothing changed", stage)
		}
		save(t, file, "22")
		if ran, after := run(); !ran || bytes.Equal(before, after) {
			t.Errorf("%s keeps its result after %s is edited", stage, file)
		}
	}
}
