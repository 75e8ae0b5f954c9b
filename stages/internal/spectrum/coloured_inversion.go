package spectrum

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/band"
	"github.com/seispipe/pipe/stages/internal/las"
)

func colouredInversion() stages.Operator {
	files := &stages.Loader[*las.File]{Limit: 64 << 20, Parse: las.Parse}
	return stages.Operator{
		Name:    "coloured_inversion",
		Called:  []string{"colored_inversion", "inversion", "relative_impedance"},
		Family:  family,
		Summary: "Relative impedance, shaped to the spectrum of well logs",
		Doc: "Convolves with `-i·c·f^slope·T/sqrt(P)`, where `P` is the volume's mean power spectrum, `T` the band's trapezoid, " +
			"and `c·f^slope` the spectrum of the logarithm of impedance in the wells. A result of 0.1 is about 10% harder than " +
			"the trend. With `slope` in place of wells, it has the input's RMS. The data must be zero phase, with a peak where " +
			"the rock gets harder." + manual,
		Needs: "one sweep of the volume, then the whole trace",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			band.Param(),
			{Name: "well", Doc: "a LAS file, or a list of them", Kind: stages.Path, Count: stages.Any, Access: stages.Reads},
			{Name: "slope", Doc: "the exponent of the impedance's amplitude spectrum, about -0.7, in place of wells", Kind: stages.Number, Range: stages.Between(-3, 1)},
			{Name: "sonic", Doc: "the name of the sonic curve; by default DT, or the only one that starts DT or SONIC", Kind: stages.Text},
			{Name: "density", Doc: "the name of the density curve; by default RHOB, or the only one that starts RHOB or DEN", Kind: stages.Text},
			{Name: "length", Doc: "length of the filter", Kind: stages.Window, Default: "400ms", Range: stages.Between(3, longestFilter)},
			floorParam(),
			designParam(),
		},
		Check: func(a *stages.Args) error { return errors.Join(band.Check(a), checkAim(a)) },
		Load:  func(a *stages.Args) (any, error) { return loadWells(a, files) },
		Build: buildInversion,
	}
}

func checkAim(a *stages.Args) error {
	wells := len(a.Texts("well")) > 0
	switch {
	case wells && a.Has("slope"):
		return a.Errorf("slope", "cannot be given with a well, from which it is measured; remove one of them")
	case !wells && !a.Has("slope"):
		return errors.New("needs a LAS file as `well`, or else a `slope` such as -0.7")
	}
	for _, curve := range []string{"sonic", "density"} {
		if !wells && a.Has(curve) {
			return a.Errorf(curve, "names a curve, but there is no `well`")
		}
	}
	return nil
}

// An inversion designs a filter of 2*reach+1 taps. Its tally holds an autocorrelation and
// the count of the samples in it.
type inversion struct {
	band   band.Band
	aim    powerLaw // whose scale is 0 if the input's RMS is to be kept
	floor  float64
	reach  int
	lags   int
	design span
}

func buildInversion(s *stages.Stage, a *stages.Args) error {
	dt, _, err := a.Time()
	if err != nil {
		return err
	}
	axis, length := s.Geometry.Samples, a.Int("length")
	// The output's power takes twice the lags that the filter does.
	v := inversion{aim: powerLaw{slope: a.Float("slope")}, floor: powerFloor(a), reach: length / 2, lags: length}
	if v.band, err = band.Of(a, dt); err != nil {
		return err
	}
	if err := v.band.CheckResolved(a, length, dt, "a filter"); err != nil {
		return err
	}
	if v.design, err = designSpan(a, axis, v.reach+1); err != nil {
		return err
	}
	if wells := a.Loaded().([]well); len(wells) > 0 {
		if v.aim, err = fitWells(wells, v.band, dt); err != nil {
			return a.Errorf("well", "%w", err)
		}
		for _, w := range wells {
			s.Warnings = append(s.Warnings, w.warnings...)
		}
		v.lags = v.reach + 1
	}
	s.Sweeps = []stages.Sweep{{
		Sums: 1 + lagSumsLength(v.lags), AddAll: v.add, Conclude: v.conclude,
		Scratch: volume.Stride(axis.Count) + volume.Stride(v.lags) + kernels.CorrelateScratch(axis.Count, v.lags),
	}}
	s.Add(convolution(nil, length, v.reach), stages.Input)
	return nil
}

func (v inversion) add(t stages.Tally, _, _ int, traces [][]float32, _ []float64, scratch []float32) {
	live, stride := v.design.live(traces[0]), volume.Stride(len(traces[0]))
	if live.len() == 0 {
		return
	}
	x, power := scaled(scratch, traces[0][live.first:live.end])
	r := scratch[stride:][:v.lags]
	kernels.Correlate(r, x, x, 0, scratch[stride+volume.Stride(v.lags):])
	t.Sums[0] += int64(len(x))
	lagSums(t.Sums[1:]).add(r, 2*power)
}

func (v inversion) conclude(t stages.Tally, _ []float64) []float64 {
	r := lagSums(t.Sums[1:]).values()
	if r[0] == 0 {
		return make([]float64, 2*v.reach+1)
	}
	floats.Scale(1/float64(t.Sums[0]), r)
	taps := v.shaping(r)
	if v.aim.scale > 0 {
		floats.Scale(v.aim.scale, taps)
	} else if power := filteredPower(taps, r); power > 0 {
		floats.Scale(math.Sqrt(r[0]/power), taps)
	}
	return taps
}

// shaping returns the filter that gives the spectrum f^slope, a quarter turn late, to data
// of some autocorrelation.
func (v inversion) shaping(r []float64) []float64 {
	size := 1024
	for size < 16*v.reach {
		size *= 2
	}
	fft, series := fourier.NewFFT(size), make([]float64, size)
	for lag := range v.reach + 1 {
		series[lag] = r[lag] * tukey(float64(lag)/float64(v.reach+1), 1)
		series[(size-lag)%size] = series[lag]
	}
	spectrum := fft.Coefficients(nil, series)
	peak := real(slices.MaxFunc(spectrum, func(a, b complex128) int { return cmp.Compare(real(a), real(b)) }))
	spectrum[0] = 0
	for bin := 1; bin < len(spectrum); bin++ {
		f := float64(bin) / float64(size)
		spectrum[bin] = complex(0, -math.Pow(f, v.aim.slope)*v.band.Gain(f)/math.Sqrt(max(real(spectrum[bin]), v.floor*peak)))
	}
	fft.Sequence(series, spectrum)
	taps := make([]float64, 2*v.reach+1)
	for lag := 1; lag <= v.reach; lag++ {
		tap := series[lag] / float64(size) * tukey(float64(lag)/float64(v.reach+1), 0.5)
		taps[v.reach+lag], taps[v.reach-lag] = tap, -tap
	}
	return taps
}

// tukey returns a window at x, from 0 in its middle to 1 at its end. The last share of
// that is a raised cosine, so that 1 gives Hann's.
func tukey(x, share float64) float64 {
	return math.Pow(math.Sin(math.Pi/2*min((1-math.Abs(x))/share, 1)), 2)
}

// filteredPower returns the power that a filter leaves in data of some autocorrelation.
func filteredPower(taps, r []float64) float64 {
	power := r[0] * floats.Dot(taps, taps)
	for lag := 1; lag < len(taps); lag++ {
		power += 2 * r[lag] * floats.Dot(taps[lag:], taps[:len(taps)-lag])
	}
	return power
}
