package vertical

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func stratal() stages.Operator {
	return stages.Operator{
		Name:    "stratal",
		Family:  family,
		Summary: "Proportional slices between two horizons",
		Doc: "`out[k] = in(top + (base - top)·k/(slices - 1))`, on an axis from 0 in steps of 1. " +
			"A trace is absent where either has no value, or where they cross.",
		Needs: wholeTrace,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			levelParam("top", "the first slice", true),
			levelParam("base", "the last slice", true),
			{Name: "slices", Doc: "how many", Kind: stages.Integer, Default: 21, Range: stages.Between(2, volume.MaxSamples)},
			methodParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			p, axis, slices := interpolator(a), s.Geometry.Samples, a.Int("slices")
			top, base := levelOf(a, "top", nil), levelOf(a, "base", nil)
			s.Geometry.Samples, s.Drops = volume.Samples{Interval: 1, Count: slices, Unit: axis.Unit}, len(s.Inputs) > 1
			s.Add(traceStep(slices, p.Scratch(axis.Count), func(c *stages.Call, j int, out, in []float32) {
				first, last := index(axis, top(c, j)), index(axis, base(c, j))
				p.ReadEvery(out, in, first, (last-first)/float64(slices-1), c.Scratch)
				c.Live[j] = first <= last
			}), s.Read()...)
			return checkOrder(a)
		},
	}
}
