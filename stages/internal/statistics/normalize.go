package statistics

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func normalize() stages.Operator {
	return stages.Operator{
		Name:    "normalize",
		Family:  family,
		Summary: "Shift and scale by statistics of the whole volume",
		Doc: "`zscore` is `(x-mean)/std`, with the population's standard deviation, and `minmax` is " +
			"`(x-min)/(max-min)`; both give 0 on a constant volume. `maxabs` is `x/max(abs(x))` and `rms` is `x/rms`.",
		Needs: "one sweep of the volume",
		Grid:  stages.SameGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "method", Doc: "the statistics to use", Kind: stages.Text, Default: "zscore",
				Choices: []string{"zscore", "minmax", "maxabs", "rms"}},
			liveOnly(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			sweepThenMap(s, a, stages.Step{Run: func(c *stages.Call) error {
				kernels.Affine(c.Out[0], c.In[0][0], c.Facts[0], reciprocal(c.Facts[1]), 0)
				return nil
			}}, originAndScale(a.Text("method")))
			return nil
		},
	}
}

// originAndScale returns a sweep that finds what to subtract and what to divide by.
func originAndScale(method string) stages.Sweep {
	if method == "zscore" || method == "rms" {
		return stages.Sweep{
			Sums: momentsLength,
			Add:  func(t stages.Tally, _, _ int, trace []float32, _ []float64) { moments(t.Sums).add(trace) },
			Conclude: func(t stages.Tally, _ []float64) []float64 {
				mean, std, rms := moments(t.Sums).values()
				if method == "rms" {
					return []float64{0, rms}
				}
				return []float64{mean, std}
			},
		}
	}
	sweep := Range()
	sweep.Conclude = func(t stages.Tally, _ []float64) []float64 {
		least, greatest := extremes(t.Maxima).values()
		if method == "maxabs" {
			return []float64{0, max(-least, greatest)}
		}
		return []float64{least, greatest - least}
	}
	return sweep
}
