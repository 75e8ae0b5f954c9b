package vertical

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func align() stages.Operator {
	return stages.Operator{
		Name:    "align",
		Family:  family,
		Summary: "Warp onto another survey, or measure the shift",
		Doc: "Finds `s` with `in(t + s) ≈ gain·to(t)`: first the lag of greatest normalised correlation, then two rounds of " +
			"smoothing and least squares, all under a squared cosine over the traces that both have. `warped` is `in(t + s)`, " +
			"unscaled. `shift` is `s` in the unit of the sample axis, positive where the input is later. " +
			"Keep `max` under the dominant period, or it may skip a cycle.",
		Needs: "whole traces, 7 times half of `traces` to each side",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "to", Doc: "the survey to match", Kind: stages.Result, Fit: stages.OneGrid, Required: true},
			{Name: "window", Doc: "the samples that are compared", Kind: stages.Window, Default: 25, Range: stages.AtLeast(3)},
			{Name: "traces", Doc: "the width of the window on each lateral axis; odd", Kind: stages.Integer, Default: 5, Range: stages.Between(1, 99)},
			{Name: "max", Doc: "the greatest shift", Kind: stages.Distance, Default: 5, Range: stages.Above(0)},
			{Name: "output", Doc: "what to give", Kind: stages.Text, Default: "warped", Choices: []string{"warped", "shift"}},
			methodParam(),
		},
		Check: func(a *stages.Args) error {
			if width := a.Int("traces"); width%2 == 0 {
				return a.Errorf("traces", "a window is centred, so it must be odd: use %d or %d, not %d", width-1, width+1, width)
			}
			return nil
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			axis, shifts := s.Geometry.Samples, addShifts(s, a)
			if a.Text("output") == "warped" {
				s.Add(warpStep(interpolator(a), axis.Count, 1), stages.Input, shifts)
				return nil
			}
			s.Add(stages.Step{Run: func(c *stages.Call) error {
				kernels.Affine(c.Out[0], c.In[0][0], 0, axis.Interval, 0)
				return nil
			}}, shifts)
			return nil
		},
	}
}

// addShifts adds the steps that find the shift in samples.
func addShifts(s *stages.Stage, a *stages.Args) stages.Field {
	const rounds = 2
	samples := s.Geometry.Samples.Count
	g, sinc := kernels.NewAligner(samples, a.Int("traces"), a.Int("window"), a.Float("max")), kernels.NewInterpolator(sincLobes, 1)
	add := func(outputs int, run func(c *stages.Call), inputs ...stages.Field) []stages.Field {
		return s.Add(stages.Step{Halo: g.Halo(), Trace: true, Outputs: outputs, Scratch: g.Scratch, Run: func(c *stages.Call) error {
			run(c)
			return nil
		}}, inputs...)
	}
	to, _ := a.Field("to")
	shifts := add(1, func(c *stages.Call) { g.Lags(c.Out[0], c.In[0], c.In[1], c.Present, c.Scratch) }, stages.Input, to)[0]
	for range rounds {
		shifts = add(1, func(c *stages.Call) { g.Mean(c.Out[0], c.In[0], c.Present, c.Scratch) }, shifts)[0]
		warped := s.Add(warpStep(sinc, samples, 1), stages.Input, shifts)[0]
		misfit := add(2, func(c *stages.Call) { g.Compare(c.Out[0], c.Out[1], c.In[0], c.In[1], c.Present, c.Scratch) }, warped, to)
		shifts = add(1, func(c *stages.Call) { g.Refine(c.Out[0], c.In[0], c.In[1], c.In[2], c.Present, c.Scratch) }, shifts, misfit[0], misfit[1])[0]
	}
	return shifts
}
