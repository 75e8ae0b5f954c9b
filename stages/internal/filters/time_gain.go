package filters

import (
	"math"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func timeGain() stages.Operator {
	return stages.Operator{
		Name:    "time_gain",
		Called:  []string{"gain", "tpow", "spherical_divergence"},
		Family:  family,
		Summary: "Gain that grows with time",
		Doc: "Multiplies by `t^power·exp(alpha·t)`, where `t` is the sample's time in seconds, or 0 if that is " +
			"negative. It makes up for spreading and absorption.",
		Needs: "one sample",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "power", Doc: "power of time", Kind: stages.Number, Default: 2, Range: stages.AtLeast(0)},
			{Name: "alpha", Doc: "exponential rate, per second", Kind: stages.Number, Default: 0},
		},
		Build: buildTimeGain,
	}
}

func buildTimeGain(s *stages.Stage, a *stages.Args) error {
	dt, t0, err := a.Time()
	if err != nil {
		return err
	}
	power, alpha := a.Float("power"), a.Float("alpha")
	gains := make([]float32, s.Geometry.Samples.Count)
	for k := range gains {
		t := max(t0+float64(k)*dt, 0)
		spreading, absorption := math.Pow(t, power), math.Exp(alpha*t)
		if gain := spreading * absorption; gain <= math.MaxFloat32 {
			gains[k] = float32(gain)
			continue
		}
		culprit := "power"
		if absorption > spreading {
			culprit = "alpha"
		}
		return a.Errorf(culprit, "makes the gain too large for float32 at %.6gs: lower it", t)
	}
	s.Add(stages.Step{Run: func(c *stages.Call) error {
		kernels.GainColumns(c.Out[0], c.In[0][0], gains[c.At[2]:])
		return nil
	}}, stages.Input)
	return nil
}
