package pipeline_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

func addGain(s *stages.Stage, gain func() float32) {
	s.Add(stages.Step{Run: func(c *stages.Call) error {
		for j := range c.Out[0].Rows {
			for k, x := range c.In[0][0].Row(j) {
				c.Out[0].Row(j)[k] = gain() * x
			}
		}
		return nil
	}}, stages.Input)
}

// gainFromFile declares nothing about its path. It scales by the length of the
// file, or by 0 if it cannot be read.
func gainFromFile() stages.Operator {
	return stages.Operator{
		Name: "gain_from_file", Summary: "Scale by the length of a file",
		Params: []stages.Param{{Name: "path", Kind: stages.Path, Default: "usual.txt"}},
		Build: func(s *stages.Stage, a *stages.Args) error {
			data, _ := os.ReadFile(a.Text("path"))
			addGain(s, func() float32 { return float32(len(data)) })
			return nil
		},
	}
}

// gainFromTable loads a table that takes eight times the bytes of its file, and
// scales by the table's length.
func gainFromTable() stages.Operator {
	tables := &stages.Loader[[]int64]{Limit: 4 * mebibyte, Parse: func(data []byte) ([]int64, error) {
		return slices.Repeat([]int64{1}, len(data)), nil
	}}
	return stages.Operator{
		Name: "gain_from_table", Summary: "Scale by the length of a table", Grid: stages.SameGrid,
		Params: []stages.Param{{Name: "path", Kind: stages.Path, Access: stages.Reads, Required: true}},
		Load:   func(a *stages.Args) (any, error) { return tables.Load(a, "path") },
		Build: func(s *stages.Stage, a *stages.Args) error {
			loaded, _ := a.Loaded().([][]int64)
			addGain(s, func() float32 { return float32(len(loaded[0])) })
			return nil
		},
	}
}

// writeInFolder wraps write, and so inherits a declaration that is not its own.
func writeInFolder() stages.Operator {
	op := must[stages.Operator](panicker{})(builtin.Registry().Lookup("write"))
	build := op.Build
	op.Name, op.Build = "write_in_folder", func(s *stages.Stage, a *stages.Args) error {
		if err := build(s, a); err != nil {
			return err
		}
		s.Write.Path = filepath.Join("project", s.Write.Path)
		return nil
	}
	return op
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAnUndeclaredPathNeedNotBeAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, stage := range []string{"gain_from_file: {}", "gain_from_file: missing.txt", "gain_from_file: " + t.TempDir()} {
		path := workflow(t, synthetic(3, 4, 20), stage, "write: out.npy")
		for _, upToDate := range []bool{false, true} {
			if r := must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{})); (r.ChunksRun == 0) != upToDate {
				t.Errorf("%s: ran %d chunks", stage, r.ChunksRun)
			}
		}
	}
}

func TestAWrappedWriteMayMoveItsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, synthetic(3, 4, 20), "write_in_folder: a.npy", "write: b.npy")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{}))
	if !bytes.Equal(contents(t, "project/a.npy"), contents(t, "b.npy")) {
		t.Error("the moved file differs")
	}
}

func TestLoadedFilesCountAgainstTheBudget(t *testing.T) {
	t.Chdir(t.TempDir())
	const stage = "gain_from_table: table.txt"
	path := workflow(t, synthetic(30, 60, 200), stage, stage, stage, stage, "write: out.npy")
	predicted := func(fileBytes int) int64 {
		save(t, "table.txt", strings.Repeat("x", fileBytes))
		r := measured(t, path, "--memory", "160MiB", "--workers", "1")
		t.Logf("a file of %d bytes: predicted %d, measured %d, in probes %d", fileBytes, r.Plan.PredictedPeak, r.MeasuredPeak, r.ProbePeak)
		return r.Plan.PredictedPeak
	}
	// The table takes 32 MiB. It would add nothing if it went uncounted, and 128 if each stage had its own.
	if more := predicted(4*mebibyte) - predicted(1); more < 16*mebibyte || more > 64*mebibyte {
		t.Errorf("the table adds %d bytes to the predicted peak", more)
	}
}
