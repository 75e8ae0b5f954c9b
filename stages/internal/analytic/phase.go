package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func phase() stages.Operator {
	return stages.Operator{
		Name:    "phase",
		Family:  family,
		Summary: "Instantaneous phase",
		Doc:     "The angle of the complex trace, in degrees from -180 to 180: 0 at a peak, and 0 on a dead trace.",
		Needs:   needs,
		Grid:    stages.SameGrid,
		Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Add(ofPair("phase", kernels.Phase), stages.Input, addHilbert(s))
			return nil
		},
	}
}
