package stagetest

import (
	"math"
	"slices"
	"testing"

	"github.com/seispipe/pipe/stages"
)

// Apply returns what an operator makes of a cube. It fails the test if tiling
// changes a bit of that, or if a step allocates.
func Apply(t *testing.T, op stages.Operator, args map[string]any, in Cube) Cube {
	t.Helper()
	s, err := Build(op, args, in)
	if err != nil {
		t.Fatal(err)
	}
	whole, err := Run(s, in.Shape[1], in.Shape[2], in)
	if err != nil {
		t.Fatal(err)
	}
	if tiled, err := Run(s, 3, 21, in); err != nil || !slices.EqualFunc(whole.Data, tiled.Data, sameBits) {
		t.Errorf("%s %v on %v: tiling changes the result (error: %v)", op.Name, args, in.Shape, err)
	}
	cols := 40
	if s.Footprint().Trace {
		cols = in.Shape[2]
	}
	if n := testing.AllocsPerRun(2, rolling(s, 3, cols)); n > 0 {
		t.Errorf("%s %v allocates %g times a plane", op.Name, args, n)
	}
	return whole
}

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }

// Correlate returns the sum around one sample of c under a separable filter.
func (c Cube) Correlate(i, j, k int, taps [3][]float64) (sum float64) {
	for a, u := range taps[0] {
		for b, v := range taps[1] {
			for d, w := range taps[2] {
				sum += u * v * w * c.At(i+a-len(taps[0])/2, j+b-len(taps[1])/2, k+d-len(taps[2])/2)
			}
		}
	}
	return sum
}

// Bell returns a Gaussian's weights, or those of its derivative.
func Bell(sigma, truncate float64, derivative bool) (taps []float64) {
	radius, sum := math.Floor(truncate*sigma+0.5), 0.0
	for m := -radius; m <= radius; m++ {
		weight := 1.0
		if m != 0 {
			weight = math.Exp(-m * m / (2 * sigma * sigma))
		}
		if sum += weight; derivative {
			weight *= m / (sigma * sigma)
		}
		taps = append(taps, weight)
	}
	for n := range taps {
		taps[n] /= sum
	}
	return taps
}

// Near fails the test unless got is within a share of want's peak everywhere.
func Near(t *testing.T, got, want Cube, share float64) {
	t.Helper()
	limit := share * float64(max(slices.Max(want.Data), -slices.Min(want.Data)))
	for n, w := range want.Data {
		if !(math.Abs(float64(got.Data[n]-w)) <= limit) {
			t.Fatalf("sample %d of %v is %g, want %g within %g", n, want.Shape, got.Data[n], w, limit)
		}
	}
}
