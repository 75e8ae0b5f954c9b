package filters

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func ormsby() stages.Operator {
	return stages.Operator{
		Name:    "ormsby",
		Called:  []string{"bandpass", "band_pass", "lowpass", "highpass", "trapezoid"},
		Family:  family,
		Summary: "Zero-phase trapezoid bandpass",
		Doc: "The gain rises from 0 at `f1` to 1 at `f2`, and falls from 1 at `f3` to 0 at `f4`. It multiplies the DFT " +
			"of the trace, padded with zeros to the least power of two that is at least twice its length.",
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{{
			Name: "corners", Doc: "the corners f1 < f2 ≤ f3 < f4, up to the Nyquist frequency",
			Kind: stages.Frequency, Count: 4, Default: []any{5, 10, 60, 80}, Range: stages.AtLeast(0),
		}},
		Check: func(a *stages.Args) error {
			if f := a.Floats("corners"); f[0] >= f[1] || f[1] > f[2] || f[2] >= f[3] {
				return a.Errorf("corners", "must rise as f1 < f2 ≤ f3 < f4, but they are %g, %g, %g and %gHz", f[0], f[1], f[2], f[3])
			}
			return nil
		},
		Build: buildOrmsby,
	}
}

func buildOrmsby(s *stages.Stage, a *stages.Args) error {
	dt, _, err := a.Time()
	if err != nil {
		return err
	}
	f := a.Floats("corners")
	if f[3]*dt > nyquist+slack {
		return aboveNyquist(a, "corners", f[3], dt, "at most")
	}
	trapezoid := func(frequency float64) float64 {
		hertz := frequency / dt
		return max(min((hertz-f[0])/(f[1]-f[0]), (f[3]-hertz)/(f[3]-f[2]), 1), 0)
	}
	s.Add(stages.FilterStep("", kernels.NewSpectralGain(s.Geometry.Samples.Count, trapezoid)), stages.Input)
	return nil
}
