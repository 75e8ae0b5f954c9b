package filters

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func resample() stages.Operator {
	factor := stages.Between(1, 4000) // any two sample intervals of up to 4 ms, in µs
	return stages.Operator{
		Name:    "resample",
		Family:  family,
		Summary: "Change the sample interval, with an anti-alias filter",
		Doc: "Multiplies the sample rate by `up/down`, as scipy's `resample_poly` does: the filter is a sinc under a " +
			"Kaiser window (β = 5) ten lobes to each side, with zeros beyond the ends of the trace. A trace of `n` " +
			"samples becomes one of `ceil(n·up/down)` that starts at the same time or depth. " +
			"The default turns 2 ms into 4 ms, and `{up: 2, down: 1}` does the reverse.",
		Needs: wholeTrace,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "up", Doc: "multiplies the sample rate", Kind: stages.Integer, Default: 1, Range: factor},
			{Name: "down", Doc: "divides the sample rate", Kind: stages.Integer, Default: 2, Range: factor},
		},
		Build: buildResample,
	}
}

func buildResample(s *stages.Stage, a *stages.Args) error {
	common := gcd(a.Int("up"), a.Int("down"))
	up, down := a.Int("up")/common, a.Int("down")/common
	n := s.Geometry.Samples.Count
	count := (n*up + down - 1) / down
	if count > volume.MaxSamples {
		return a.Errorf("up", "would make traces of %d samples, past the limit of %d", count, volume.MaxSamples)
	}
	s.Geometry.Samples.Count = count
	s.Geometry.Samples.Interval = s.Geometry.Samples.Interval * float64(down) / float64(up)

	taps := []float64{1}
	if up != down {
		taps = antiAlias(max(up, down))
		floats.Scale(float64(up), taps)
	}
	step := stages.FilterStep("", kernels.NewResampler(taps, up, down, n))
	step.Samples = count
	s.Add(step, stages.Input)
	return nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// antiAlias returns a windowed sinc that sums to 1, with zeros ratio taps apart.
func antiAlias(ratio int) []float64 {
	const lobes, beta = 10, 5
	half := lobes * ratio
	taps := make([]float64, 2*half+1)
	taps[half] = besselI0(beta)
	for u := 1; u <= half; u++ {
		angle, along := math.Pi*float64(u)/float64(ratio), float64(u)/float64(half)
		taps[half+u] = math.Sin(angle) / angle * besselI0(beta*math.Sqrt(1-along*along))
		taps[half-u] = taps[half+u]
	}
	floats.Scale(1/floats.Sum(taps), taps)
	return taps
}

// besselI0 sums the series of the modified Bessel function of order 0.
func besselI0(x float64) (sum float64) {
	for k, term := 1.0, 1.0; sum+term != sum; k++ {
		sum += term
		term *= x * x / (4 * k * k)
	}
	return sum
}
