package smoothing

import (
	"fmt"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// maxMedian bounds the samples that are sorted for each one of the result.
const maxMedian = 10000

func median() stages.Operator {
	return stages.Operator{
		Name:    "median",
		Family:  family,
		Summary: "Median of a window",
		Doc:     "scipy's `median_filter`. It removes spikes and keeps edges. Windows of up to 27 samples are the quickest.",
		Needs:   "half the window on each side",
		Grid:    stages.SameGrid,
		Takes:   stages.Volumes | stages.Maps,
		Params: []stages.Param{{
			Name: "size", Kind: stages.Window, Count: 3, Default: 3, Range: stages.Between(1, maxMedian),
			Doc: fmt.Sprintf("the window: at most %d samples in all", maxMedian),
		}, stages.AbsentParam()},
		Check: func(a *stages.Args) error {
			size := a.Triple("size")
			if count := size[0] * size[1] * size[2]; count > maxMedian {
				return a.Errorf("size", "the window holds %d samples; use at most %d", count, maxMedian)
			}
			return nil
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			size := a.Triple("size")
			s.Add(stages.PresentStep(fmt.Sprint("median ", size), kernels.NewMedian(size)), stages.Input)
			return nil
		},
	}
}
