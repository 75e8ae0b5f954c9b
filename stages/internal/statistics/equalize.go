package statistics

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func equalize() stages.Operator {
	return stages.Operator{
		Name:    "equalize",
		Family:  family,
		Summary: "Flatten the histogram of the whole volume",
		Doc: "Each sample becomes the share of the volume that lies below it, from 0 to 1. That is read from a " +
			"histogram of equal bins between the least and the greatest sample, and interpolated linearly within " +
			"a bin. A constant volume gives 0.",
		Needs: "two sweeps of the volume",
		Grid:  stages.SameGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "bins", Doc: "bins of the histogram", Kind: stages.Integer, Default: 256, Range: stages.Between(2, 1<<16)},
			liveOnly(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			bins := a.Int("bins")
			step := stages.Step{Scratch: func(_, _ int) int { return bins + 1 }, Run: applyShares}
			sweepThenMap(s, a, step, Range(), findShares(bins))
			return nil
		},
	}
}

// findShares returns a sweep that follows [Range], and finds the share of the
// samples that lies below each edge of the bins.
func findShares(bins int) stages.Sweep {
	return stages.Sweep{
		Sums: bins,
		Add: func(t stages.Tally, _, _ int, trace []float32, facts []float64) {
			if least, greatest := facts[0], facts[1]; least < greatest {
				kernels.Histogram(t.Sums, trace, least, greatest)
			}
		},
		Conclude: func(t stages.Tally, _ []float64) []float64 {
			shares := make([]float64, bins+1)
			for bin, count := range t.Sums {
				shares[bin+1] = shares[bin] + float64(count)
			}
			total := max(shares[bins], 1)
			for edge := range shares {
				shares[edge] /= total
			}
			return shares
		},
	}
}

func applyShares(c *stages.Call) error {
	least, greatest, shares := c.Facts[0], c.Facts[1], c.Facts[2:]
	table := c.Scratch[:len(shares)]
	kernels.Narrow(table, shares)
	kernels.LookUp(c.Out[0], c.In[0][0], table, least, float64(len(shares)-1)*reciprocal(greatest-least))
	return nil
}
