package pipeline_test

import (
	"bytes"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
)

// diffuse is an operator of many steps. Each leaves values in the absent traces, which
// the next reads, and looks at which traces are absent and at the stage's input. With
// skip it also reads the step before the last, so that the stage has no segments.
func diffuse() stages.Operator {
	params := []stages.Param{{Name: "steps", Kind: stages.Integer, Default: 1}, {Name: "skip", Kind: stages.Bool, Default: false}}
	return stages.Operator{Name: "diffuse", Params: params, Build: func(s *stages.Stage, a *stages.Args) error {
		step := stages.Step{Halo: [3]int{1, 1, 1}, Run: func(c *stages.Call) error {
			for j := range c.Out[0].Rows {
				in, out, gain := c.In[0], c.Out[0].Row(j), float32(0.24)
				if !c.Live[j] {
					gain = 0.2
				}
				for k := range out {
					out[k] = gain*(in[0].Row(j + 1)[k]+in[2].Row(j + 1)[k+2]+in[1].Row(j)[k+1]+in[1].Row(j + 2)[k+1]) + c.In[1][1].Row(j + 1)[k+1]/16
				}
			}
			return nil
		}}
		before, last := stages.Input, stages.Input
		for range a.Int("steps") {
			inputs := []stages.Field{last, stages.Input}
			if a.Bool("skip") {
				inputs = append(inputs, before)
			}
			before, last = last, s.Add(step, inputs...)[0]
		}
		return nil
	}}
}

func TestAStageThatIsCutGivesTheSameBits(t *testing.T) {
	survey := "read: " + raggedSurvey(t, volume.Shape{40, 45, 12})
	run := func(stage string, opts pipeline.Options, stages, passes int) []byte {
		opts.Force = true
		plan := must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, survey, "scale: 2", stage, "write: out.npy"), opts)).Plan
		if len(plan.Stages) != stages || len(plan.Passes) != passes {
			t.Errorf("want %d stages in %d passes, not:\n%s", stages, passes, plan)
		}
		return contents(t, "out.npy")
	}
	whole := pipeline.Options{Workers: 1, Chunking: "99x99x99"}
	want := run("diffuse: {steps: 32, skip: true}", whole, 2, 1)
	if !bytes.Equal(run("diffuse: 32", whole, 4, 1), want) {
		t.Error("the segments give other bits when they are fused")
	}
	if !bytes.Equal(run("diffuse: 32", pipeline.Options{NoFuse: true, Workers: 2, Chunking: "17x19x99"}, 4, 4), want) {
		t.Error("the segments give other bits through scratch")
	}
}
