package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func frequency() stages.Operator {
	return stages.Operator{
		Name:    "frequency",
		Family:  family,
		Summary: "Instantaneous frequency",
		Doc: "The rate of change of phase in Hz: `f[k] = (s[k-1] + s[k])/(4π dt)`, where `s[k]` is the angle from " +
			"`z[k]` to `z[k+1]` on the complex trace and the end steps are repeated. It spikes, and may be negative, " +
			"where the envelope is small; `avg_frequency` does not.",
		Needs: needs,
		Grid:  stages.SameGrid,
		Build: func(s *stages.Stage, a *stages.Args) error {
			_, err := addFrequency(s, a, addHilbert(s))
			return err
		},
	}
}

func addFrequency(s *stages.Stage, a *stages.Args, quadrature stages.Field) (stages.Field, error) {
	dt, _, err := a.Time()
	if err != nil {
		return 0, err
	}
	return s.Add(stages.FilterStep("frequency", kernels.NewFrequency(dt)), stages.Input, quadrature)[0], nil
}
