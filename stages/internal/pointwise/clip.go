package pointwise

import (
	"math"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func clip() stages.Operator {
	return stages.Operator{
		Name:    "clip",
		Family:  family,
		Summary: "Limit samples to a fixed range",
		Doc:     "`min(max(x, low), high)`.",
		Needs:   "one sample",
		Grid:    stages.SameGrid,
		Takes:   stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "low", Doc: "the least value", Default: math.Inf(-1)},
			{Name: "high", Doc: "the greatest value", Default: math.Inf(1)},
		},
		Check: func(a *stages.Args) error {
			low, high := a.Float("low"), a.Float("high")
			if low > math.MaxFloat32 || high < -math.MaxFloat32 {
				return a.Errorf("low", "no sample can lie between %g and %g", low, high)
			}
			if low > high {
				return a.Errorf("low", "must not be more than high, but they are %g and %g", low, high)
			}
			return nil
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			low, high := a.Float("low"), a.Float("high")
			s.Add(stages.Step{Run: func(c *stages.Call) error {
				kernels.Clip(c.Out[0], c.In[0][0], float32(low), float32(high))
				return nil
			}}, stages.Input)
			return nil
		},
	}
}
