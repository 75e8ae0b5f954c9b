package neighbours

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
	"github.com/seispipe/pipe/stages/internal/structure"
)

// traces returns, for each sample, the matrix with a row for each neighbour
// and a column for each sample of the window.
func traces(t *testing.T, x stagetest.Cube, w window) func(i, j, k int) *mat.Dense {
	p := stagetest.New(x.Shape, func(_, _, _ int) float64 { return 0 })
	q := p
	if w.steer {
		p, q = slope(t, x, 0), slope(t, x, 1)
	}
	var neighbours []stagetest.Cube
	for a := -w.size[0] / 2; a <= w.size[0]/2; a++ {
		for b := -w.size[1] / 2; b <= w.size[1]/2; b++ {
			neighbours = append(neighbours, stagetest.New(x.Shape, func(i, j, k int) float64 {
				at := float64(k) + float64(a)*p.At(i, j, k) + float64(b)*q.At(i, j, k)
				above, part := int(math.Floor(at)), at-math.Floor(at)
				return (1-part)*x.At(i+a, j+b, above) + part*x.At(i+a, j+b, above+1)
			}))
		}
	}
	return func(i, j, k int) *mat.Dense {
		u := mat.NewDense(len(neighbours), w.size[2], nil)
		u.Apply(func(n, m int, _ float64) float64 { return neighbours[n].At(i, j, k+m-w.size[2]/2) }, u)
		return u
	}
}

// slope returns the steering slope along an axis, which has tests of its own.
func slope(t *testing.T, x stagetest.Cube, axis int) stagetest.Cube {
	pick := stages.Operator{Name: "slope", Build: func(s *stages.Stage, _ *stages.Args) error {
		p, q := structure.Steering(s, stages.Input)
		s.Add(stages.Step{Run: func(c *stages.Call) error {
			for j := range c.Out[0].Rows {
				copy(c.Out[0].Row(j), c.In[axis][0].Row(j))
			}
			return nil
		}}, p, q)
		return nil
	}}
	return stagetest.Apply(t, pick, nil, x)
}

func slowSemblance(u *mat.Dense) float64 {
	count, gate := u.Dims()
	stacked := 0.0
	for m := range gate {
		stacked += math.Pow(mat.Sum(u.ColView(m)), 2)
	}
	return share(stacked/float64(count), u)
}

func slowEigenCoherence(u *mat.Dense) float64 {
	var svd mat.SVD
	svd.Factorize(u, mat.SVDNone)
	return share(math.Pow(svd.Values(nil)[0], 2), u)
}

func share(energy float64, u *mat.Dense) float64 {
	if energy == 0 {
		return 0
	}
	return energy / math.Pow(mat.Norm(u, 2), 2)
}

func slowMean(u *mat.Dense) float64 {
	values := mat.Col(nil, 0, u)
	return floats.Sum(values) / float64(len(values))
}

func slowMedian(u *mat.Dense) float64 {
	values := mat.Col(nil, 0, u)
	slices.Sort(values)
	return values[len(values)/2]
}

// layers returns noisy, steep bends under a mute, with some dead traces.
func layers(shape volume.Shape, peak float64) stagetest.Cube {
	noise := stagetest.Noise(shape, 1)
	return stagetest.New(shape, func(i, j, k int) float64 {
		if k < i*j-3 || i == 2 && j > 2 {
			return 0
		}
		depth := float64(k) + 5*math.Sin(float64(i)/2) - 0.3*float64(j*j)
		return peak * (0.7*math.Cos(0.4*depth) + 0.1*noise.At(i, j, k))
	})
}
