package filters

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// maxFactor relates any two sample intervals of up to 4 ms, in µs.
const maxFactor = 4000

func resample() stages.Operator {
	factor := stages.Between(1, maxFactor)
	return stages.Operator{
		Name:    "resample",
		Family:  family,
		Summary: "Change the sample interval, with an anti-alias filter",
		Doc: "Multiplies the sample rate by `up/down`, as scipy's `resample_poly` does: the filter is a sinc under a " +
			"Kaiser window (β = 5) ten lobes to each side, with zeros beyond the ends of the trace. A trace of `n` " +
			"samples becomes one of `ceil(n·up/down)` that starts at the same time or depth. " +
			"`{interval: 2ms}` works out the ratio. With no parameters the interval is doubled.\n\n" +
			"The sinc suits seismic, but rings at the ends of a trace that is far from zero. For velocities and other " +
			"models use `method: linear`, which joins the samples by straight lines, holds the last one, and has no " +
			"anti-alias filter.",
		Needs: wholeTrace,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "up", Doc: "multiplies the sample rate; 1 if not given", Kind: stages.Integer, Range: factor},
			{Name: "down", Doc: "divides the sample rate; 2 if not given", Kind: stages.Integer, Range: factor},
			{Name: "interval", Doc: "the new sample interval, such as 2ms or 5m, in place of `up` and `down`", Kind: stages.Position, Range: stages.Above(0)},
			{Name: "method", Doc: "how to interpolate", Kind: stages.Text, Default: "sinc", Choices: []string{"sinc", "linear"}},
		},
		Check: func(a *stages.Args) error {
			if a.Has("interval") && (a.Has("up") || a.Has("down")) {
				return a.Errorf("interval", "give either it or up and down, not both")
			}
			return nil
		},
		Build: buildResample,
	}
}

func buildResample(s *stages.Stage, a *stages.Args) error {
	up, down, err := resampleRatio(s.Geometry.Samples, a)
	if err != nil {
		return err
	}
	n := s.Geometry.Samples.Count
	count := (n*up + down - 1) / down
	if count > volume.MaxSamples {
		blamed := "up"
		if a.Has("interval") {
			blamed = "interval"
		}
		return a.Errorf(blamed, "would make traces of %d samples, past the limit of %d", count, volume.MaxSamples)
	}
	s.Geometry.Samples.Count = count
	s.Geometry.Samples.Interval = s.Geometry.Samples.Interval * float64(down) / float64(up)
	if a.Has("interval") {
		s.Geometry.Samples.Interval = a.Float("interval") // free of the ratio's rounding
	}
	if a.Text("method") == "linear" {
		s.Add(linearStep(up, down, count), stages.Input)
		return nil
	}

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

// resampleRatio returns what the sample rate is multiplied by, in lowest terms.
func resampleRatio(axis volume.Samples, a *stages.Args) (up, down int, err error) {
	if !a.Has("interval") {
		up, down = cmp.Or(a.Int("up"), 1), cmp.Or(a.Int("down"), 2)
		return up / gcd(up, down), down / gcd(up, down), nil
	}
	for up := 1; up <= maxFactor; up++ {
		exact := float64(up) * a.Float("interval") / axis.Interval
		if down := math.Round(exact); down <= maxFactor && math.Abs(exact-down) < 1e-9*exact {
			return up, int(down), nil
		}
	}
	return 0, 0, a.Errorf("interval", "%.9g %s and the input's %.9g %[2]s are in no ratio of whole numbers up to %[4]d; choose a rounder one",
		a.Float("interval"), axis.Unit, axis.Interval, maxFactor)
}

func linearStep(up, down, count int) stages.Step {
	return stages.Step{Trace: true, Samples: count, Run: func(c *stages.Call) error {
		whole, part, share := down/up, down%up, 1/float64(up)
		for j := range c.Out[0].Rows {
			in, out := c.In[0][0].Row(j), c.Out[0].Row(j)
			k, past := 0, 0 // the output's sample lies at k + past/up
			for m := range out {
				before, after := float64(in[k]), float64(in[min(k+1, len(in)-1)])
				out[m] = float32(before + float64((after-before)*float64(past)*share))
				if k, past = k+whole, past+part; past >= up {
					k, past = k+1, past-up
				}
			}
		}
		return nil
	}}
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
