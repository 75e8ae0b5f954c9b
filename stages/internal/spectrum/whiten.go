package spectrum

import (
	"math"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/band"
)

func whiten() stages.Operator {
	return stages.Operator{
		Name:    "whiten",
		Called:  []string{"spectral_balance", "spectral_whitening", "tvsw"},
		Family:  family,
		Summary: "Balance the spectrum within a band",
		Doc: "Multiplies the spectrum of each window by `T/sqrt(P + ε·max P)`, where `T` is the band's trapezoid, `P` the " +
			"window's smoothed power and `ε` the floor, and then restores its energy. The phase is kept." + manual,
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			band.Param(),
			{Name: "window", Doc: "length of the windows, which overlap by half; by default, the whole trace", Kind: stages.Distance, Range: stages.AtLeast(4)},
			{Name: "smooth", Doc: "half-width of the triangle that smooths the power", Kind: stages.Frequency, Default: "10Hz", Range: stages.AtLeast(0.001)},
			floorParam(),
		},
		Check: band.Check,
		Build: buildWhiten,
	}
}

func buildWhiten(s *stages.Stage, a *stages.Args) error {
	dt, _, err := a.Time()
	if err != nil {
		return err
	}
	passed, err := band.Of(a, dt)
	if err != nil {
		return err
	}
	if err := band.CheckNyquist(a, "smooth", a.Float("smooth"), dt); err != nil {
		return err
	}
	n, window := s.Geometry.Samples.Count, 2*int(math.Round(a.Float("window")/2))
	if window > 0 && window <= n {
		err = passed.CheckResolved(a, window, dt, "a window")
	} else {
		window, err = 0, passed.CheckResolved(a, n, dt, "a trace")
	}
	if err != nil {
		return err
	}
	settings := kernels.Whitening{Window: window, Shape: passed.Gain, Smooth: min(a.Float("smooth")*dt, band.Nyquist), Floor: powerFloor(a)}
	s.Add(stages.FilterStep("", kernels.NewWhitening(n, settings)), stages.Input)
	return nil
}
