package smoothing

import (
	"fmt"
	"slices"

	"github.com/seispipe/pipe/stages"
)

func mean() stages.Operator {
	return stages.Operator{
		Name:    "mean",
		Family:  family,
		Summary: "Mean of a window",
		Doc:     "scipy's `uniform_filter`. The sum is direct, so a window of zeros gives exactly zero.",
		Needs:   "half the window on each side",
		Grid:    stages.SameGrid,
		Takes:   stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "size", Doc: "the window", Kind: stages.Window, Count: 3, Default: 3, Range: stages.Between(1, MaxWindow)},
			stages.AbsentParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			var f [3][]float32
			for axis, n := range a.Triple("size") {
				f[axis] = slices.Repeat([]float32{1 / float32(n)}, n)
			}
			Filter(s, fmt.Sprint("mean ", a.Triple("size")), f, stages.Input)
			return nil
		},
	}
}
