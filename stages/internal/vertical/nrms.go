package vertical

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func nrms() stages.Operator {
	return stages.Operator{
		Name:    "nrms",
		Family:  family,
		Summary: "Repeatability of two surveys, in percent",
		Doc: "`200·rms(in - to)/(rms in + rms to)` in a window along the trace: 0 where they are the same or both silent, " +
			"about 141 for unrelated noise, and 200 for opposite signs.",
		Needs: "half the window",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "to", Doc: "the other survey", Kind: stages.Result, Fit: stages.OneGrid, Required: true},
			{Name: "window", Doc: "the samples that are compared", Kind: stages.Window, Default: 25},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			s.Add(stages.FilterStep("", kernels.NewNRMS(a.Int("window"))), s.Read()...)
			return nil
		},
	}
}
