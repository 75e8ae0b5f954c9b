package grids

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// A blend is the weighted mean of some results on one grid.
type blend struct {
	shape volume.Shape
	// samples holds those that each input covers.
	samples []run
	// width caps the weights, which are distances from an edge. At 1 they are equal.
	width int
	// exclusive is set if the first input that has a sample takes all the weight.
	exclusive bool
}

func (b blend) halo() int { return b.width - 1 }

func (b blend) step() stages.Step {
	return stages.Step{
		Halo:    [3]int{b.halo(), b.halo(), 0},
		Scratch: func(_, _ int) int { return 2 * len(b.samples) },
		Run: func(c *stages.Call) error {
			for j, live := range c.Live {
				if live {
					b.trace(c, j)
				}
			}
			return nil
		},
	}
}

// trace computes a row of the output, a stretch of samples at a time over which
// the same inputs count.
func (b blend) trace(c *stages.Call, j int) {
	inputs := len(b.samples)
	weights, shares := c.Scratch[:inputs], c.Scratch[inputs:2*inputs]
	b.weigh(weights, c, j)
	out := c.Out[0].Row(j)
	for from, to := 0, 0; from < len(out); from = to {
		to = min(b.share(shares, weights, c.At[2]+from)-c.At[2], len(out))
		mix := kernels.Mix
		clear(out[from:to])
		for n, share := range shares {
			if share > 0 {
				mix(out[from:to], kernels.Plane{Data: c.In[n][b.halo()].Row(j + b.halo())[from:]}, shares[n:n+1])
				mix = kernels.AddMix
			}
		}
	}
}

// weigh gives each input its weight in a row of the output.
func (b blend) weigh(weights []float32, c *stages.Call, j int) {
	present := 0
	for n := range weights {
		if weights[n] = 0; c.Present[n].Has(b.halo(), j+b.halo()) {
			weights[n], present = 1, present+1
		}
	}
	for n := range weights {
		if weights[n] > 0 && present > 1 {
			weights[n] = b.distance(c.Present[n], c.At[0], c.At[1]+j, j)
		}
	}
}

// distance returns that from trace (i, j), which is a row of the output, to the
// nearest that is absent or off the grid, up to the width.
func (b blend) distance(present kernels.Presence, i, j, row int) float32 {
	nearest := min(b.width, i+1, j+1, b.shape[0]-i, b.shape[1]-j)
	square := nearest * nearest
	for di := 0; !present.All() && di*di < square; di++ {
		before, after, middle := present[b.halo()-di], present[b.halo()+di], row+b.halo()
		for dj := 0; di*di+dj*dj < square; dj++ {
			if !before[middle-dj] || !before[middle+dj] || !after[middle-dj] || !after[middle+dj] {
				square = di*di + dj*dj
			}
		}
	}
	return float32(math.Sqrt(float64(square)))
}

// share gives each input its part of sample k, and returns the next sample at which
// that may change.
func (b blend) share(shares, weights []float32, k int) (next int) {
	var total float32
	next = b.shape[2]
	for n, covered := range b.samples {
		if shares[n] = 0; k < covered.first {
			next = min(next, covered.first)
		} else if k < covered.end() {
			if next = min(next, covered.end()); total == 0 || !b.exclusive {
				shares[n], total = weights[n], total+weights[n]
			}
		}
	}
	for n := range shares {
		shares[n] /= max(total, 1)
	}
	return next
}
