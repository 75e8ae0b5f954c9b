package noise

import (
	"slices"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

func footprint() stages.Operator {
	return stages.Operator{
		Name:    "footprint",
		Called:  []string{"destripe", "defootprint", "footprint_removal"},
		Family:  family,
		Summary: "Remove acquisition stripes of known periods",
		Doc: "`C` is the mean of the traces a whole number of periods away, under a triangle of half-width `cycles` periods, and " +
			"`M` the mean under a triangle of half-width one period. Both leave zeros out. First `u = x - C(x) + M(C(x))`, " +
			"which notches every harmonic. Then, with `g` the mean of `C(|u|)` in `window`, the result is `u·M(g)/g`, with " +
			"that gain kept from 1/4 to 4. Zeros stay. See [processing](processing.md#noise).",
		Needs: "2·`cycles` periods on each side, and half the window",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{
				Name: "period", Doc: "the inlines and the crosslines from one stripe to the next, counted in traces; 0 for none",
				Kind: stages.Integer, Count: 2, Required: true, Range: stages.Between(0, 256),
			},
			{Name: "cycles", Doc: "the periods on each side over which stripes are alike", Kind: stages.Integer, Default: 4, Range: stages.Between(2, 32)},
			{Name: "window", Doc: "the samples over which a stripe's gain is measured", Kind: stages.Window, Default: 51, Range: stages.Between(1, 4001)},
		},
		Check: func(a *stages.Args) error {
			if slices.Max(a.Ints("period")) < 2 {
				return a.Errorf("period", "stripes must be at least 2 traces apart on one axis, as in [6, 0]")
			}
			return nil
		},
		Build: buildFootprint,
	}
}

func buildFootprint(s *stages.Stage, a *stages.Args) error {
	periods, cycles, axes := a.Ints("period"), a.Int("cycles"), survey.Axes(s.Geometry)
	var stripes kernels.Stripes
	for n, axis := range axes[:2] {
		stripes.Lines[n], stripes.Period[n], stripes.Cycles[n] = axis.Count, periods[n], cycles
		if periods[n] < 2 { // so the mean is as wide as on the other axis, and takes every trace
			stripes.Period[n], stripes.Cycles[n] = 1, cycles*periods[1-n]
		} else if axis.Count < 2*periods[n] {
			return a.Errorf("period", "stripes every %d %ss need at least %d of those to repeat, but the input has %d; give 0 for an axis with none",
				periods[n], axis.Name, 2*periods[n], axis.Count)
		}
	}
	pattern := s.Add(stages.FilterStep("", stripes.Pattern()), stages.Input)[0]
	notched := s.Add(stages.FilterStep("", stripes.Subtract()), pattern, stages.Input)[0]
	strength := s.Add(stages.FilterStep("", stripes.Strength(a.Int("window"))), notched)[0]
	s.Add(stages.FilterStep("", stripes.Level()), strength, notched)
	return nil
}
