package pipeline_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/seispipe/pipe/stages"
)

// hoarder is an operator whose memory is all on the Go heap, undeclared.
func hoarder() stages.Operator {
	return stages.Operator{Name: "hoard", Summary: "Keep a copy of sixteen planes", Build: func(s *stages.Stage, _ *stages.Args) error {
		var hoards sync.Map
		s.Add(stages.Step{Run: func(c *stages.Call) error {
			if _, ok := hoards.Load(c); !ok {
				hoards.Store(c, slices.Repeat([]float32{1}, 16*len(c.Out[0].Data)))
			}
			for j := range c.Out[0].Rows {
				copy(c.Out[0].Row(j), c.In[0][0].Row(j))
			}
			return nil
		}}, stages.Input)
		return nil
	}}
}

func TestTooSmallABudgetNamesOneThatWorks(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PIPE_CACHE", t.TempDir())
	path := workflow(t, synthetic(30, 60, 900), "gaussian: 8", "envelope: {}", "write: out/a.sgy")
	out, err := command("run", path, "--memory", "8MiB").CombinedOutput()
	var exit interface{ ExitCode() int }
	_, named, _ := bytes.Cut(bytes.TrimSpace(out), []byte("--memory "))
	if _, made := os.Stat("out"); !errors.As(err, &exit) || exit.ExitCode() != 3 || made == nil {
		t.Fatalf("got %v, or an output folder: %s", err, out)
	}
	measured(t, path, "--memory", string(named))
}

func TestMemoryThatAnOperatorDoesNotDeclareIsMeasured(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, synthetic(4, 4000, 500), "hoard: {}", "write: a.npy")
	r := measured(t, path, "--memory", "1GiB", "--workers", "1", "--chunking", "4x4000x500")
	if hoard := int64(16 * 4000 * 500 * 4); r.Plan.PredictedPeak < hoard || r.MeasuredPeak > r.Plan.PredictedPeak*21/20 {
		t.Errorf("predicted %d bytes and measured %d, with a hoard of %d", r.Plan.PredictedPeak, r.MeasuredPeak, hoard)
	}
}

func TestTheChainStaysWithinATightBudget(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PIPE_CACHE", t.TempDir())
	measured(t, workflow(t, synthetic(100, 200, 462), "write: {path: in.sgy, sample_format: 1}"), "--memory", "64MiB")
	path := workflow(t, "read: in.sgy", "gaussian: 1", "envelope: {}", "gst3d: dip", "write: dip.sgy")
	for _, chunking := range []string{"auto", "cubic"} {
		if r := measured(t, path, "--memory", "64MiB", "--workers", "2", "--chunking", chunking); r.Plan.Workers != 2 || r.Retries > 0 {
			t.Errorf("%s: %d workers, %d retries", chunking, r.Plan.Workers, r.Retries)
		}
	}
}

func TestAwkwardJobsStayWithinTheirBudgets(t *testing.T) {
	for name, c := range map[string]struct {
		stages []string
		flags  string
	}{
		"a wide window on a 2D line": {[]string{synthetic(1, 40, 48), "gaussian: 30"}, "--memory 64MiB"},
		"a long step":                {[]string{synthetic(100, 100, 200), "decimate: 50"}, "--memory 256MiB"},
		"long traces":                {[]string{synthetic(2, 2, 300007), "envelope: {}"}, "--memory 128MiB"},
		"many workers":               {[]string{synthetic(20, 200, 300), "scale: 2"}, "--memory 96MiB --workers 512 --safety 1 --chunking 1x1x300"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			r := measured(t, workflow(t, append(c.stages, "write: a.arrow")...), strings.Fields(c.flags)...)
			if r.MeasuredPeak > r.Plan.PredictedPeak+4*mebibyte {
				t.Errorf("measured %d bytes, predicted %d", r.MeasuredPeak, r.Plan.PredictedPeak)
			}
		})
	}
}
