package structure

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/smoothing"
)

func checkSigma(a *stages.Args) error { return smoothing.CheckBells(a, smoothing.Truncate) }

func gradientMagnitude() stages.Operator {
	return stages.Operator{
		Name:    "gradient_magnitude",
		Family:  family,
		Summary: "Edge strength by derivatives of a Gaussian",
		Doc: "The root sum of squares, over the axes, of a Gaussian's derivative along that axis and " +
			"the Gaussian along the other two: scipy's `gaussian_gradient_magnitude`.",
		Needs: "4 × sigma on each side",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "sigma", Doc: "the standard deviation on each axis", Kind: stages.Distance, Count: 3, Default: 1, Range: stages.Above(0)},
			stages.AbsentParam(),
		},
		Check: checkSigma,
		Build: func(s *stages.Stage, a *stages.Args) error {
			bells := smoothing.Bells(a, smoothing.Truncate)
			var gradient []stages.Field
			for axis, sigma := range a.Floats("sigma") {
				f := bells
				f[axis] = derivative(bells[axis], sigma)
				gradient = append(gradient, s.Add(stages.PresentStep("", kernels.NewSeparableDerivative(f, axis)), stages.Input)...)
			}
			s.Add(stages.Step{Run: func(c *stages.Call) error {
				kernels.VectorLength(c.Out[0], c.In[0][0], c.In[1][0], c.In[2][0])
				return nil
			}}, gradient...)
			return nil
		},
	}
}

func derivative(bell []float32, sigma float64) []float32 {
	taps := make([]float32, len(bell))
	for n, weight := range bell {
		taps[n] = float32(float64(weight) * float64(n-len(bell)/2) / sigma / sigma)
	}
	return taps
}
