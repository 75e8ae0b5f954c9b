package neighbours

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

type args = map[string]any

// compare holds an operator to a slow formula on hard volumes.
func compare(t *testing.T, op stages.Operator, a args, w window, slow func(*mat.Dense) float64) {
	for _, c := range []struct {
		shape volume.Shape
		peak  float64
	}{
		{volume.Shape{5, 5, 41}, 1e10},
		{volume.Shape{4, 4, 23}, 1e-9},
		{volume.Shape{2, 1, 530}, 1},
		{volume.Shape{1, 3, 2}, 1},
		{volume.Shape{2, 2, 1}, 1},
		{volume.Shape{2, 2, 5}, 0},
	} {
		t.Run(fmt.Sprint(a, c), func(t *testing.T) {
			x := layers(c.shape, c.peak)
			u := traces(t, x, w)
			want := stagetest.New(x.Shape, func(i, j, k int) float64 { return slow(u(i, j, k)) })
			stagetest.Near(t, stagetest.Apply(t, op, a, x), want, 1e-5)
		})
	}
}

func TestCoherencesMatchTheirFormulas(t *testing.T) {
	for _, size := range [][3]int{{3, 3, 9}, {5, 3, 5}, {1, 3, 15}, {3, 1, 1}, {1, 1, 3}} {
		for _, steer := range []bool{false, true} {
			a := args{"size": []any{size[0], size[1], size[2]}, "steer": steer}
			compare(t, semblance(), a, window{size: size, steer: steer}, slowSemblance)
			compare(t, eigenCoherence(), a, window{size: size, steer: steer}, slowEigenCoherence)
		}
	}
}

func TestStructureSmoothMatchesItsFormula(t *testing.T) {
	for radius := range 4 {
		w := window{size: [3]int{2*radius + 1, 2*radius + 1, 1}, steer: true}
		compare(t, structureSmooth(), args{"radius": radius}, w, slowMean)
		compare(t, structureSmooth(), args{"radius": radius, "method": "median"}, w, slowMedian)
	}
}

func TestSteeringFollowsADippingLayer(t *testing.T) {
	x := stagetest.New(volume.Shape{9, 9, 40}, func(i, j, k int) float64 { return math.Cos(0.8 * float64(k-i+j)) })
	flat, steered := stagetest.Apply(t, semblance(), nil, x), stagetest.Apply(t, semblance(), args{"steer": true}, x)
	if flat, steered := flat.At(4, 4, 20), steered.At(4, 4, 20); flat > 0.5 || steered < 0.999 {
		t.Errorf("semblance is %g unsteered and %g steered", flat, steered)
	}
}

func TestSincKeepsEightyHertzOnAPlane(t *testing.T) {
	x := stagetest.New(volume.Shape{9, 9, 48}, func(i, j, k int) float64 {
		return math.Cos(2 * math.Pi * 80 * 0.004 * (float64(k) - 0.5*float64(i) + 0.3*float64(j)))
	})
	kept := func(interpolation string) float64 {
		y := stagetest.Apply(t, structureSmooth(), args{"interpolation": interpolation}, x)
		var shared, whole float64
		for k := 14; k < 34; k++ {
			shared, whole = shared+y.At(4, 4, k)*x.At(4, 4, k), whole+x.At(4, 4, k)*x.At(4, 4, k)
		}
		return shared / whole
	}
	if linear, sinc := kept("linear"), kept("sinc"); linear > 0.75 || !(math.Abs(sinc-1) < 0.02) {
		t.Errorf("linear keeps %g of the amplitude, and sinc %g", linear, sinc)
	} else {
		t.Log(linear, sinc)
	}
}

func TestAbsurdWindowsAreRefused(t *testing.T) {
	for _, c := range []struct {
		op   stages.Operator
		args args
		want string
	}{
		{semblance(), args{"size": []any{3, 27, 9}}, "27 traces across; use at most 25"},
		{semblance(), args{"size": []any{3, 3, 257}}, "255"},
		{eigenCoherence(), args{"size": []any{27, 3, 9}}, "27 traces across; use at most 25"},
		{eigenCoherence(), args{"size": []any{11, 11, 83}}, "121 traces of 83 samples"},
		{structureSmooth(), args{"radius": 13}, "12"},
	} {
		_, err := stagetest.Build(c.op, c.args, stagetest.Noise(volume.Shape{1, 1, 1}, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want an error with %q", c.op.Name, c.args, err, c.want)
		}
	}
}

func BenchmarkOperators(b *testing.B) {
	stagetest.TimeDefaults(b, Operators())
	b.Run("steered semblance", func(b *testing.B) { stagetest.TimeRolling(b, semblance(), args{"steer": true}, 48, 400) })
}
