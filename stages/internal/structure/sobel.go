package structure

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func sobel() stages.Operator {
	return stages.Operator{
		Name:    "sobel",
		Family:  family,
		Summary: "Edge strength by the Sobel filter",
		Doc: "The root sum of squares, over `axes`, of `[-1, 0, 1]` along that axis and `[1, 2, 1]` " +
			"along the other two: scipy's `sobel`, unscaled.",
		Needs: "one sample on each side",
		Grid:  stages.SameGrid,
		Params: []stages.Param{{
			Name: "axes", Doc: "0 for inline, 1 for crossline, 2 for sample",
			Kind: stages.Integer, Count: stages.Any, Default: []any{0, 1}, Range: stages.Between(0, 2),
		}, stages.AbsentParam()},
		Check: func(a *stages.Args) error {
			if len(a.Ints("axes")) == 0 {
				return a.Errorf("axes", "needs at least one of 0, 1 and 2")
			}
			return nil
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			var axes [3]bool
			for _, axis := range a.Ints("axes") {
				axes[axis] = true
			}
			s.Add(stages.PresentStep("", kernels.NewSobel(axes)), stages.Input)
			return nil
		},
	}
}
