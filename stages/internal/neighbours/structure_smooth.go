package neighbours

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func structureSmooth() stages.Operator {
	return stages.Operator{
		Name:    "structure_smooth",
		Called:  []string{"sof", "dip_steered_filter"},
		Family:  "Smoothing",
		Summary: "Smooth along the layers",
		Doc: "Each sample becomes the mean or median of its steered neighbours within `radius` inlines and " +
			"crosslines. The median keeps faults sharper.\n\n" + steeringDoc,
		Needs: "radius + 3 traces; 4·radius + 5 samples, and 3 more for `sinc`",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "radius", Doc: "traces on each side", Kind: stages.Integer, Default: 1, Range: stages.Between(0, maxSide/2)},
			{Name: "method", Doc: "the statistic", Kind: stages.Text, Default: "mean", Choices: []string{"mean", "median"}},
			interpolationParam(),
			stages.AbsentParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			side, method := 2*a.Int("radius")+1, a.Text("method")
			measure := kernels.NewNeighbourMean
			if method == "median" {
				measure = kernels.NewNeighbourMedian
			}
			window{size: [3]int{side, side, 1}, steer: true, sinc: wantsSinc(a)}.reduce(s, "neighbour "+method, measure)
			return nil
		},
	}
}
