package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func avgFrequency() stages.Operator {
	return stages.Operator{
		Name:    "avg_frequency",
		Family:  family,
		Summary: "Instantaneous frequency, averaged by power",
		Doc: "The mean of `frequency` over a window along the trace, in Hz, weighted by the square of `envelope`. " +
			"The weights remove the spikes that `frequency` has between events.",
		Needs: needs,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "window", Doc: "length of the window", Kind: stages.Window, Default: 11},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			quadrature := addHilbert(s)
			f, err := addFrequency(s, a, quadrature)
			if err != nil {
				return err
			}
			s.Add(stages.FilterStep("", kernels.NewPowerWeightedMean(a.Int("window"))), f, addEnvelope(s, quadrature))
			return nil
		},
	}
}
