package filters

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func agc() stages.Operator {
	return stages.Operator{
		Name:    "agc",
		Family:  family,
		Summary: "Automatic gain control",
		Doc: "Divides each sample by the root mean square of a window centred on it, along the trace. " +
			"Mutes stay zero. Relative amplitudes are lost.",
		Needs: "half the window, along the trace",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "window", Doc: "length of the window", Kind: stages.Window, Default: 125},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			s.Add(stages.FilterStep("", kernels.NewAGC(a.Int("window"))), stages.Input)
			return nil
		},
	}
}
