//go:build operators

package pipeline_test

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

// eachOperator calls f, in a fresh folder, with every registered operator that
// takes a volume, and the file that it makes or that follows it.
func eachOperator(t *testing.T, f func(t *testing.T, op stages.Operator, stage, output string)) {
	for _, op := range volumeOperators() {
		t.Run(op.Name, func(t *testing.T) {
			enterArgumentFolder(t)
			args, output := arguments()[op.Name], "out.npy"
			if report := regexp.MustCompile(`report\.\w+`).FindString(args); report != "" {
				output = report
			} else if args == "" {
				args = "{}"
			}
			f(t, op, op.Name+": "+args, output)
		})
	}
}

func TestEveryOperatorGivesTheSameBitsInAnyChunks(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{11, 21, 53})
	eachOperator(t, func(t *testing.T, _ stages.Operator, stage, output string) {
		sameBits(t, workflow(t, "as: survey, read: "+ragged, stage, "write: out.npy"), output,
			pipeline.Options{Workers: 1, Chunking: "1000x1000x1000"},
			pipeline.Options{Workers: 3, Chunking: "6x17x29"},
			pipeline.Options{Workers: 2, Chunking: "cubic", WorkerMemory: 64 * mebibyte})
	})
}

func TestEveryOperatorKeepsToItsPredictedMemory(t *testing.T) {
	eachOperator(t, func(t *testing.T, op stages.Operator, stage, _ string) {
		// One wide chunk takes far more than the tolerance, and more than any probe.
		path := workflow(t, "as: survey, "+synthetic(4, 1800, 500), stage, "write: out.npy")
		r := measured(t, path, "--memory", "1GiB", "--workers", "1", "--chunking", "cubic")
		predicted := r.Plan.PredictedPeak
		off := r.MeasuredPeak - predicted
		if op.Name != "exec" || r.Plan.Stages[0].Model.Class != planner.Unclear { // whose margin is deliberate
			off = max(off, -off)
		}
		if off > max(4*mebibyte, predicted/20) || r.Retries > 0 {
			t.Errorf("%s: measured %d bytes with %d retries, predicted %d by %+v", op.Name, r.MeasuredPeak, r.Retries, predicted, r.Plan.Passes)
		}
	})
}

func TestARefusedAllocationSplitsTheChunkOfEveryOperator(t *testing.T) {
	eachOperator(t, func(t *testing.T, op stages.Operator, stage, output string) {
		path := workflow(t, "as: survey, "+synthetic(4, 1500, 53), stage, "write: out.npy")
		w := must[*workflows.Workflow](t)(workflows.Load(path, builtin.Registry(), nil))
		j := must[*job.Job](t)(job.Open(t.Context(), w, job.Options{Settings: job.Settings{Workers: 1, Chunking: "cubic", Force: true}}))
		defer j.Close()
		plan, err := j.Plan(t.Context())
		if err != nil || op.Name == "exec" { // which has tests of its own
			must[any](t)(nil, err)
			return
		}
		must[*job.Record](t)(j.Run(t.Context(), plan))
		want := contents(t, output)

		// As if the model had promised that a chunk takes half of what it does.
		for n, pass := range plan.Passes {
			plan.Passes[n].WorkerBudget = pass.Memory.Chunk/2 + pass.Memory.Buffers
		}
		r := must[*job.Record](t)(j.Run(t.Context(), plan))
		if r.Retries == 0 || !bytes.Equal(contents(t, output), want) {
			t.Errorf("%d retries, and the same bits: %t", r.Retries, bytes.Equal(contents(t, output), want))
		}
	})
}
