package structure

import (
	"fmt"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/smoothing"
)

const curvatureDoc = "`p` and `q` are the slopes of `gst3d` with `size: [5, 5, 9]` and `max_slope: 2`, blurred by `sigma`. " +
	"`a` is the inline derivative of `p`, `b` the crossline derivative of `q`, `c` the mean of the other two, " +
	"and `w = 1 + p² + q²`. Anticlines are positive.\n\n" +
	"Units are those of index space. With `velocity`, slopes and derivatives are those of depth along two directions at right " +
	"angles on the ground, and curvature is in 1/km (`gaussian` in 1/km²). " + velocityDoc + "\n\n" +
	"| Output | Value |\n|---|---|\n" +
	"| `most_positive`, `most_negative` | `(a+b)/2 ± hypot((a-b)/2, c)` |\n" +
	"| `mean` | `(a(1+q²) + b(1+p²) - 2cpq)/(2 w^1.5)` |\n" +
	"| `gaussian` | `(ab - c²)/w²` |"

func curvature() stages.Operator {
	return stages.Operator{
		Name:    "curvature",
		Family:  family,
		Summary: "How reflectors bend",
		Doc:     curvatureDoc,
		Needs:   "4 × sigma and [4, 4, 5] more on each side",
		Grid:    stages.SameGrid,
		Params: []stages.Param{
			{
				Name: "output", Doc: "the attribute", Kind: stages.Text, Default: "most_positive",
				Choices: []string{"most_positive", "most_negative", "mean", "gaussian"},
			},
			{Name: "sigma", Doc: "the blur of the slopes on each axis", Kind: stages.Distance, Count: 3, Default: 1, Range: stages.AtLeast(0)},
			velocityParam("curvature in 1/km"),
			stages.AbsentParam(),
		},
		Check: checkSigma,
		Build: func(s *stages.Stage, a *stages.Args) error {
			blur := smoothing.Bells(a, smoothing.Truncate)
			measure := map[string]kernels.Curvature{
				"most_positive": kernels.CurvatureMostPositive, "most_negative": kernels.CurvatureMostNegative,
				"mean": kernels.CurvatureMean, "gaussian": kernels.CurvatureGaussian,
			}[a.Text("output")]
			key, shape := fmt.Sprint("slope blur ", a.Floats("sigma")), s.Geometry.Shape()
			filter := kernels.NewCurvature(measure, shape)
			if a.Has("velocity") {
				cell, err := trueCell(a, s.Geometry)
				if err != nil {
					return err
				}
				filter = kernels.NewTrueCurvature(measure, shape, cell)
			}
			p, q := Steering(s, stages.Input)
			p, q = smoothing.Filter(s, key, blur, p), smoothing.Filter(s, key, blur, q)
			s.Add(stages.PresentStep("", filter), p, q)
			return nil
		},
	}
}
