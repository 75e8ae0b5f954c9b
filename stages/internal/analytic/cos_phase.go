package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func cosPhase() stages.Operator {
	return stages.Operator{
		Name:    "cos_phase",
		Family:  family,
		Summary: "Cosine of the instantaneous phase",
		Doc:     "The trace over its envelope, from -1 to 1, and 0 where the envelope is. Weak events show as clearly as strong ones.",
		Needs:   needs,
		Grid:    stages.SameGrid,
		Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Add(ofPair("cos_phase", kernels.CosPhase), stages.Input, addHilbert(s))
			return nil
		},
	}
}
