package filters

import (
	"errors"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func butterworth() stages.Operator {
	return stages.Operator{
		Name:    "butterworth",
		Called:  []string{"bandpass", "band_pass", "lowpass", "highpass", "filter"},
		Family:  family,
		Summary: "Zero-phase Butterworth bandpass, low cut or high cut",
		Doc: "Runs the filter forward and then backward, as scipy's `butter` and `sosfiltfilt` do, so the phase is " +
			"unchanged, the gain at a corner is 0.5, and the slopes are 12 dB an octave for each order. " +
			"Each end of the trace is extended by its odd reflection. Set `low` or `high` to 0 to leave that side open.",
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "low", Doc: "low-cut corner; 0 for none", Kind: stages.Frequency, Default: 8, Range: stages.AtLeast(0)},
			{Name: "high", Doc: "high-cut corner; 0 for none", Kind: stages.Frequency, Default: 60, Range: stages.AtLeast(0)},
			{Name: "order", Doc: "poles on each side", Kind: stages.Integer, Default: 4, Range: stages.Between(1, 10)},
		},
		Check: func(a *stages.Args) error {
			low, high := a.Float("low"), a.Float("high")
			if low == 0 && high == 0 {
				return errors.New("low and high are both 0, so nothing would be filtered: set at least one")
			}
			if high != 0 && low >= high {
				return a.Errorf("low", "%gHz must be below high, which is %gHz; set high to 0 for a low cut alone", low, high)
			}
			return nil
		},
		Build: buildButterworth,
	}
}

func buildButterworth(s *stages.Stage, a *stages.Args) error {
	dt, _, err := a.Time()
	if err != nil {
		return err
	}
	low, high, order := a.Float("low"), a.Float("high"), a.Int("order")
	poles := 0
	for _, name := range []string{"low", "high"} {
		switch corner := a.Float(name); {
		case corner == 0:
			continue
		case corner*dt > nyquist-slack:
			return aboveNyquist(a, name, corner, dt, "below")
		case corner*dt < lowestCorner:
			return a.Errorf(name, "%gHz is too low to filter at this sampling: give at least %.3gHz, or 0 for no corner", corner, lowestCorner/dt)
		}
		poles += order
	}
	n := s.Geometry.Samples.Count
	filter := designButterworth(low*dt, high*dt, order)
	s.Add(stages.FilterStep("", kernels.NewZeroPhase(filter, n, min(3*(poles+1), n-1))), stages.Input)
	return nil
}

// lowestCorner, in cycles per sample, keeps the poles far enough from 1 for
// float64 to place them.
const lowestCorner = 1e-6
