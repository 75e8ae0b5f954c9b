package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func bandwidth() stages.Operator {
	return stages.Operator{
		Name:    "bandwidth",
		Family:  family,
		Summary: "Instantaneous bandwidth",
		Doc: "How fast the envelope `e` changes for its size, in Hz: `abs(de/dt)/(2πe)`, and 0 where `e` is. " +
			"The difference is that of `derivative`.",
		Needs: needs,
		Grid:  stages.SameGrid,
		Build: func(s *stages.Stage, a *stages.Args) error {
			dt, _, err := a.Time()
			if err != nil {
				return err
			}
			s.Add(stages.Step{Trace: true, Run: func(c *stages.Call) error {
				kernels.Bandwidth(c.Out[0], c.In[0][0], dt)
				return nil
			}}, addEnvelope(s, addHilbert(s)))
			return nil
		},
	}
}
