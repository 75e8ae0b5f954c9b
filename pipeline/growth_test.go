package pipeline_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/stages"
)

// numbered returns so many stages, each with its own number counted from first.
func numbered(format string, first, count int) (list []string) {
	for n := range count {
		list = append(list, fmt.Sprintf(format, first+n))
	}
	return list
}

func TestLongWorkflowsStayWithinTheirBudgets(t *testing.T) {
	for name, c := range map[string]struct {
		stages []string
		flags  string
	}{
		"codecs": {numbered("write: {path: %d.zarr, compression: zstd}", 0, 40), "--memory 52MiB --workers 1"},
		"passes": {slices.Repeat([]string{"scale: 1.001"}, 400), "--memory 56MiB --no-fuse"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			r := measured(t, workflow(t, slices.Concat([]string{synthetic(16, 32, 500)}, c.stages, []string{"write: a.npy"})...), strings.Fields(c.flags)...)
			if r.MeasuredPeak > r.Plan.PredictedPeak+4*mebibyte {
				t.Errorf("measured %d bytes in %d passes, predicted %d", r.MeasuredPeak, len(r.Plan.Passes), r.Plan.PredictedPeak)
			}
		})
	}
}

func TestTheFactsOfManyStagesCountAgainstTheBudget(t *testing.T) {
	t.Chdir(t.TempDir())
	const count, bins = 16, 65400
	list := []string{"as: survey, " + synthetic(8, 8, 100)}
	for n := range count {
		list = append(list, fmt.Sprintf("from: survey, equalize: {bins: %d}", bins), fmt.Sprintf("write: %d.npy", n))
	}
	r := measured(t, workflow(t, list...), "--memory", "256MiB")
	if last := r.Plan.Passes[len(r.Plan.Passes)-1]; len(last.Stages) != count || last.Memory.Shared < count*bins*8 {
		t.Errorf("the last pass has %d stages, and shares %d bytes", len(last.Stages), last.Memory.Shared)
	}
	t.Setenv("PIPE_CACHE", t.TempDir())
	measured(t, "flow.yaml", "--memory", "48MiB")
}

// glutton is an operator that takes much memory on an inline that no probe reaches.
func glutton() stages.Operator {
	return stages.Operator{Name: "glut", Summary: "Fill 96 MiB on inline 9,999", Build: func(s *stages.Stage, _ *stages.Args) error {
		s.Add(stages.Step{Run: func(c *stages.Call) error {
			if c.At[0] == 9999 {
				runtime.KeepAlive(slices.Repeat([]byte{1}, 96*mebibyte))
			}
			clear(c.Out[0].Row(0))
			return nil
		}}, stages.Input)
		return nil
	}}
}

func TestAPeakOverTheBudgetIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, synthetic(10000, 1, 8), "glut: {}", "write: a.npy")
	for budget, over := range map[string]bool{"64MiB": true, "256MiB": false} {
		var log strings.Builder
		cmd := command("run", path, "--json", "--force", "--memory", budget)
		cmd.Stderr = &log
		var r job.Record
		must[any](t)(nil, json.Unmarshal(must[[]byte](t)(cmd.Output()), &r))
		if r.OverBudget != max(r.MeasuredPeak-r.Plan.Budget, 0) || (r.OverBudget > 0) != over || strings.Contains(log.String(), "over the budget") != over {
			t.Errorf("%s: a peak of %d is %d over, and the log says: %s", budget, r.MeasuredPeak, r.OverBudget, &log)
		}
	}
}
