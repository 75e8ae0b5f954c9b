package filters

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func rms() stages.Operator {
	return stages.Operator{
		Name:    "rms",
		Family:  family,
		Summary: "Root mean square amplitude",
		Doc:     "The square root of the mean of the squares in a window centred on each sample.",
		Needs:   "half the window",
		Grid:    stages.SameGrid,
		Params: []stages.Param{
			{Name: "size", Doc: "the window, in inlines, crosslines and samples", Kind: stages.Window, Count: 3, Default: []any{1, 1, 9}},
			stages.AbsentParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			s.Add(stages.PresentStep("", kernels.NewRMS(a.Triple("size"))), stages.Input)
			return nil
		},
	}
}
