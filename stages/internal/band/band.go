// Package band reads the `band` parameter, a trapezoid of frequencies.
package band

import "github.com/seispipe/pipe/stages"

// A Band is the four corners of a trapezoid, in cycles a sample.
type Band [4]float64

// Nyquist is in cycles a sample. A frequency within Slack of it is taken to equal it,
// however the sample interval was rounded.
const (
	Nyquist = 0.5
	Slack   = 1e-12
)

// Param declares a band that is required.
func Param() stages.Param {
	return stages.Param{
		Name: "band", Doc: "four corners as in `ormsby`, or the two ends of the flat part",
		Kind: stages.Frequency, Count: stages.Any, Required: true, Range: stages.AtLeast(0),
	}
}

// Check finds the faults that lie in the corners alone.
func Check(a *stages.Args) error {
	switch f := a.Floats("band"); {
	case !a.Has("band"):
	case len(f) == 2 && f[0] >= f[1]:
		return a.Errorf("band", "must rise, but it runs from %g to %gHz", f[0], f[1])
	case len(f) == 4 && (f[0] >= f[1] || f[1] > f[2] || f[2] >= f[3]):
		return a.Errorf("band", "must rise as f1 < f2 ≤ f3 < f4, but it is %g, %g, %g and %gHz", f[0], f[1], f[2], f[3])
	case len(f) != 2 && len(f) != 4:
		return a.Errorf("band", "takes two frequencies or four, such as [10, 60] or [5, 10, 60, 75], not %d", len(f))
	}
	return nil
}

// Of returns a checked band, for samples that are dt seconds apart.
func Of(a *stages.Args, dt float64) (Band, error) {
	f := a.Floats("band")
	if err := CheckNyquist(a, "band", f[len(f)-1], dt); err != nil {
		return Band{}, err
	}
	if len(f) == 2 {
		return Band{f[0] * dt / 2, f[0] * dt, f[1] * dt, min(1.25*f[1]*dt, Nyquist)}, nil
	}
	return Band{f[0] * dt, f[1] * dt, f[2] * dt, f[3] * dt}, nil
}

// CheckNyquist refuses a frequency that the sampling cannot hold.
func CheckNyquist(a *stages.Args, name string, hertz, dt float64) error {
	if hertz*dt > Nyquist+Slack {
		return a.Errorf(name, "%gHz must be at most the Nyquist frequency, which is %.6gHz at %.6gms sampling", hertz, Nyquist/dt, 1000*dt)
	}
	return nil
}

// Gain returns the height of the trapezoid.
func (b Band) Gain(f float64) float64 {
	switch {
	case f < b[0] || f > b[3]:
		return 0
	case f < b[1]:
		return (f - b[0]) / (b[1] - b[0])
	case f > b[2]:
		return (b[3] - f) / (b[3] - b[2])
	}
	return 1
}

// CheckResolved refuses a band that is too narrow to be told in so many samples.
func (b Band) CheckResolved(a *stages.Args, samples int, dt float64, what string) error {
	if (b[3]-b[0])*float64(samples) < 2 {
		return a.Errorf("band", "it is %.6gHz wide, but %s of %.6gms resolves only %.3gHz; widen it to twice that",
			(b[3]-b[0])/dt, what, 1000*dt*float64(samples), 1/(dt*float64(samples)))
	}
	return nil
}
