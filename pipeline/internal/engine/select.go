package engine

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// selectionStep returns the step of a stage that is a selection.
func selectionStep(s *stages.Stage) stages.Step {
	if s.Geometry.Kind == volume.GatherKind {
		return selectGathers(*s.Select, s.Inputs[0], s.Geometry)
	}
	return selectStep(s.Select.Step)
}

// selectStep returns a step that copies every step-th row and column.
func selectStep(step [3]int) stages.Step {
	return stages.Step{Outputs: 1, Run: func(c *stages.Call) error {
		for j := range c.Out[0].Rows {
			pick(c.Out[0].Row(j), c.In[0][0].Row(j*step[1]), step[2])
		}
		return nil
	}}
}

// selectGathers returns a step that copies every step-th gather, and cuts its traces.
func selectGathers(s volume.Selection, from, to volume.Geometry) stages.Step {
	return stages.Step{Outputs: 1, Trace: true, Run: func(c *stages.Call) error {
		for j, live := range c.Live {
			in, out := from.Gather(c.In[0][0].Row(j*s.Step[1])), to.Gather(c.Out[0].Row(j))
			if out.SetFold(0); live {
				out.CopyLabels(in)
			}
			for n := range out.Fold() {
				pick(out.Trace(n), in.Trace(n)[s.Origin[2]:], s.Step[2])
			}
		}
		return nil
	}}
}

func pick(dst, src []float32, step int) {
	if step == 1 {
		copy(dst, src)
		return
	}
	for k := range dst {
		dst[k] = src[k*step]
	}
}
