package smoothing

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/stages"
)

// Truncate is the usual half-width of a Gaussian, in sigmas.
const Truncate = 4

func gaussian() stages.Operator {
	return stages.Operator{
		Name:    "gaussian",
		Called:  []string{"smooth", "blur"},
		Family:  family,
		Summary: "Gaussian blur",
		Doc: "On each axis, the weights `exp(-m²/2σ²)` for `|m| ≤ floor(truncate·σ + 0.5)`, scaled to sum 1: " +
			"scipy's `gaussian_filter`. A sigma of 0 leaves its axis alone.",
		Needs: "truncate × sigma on each side",
		Grid:  stages.SameGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "sigma", Doc: "the standard deviation on each axis", Kind: stages.Distance, Count: 3, Default: 1, Range: stages.AtLeast(0)},
			{Name: "truncate", Doc: "where the weights end, in sigmas", Default: Truncate, Range: stages.Above(0)},
			stages.AbsentParam(),
		},
		Check: func(a *stages.Args) error { return CheckBells(a, a.Float("truncate")) },
		Build: func(s *stages.Stage, a *stages.Args) error {
			Filter(s, fmt.Sprint("gaussian ", a.Floats("sigma"), a.Float("truncate")), Bells(a, a.Float("truncate")), stages.Input)
			return nil
		},
	}
}

// CheckBells refuses a sigma parameter whose filter would be too long.
func CheckBells(a *stages.Args, truncate float64) error {
	check := func(sigma float64) error {
		if radius := bellRadius(sigma, truncate); 2*radius+1 > MaxWindow {
			return a.Errorf("sigma", "%g reaches %g samples each way, but the limit is %d", sigma, radius, MaxWindow/2)
		}
		return nil
	}
	across := a.Across("sigma")
	if err := check(max(across[0], across[1])); err != nil {
		return err
	}
	return check(a.Floats("sigma")[2])
}

// Bells returns the Gaussian filter for a sigma parameter that [CheckBells] has passed.
func Bells(a *stages.Args, truncate float64) (f [3][]float32) {
	for axis, sigma := range a.Floats("sigma") {
		f[axis] = bell(sigma, int(bellRadius(sigma, truncate)))
	}
	return f
}

func bellRadius(sigma, truncate float64) float64 { return math.Floor(truncate*sigma + 0.5) }

func bell(sigma float64, radius int) []float32 {
	if radius == 0 {
		return []float32{1}
	}
	weight := func(n int) float64 {
		z := float64(n-radius) / sigma
		return math.Exp(-z * z / 2)
	}
	taps, sum := make([]float32, 2*radius+1), 0.0
	for n := range taps {
		sum += weight(n)
	}
	for n := range taps {
		taps[n] = float32(weight(n) / sum)
	}
	return taps
}
