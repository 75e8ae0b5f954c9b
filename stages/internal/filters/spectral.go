package filters

import (
	"math"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func spectral() stages.Operator {
	return stages.Operator{
		Name:    "spectral",
		Called:  []string{"specdecomp", "spectral_decomposition"},
		Family:  family,
		Summary: "Amplitude at one frequency",
		Doc: "Spectral decomposition with a Morlet wavelet: the magnitude of the trace's correlation with a complex " +
			"sinusoid under a Gaussian whose sigma is `cycles/(2π·frequency)` seconds. A cosine of amplitude 1 at " +
			"`frequency` gives 1. More cycles resolve frequency better and time worse. Use `for` to make several.",
		Needs: "four sigmas, along the trace",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "frequency", Doc: "below the Nyquist frequency", Kind: stages.Frequency, Default: 30, Range: stages.Above(0)},
			{Name: "cycles", Doc: "length of the wavelet", Kind: stages.Number, Default: 6, Range: stages.Above(0)},
		},
		Build: buildSpectral,
	}
}

// longestReach, in samples, bounds the wavelet's table and its rounding error.
const longestReach = 1 << 15

func buildSpectral(s *stages.Stage, a *stages.Args) error {
	dt, _, err := a.Time()
	if err != nil {
		return err
	}
	hertz, cycles := a.Float("frequency"), a.Float("cycles")
	if hertz*dt > nyquist-slack {
		return aboveNyquist(a, "frequency", hertz, dt, "below")
	}
	omega := 2 * math.Pi * hertz * dt
	sigma := cycles / omega
	reach := math.Floor(4*sigma + 0.5)
	if reach > longestReach {
		return a.Errorf("frequency", "%g cycles of %gHz reach %.6g samples to each side, past the limit of %d: raise the frequency or lower cycles",
			cycles, hertz, reach, longestReach)
	}
	s.Add(stages.FilterStep("", kernels.NewGabor(morlet(omega, sigma, int(reach)))), stages.Input)
	return nil
}

// morlet returns the wavelet from its first tap to its centre.
func morlet(omega, sigma float64, reach int) []complex64 {
	bell := func(m int) float64 { return math.Exp(-0.5 * math.Pow(float64(m)/sigma, 2)) }
	total := 1.0
	for m := 1; m <= reach; m++ {
		total += 2 * bell(m)
	}
	taps := make([]complex64, 0, reach+1)
	for m := -reach; m < 0; m++ {
		sin, cos := math.Sincos(omega * float64(m))
		weight := 2 * bell(m) / total
		taps = append(taps, complex(float32(weight*cos), float32(weight*sin)))
	}
	return append(taps, complex(float32(2/total), 0))
}
