package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func envelope() stages.Operator {
	return stages.Operator{
		Name:    "envelope",
		Called:  []string{"reflection_strength", "instantaneous_amplitude"},
		Family:  family,
		Summary: "Reflection strength",
		Doc:     "The magnitude `e` of the complex trace `z = x + iH`, where `H` is the result of `hilbert`.",
		Needs:   needs,
		Grid:    stages.SameGrid,
		Build: func(s *stages.Stage, _ *stages.Args) error {
			addEnvelope(s, addHilbert(s))
			return nil
		},
	}
}

func addEnvelope(s *stages.Stage, quadrature stages.Field) stages.Field {
	return s.Add(ofPair("envelope", kernels.Magnitude), stages.Input, quadrature)[0]
}
