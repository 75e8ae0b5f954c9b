package neighbours

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func semblance() stages.Operator {
	return stages.Operator{
		Name:    "semblance",
		Called:  []string{"coherence", "coherency", "variance", "similarity", "continuity", "discontinuity"},
		Family:  "Structure",
		Summary: "How alike neighbouring traces are, in shape and amplitude",
		Doc: "The energy of the window's mean trace over the mean energy of its traces, from 0 to 1. Faults and " +
			"channel edges are low. A window of zeros gives 0.\n\n" + steeringDoc,
		Needs:  windowNeeds,
		Grid:   stages.SameGrid,
		Params: windowParams(),
		Check:  checkWindow,
		Build: func(s *stages.Stage, a *stages.Args) error {
			readWindow(a).reduce(s, "semblance", kernels.NewSemblance)
			return nil
		},
	}
}
