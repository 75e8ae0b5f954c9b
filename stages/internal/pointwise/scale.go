package pointwise

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func scale() stages.Operator {
	return stages.Operator{
		Name:    "scale",
		Family:  family,
		Summary: "Multiply, then add",
		Doc:     "`gain·x + bias`. A gain of -1 reverses the polarity.",
		Needs:   "one sample",
		Grid:    stages.SameGrid,
		Takes:   stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "gain", Doc: "the factor", Default: 1},
			{Name: "bias", Doc: "what is added afterwards", Default: 0},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			gain, bias := a.Float("gain"), a.Float("bias")
			s.Add(stages.Step{Run: func(c *stages.Call) error {
				kernels.Affine(c.Out[0], c.In[0][0], 0, gain, bias)
				return nil
			}}, stages.Input)
			return nil
		},
	}
}
