package filters

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func integrate() stages.Operator {
	return stages.Operator{
		Name:    "integrate",
		Called:  []string{"relative_impedance", "runsum"},
		Family:  family,
		Summary: "Running integral down the trace",
		Doc: "The trapezoid rule, in seconds: `y[0] = 0` and `y[k] = y[k-1] + dt(x[k-1] + x[k])/2`. " +
			"A low cut after it gives relative impedance.",
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Build: func(s *stages.Stage, a *stages.Args) error {
			dt, _, err := a.Time()
			if err != nil {
				return err
			}
			// The starting state cancels the first sample.
			trapezoid := kernels.Cascade{Gain: dt / 2, Sections: []kernels.Section{{B1: 1, A1: -1, Start: [2]float64{-1, 0}}}}
			s.Add(stages.FilterStep("", kernels.NewCausal(trapezoid, s.Geometry.Samples.Count)), stages.Input)
			return nil
		},
	}
}
