package grids

import (
	"math"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func TestBlendWeighsByDistanceWithinEachSampleAxis(t *testing.T) {
	const size, samples, i = 15, 6, 7
	absent := [2]func(i, j int) bool{func(i, j int) bool { return i+j > 19 }, func(i, j int) bool { return j < 3 || i == 5 && j == 8 }}
	for _, b := range []blend{{width: 4}, {width: 1}, {width: 1, exclusive: true}} {
		b.shape, b.samples = volume.Shape{size, size, samples}, []run{{0, 4}, {2, 3}}
		c := &stages.Call{At: [3]int{i, 0, 0}, Scratch: make([]float32, 4), Live: make([]bool, size)}
		c.Out = []kernels.Plane{{Data: make([]float32, size*samples), Rows: size, Cols: samples, Stride: samples}}
		for n, value := range []float32{10, 20} {
			constant := kernels.Plane{Data: []float32{value, value, value, value, value, value}, Cols: samples}
			c.In, c.Present = append(c.In, nil), append(c.Present, nil)
			for line := i - b.halo(); line <= i+b.halo(); line++ {
				var marks []bool
				for j := -b.halo(); j < size+b.halo(); j++ {
					marks = append(marks, !absent[n](line, j))
				}
				c.In[n], c.Present[n] = append(c.In[n], constant), append(c.Present[n], marks)
			}
		}
		for j := range size {
			b.trace(c, j)
			weights := [2]float64{float64(b.width), float64(b.width)}
			for cell := range 2 * (size + 2) * (size + 2) {
				n, u, v := cell%2, cell/2/(size+2)-1, cell/2%(size+2)-1
				if min(u, v) < 0 || max(u, v) == size || absent[n](u, v) {
					weights[n] = min(weights[n], math.Hypot(float64(u-i), float64(v-j)))
				}
			}
			for k, got := range c.Out[0].Row(j) {
				first, second := weights[0], weights[1]
				if k >= 4 {
					first = 0
				}
				if k < 2 || k == 5 || b.exclusive && first > 0 {
					second = 0
				}
				if want := (10*first + 20*second) / max(first+second, 1); math.Abs(float64(got)-want) > 1e-5 {
					t.Fatalf("%+v: sample (%d, %d) is %v, want %v", b, j, k, got, want)
				}
			}
		}
	}
}
