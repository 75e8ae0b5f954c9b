package structure

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// An eigensystem is the float64 solution of the tensor at one sample.
type eigensystem struct{ l, v [3]float64 }

func (e eigensystem) dip(c0, c1 float64) float64 {
	return degrees(math.Hypot(c0*e.v[0], c1*e.v[1]), e.v[2])
}

func (e eigensystem) slope(axis int, limit float64) float64 {
	return min(max(-e.v[axis]/max(e.v[2], 1e-30), -limit), limit)
}

func degrees(y, x float64) float64 { return math.Atan2(y, x) * 180 / math.Pi }

func mirror(index, n int) int {
	for index < 0 || index >= n {
		index = max(-1-index, min(index, 2*n-1-index))
	}
	return index
}

func gradientAt(x stagetest.Cube, i, j, k int, difference, smooth []float64) (g [3]float64) {
	for axis := range g {
		taps := [3][]float64{smooth, smooth, smooth}
		taps[axis] = difference
		g[axis] = x.Correlate(i, j, k, taps)
	}
	return g
}

// eigensystems returns one for each sample of x, in order.
func eigensystems(x stagetest.Cube, size [3]int) (all []eigensystem) {
	gradients := map[[3]int]*mat.VecDense{}
	each(x.Shape, func(i, j, k int) {
		g := gradientAt(x, i, j, k, []float64{-0.5, 0, 0.5}, []float64{17. / 95, 61. / 95, 17. / 95})
		gradients[[3]int{i, j, k}] = mat.NewVecDense(3, g[:])
	})
	each(x.Shape, func(i, j, k int) {
		tensor := mat.NewSymDense(3, nil)
		each(size, func(a, b, c int) {
			at := [3]int{i + a, j + b, k + c}
			for axis := range at {
				at[axis] = mirror(at[axis]-size[axis]/2, x.Shape[axis])
			}
			tensor.SymRankOne(tensor, 1/float64(size[0]*size[1]*size[2]), gradients[at])
		})
		var solved mat.EigenSym
		var vectors mat.Dense
		solved.Factorize(tensor, true)
		solved.VectorsTo(&vectors)
		var e eigensystem
		for n := range 3 {
			e.l[n], e.v[n] = max(solved.RawValues()[2-n], 0), vectors.At(n, 2)*math.Copysign(1, vectors.At(2, 2))
		}
		all = append(all, e)
	})
	return all
}

func each(shape volume.Shape, f func(i, j, k int)) {
	for n := range int(shape.Voxels()) {
		f(n/shape[2]/shape[1], n/shape[2]%shape[1], n%shape[2])
	}
}

// wavyLayers returns bent layers with noise, scaled and then shifted by bias.
func wavyLayers(shape volume.Shape, noise, scale, bias float64) stagetest.Cube {
	random := stagetest.Noise(shape, 7)
	return stagetest.New(shape, func(i, j, k int) float64 {
		depth := float64(k) + 3*math.Sin(float64(i)/5) + 2*math.Cos(float64(j+i)/4)
		return bias + scale*(math.Cos(0.7*depth)+0.6*math.Sin(0.23*depth+1)+noise*random.At(i, j, k))
	})
}

func muted(x stagetest.Cube) stagetest.Cube {
	for i := range x.Shape[0] {
		for j := range x.Shape[1] {
			clear(x.Trace(i, j)[:8+i+j/2])
		}
	}
	clear(x.Trace(2, 3))
	return x
}
