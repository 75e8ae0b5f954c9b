package spectrum

import (
	"errors"
	"math"
	"slices"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/band"
)

func convolve() stages.Operator {
	wavelets := &stages.Loader[wavelet]{Limit: 1 << 20, Parse: parseWavelet}
	return stages.Operator{
		Name:    "convolve",
		Called:  []string{"convolution", "wavelet", "ricker"},
		Family:  family,
		Summary: "Convolve with a wavelet",
		Doc: "`y[k] = Σ w(m·dt)·x[k-m]`, with no normalisation. A file at another sample interval is resampled, and keeps " +
			"its height. A Ricker wavelet is 1 at time 0, and is cut at `±1.5/ricker` seconds." + manual,
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "wavelet", Doc: "a file: Landmark ASCII, columns of ms and amplitude, or amplitudes alone", Kind: stages.Path, Access: stages.Reads},
			{Name: "ricker", Doc: "the peak frequency of a Ricker wavelet, in place of a file", Kind: stages.Frequency, Range: stages.Above(0)},
		},
		Check: func(a *stages.Args) error {
			switch {
			case a.Has("wavelet") && a.Has("ricker"):
				return a.Errorf("ricker", "cannot be given with a wavelet file; remove one of them")
			case !a.Has("wavelet") && !a.Has("ricker"):
				return errors.New("needs a file as `wavelet`, or a peak frequency as `ricker`")
			}
			return nil
		},
		Load:  func(a *stages.Args) (any, error) { return wavelets.Load(a, "wavelet") },
		Build: buildConvolve,
	}
}

func buildConvolve(s *stages.Stage, a *stages.Args) error {
	dt, _, err := a.Time()
	if err != nil {
		return err
	}
	var taps []float64
	var origin int
	if n := s.Geometry.Samples.Count; a.Has("ricker") {
		if err := band.CheckNyquist(a, "ricker", a.Float("ricker"), dt); err != nil {
			return err
		}
		taps = ricker(a.Float("ricker")*dt, n)
		origin = len(taps) / 2
	} else if taps, origin, err = a.Loaded().([]wavelet)[0].taps(1000*dt, n); err != nil {
		return a.Errorf("wavelet", "%s: %w", a.Text("wavelet"), err)
	}
	s.Add(convolution(taps, len(taps), origin), stages.Input)
	return nil
}

// ricker returns as much of the wavelet as traces of n samples can meet. Its peak
// frequency is in cycles a sample.
func ricker(peak float64, n int) (taps []float64) {
	reach := int(min(1.5/peak+1e-9, float64(n-1)))
	for m := -reach; m <= reach; m++ {
		x := math.Pow(math.Pi*peak*float64(m), 2)
		taps = append(taps, (1-2*x)*math.Exp(-x))
	}
	return taps
}

// sincLobes is the half-width of the sinc that resamples a wavelet.
const sincLobes = 12

// taps returns w at an interval in ms, as far as traces of n samples can meet it, and the
// index of time 0.
func (w wavelet) taps(interval float64, n int) (taps []float64, origin int, err error) {
	step, last := 1.0, float64(len(w.amplitudes)-1) // in samples of w
	zero := last / 2
	if w.interval > 0 {
		step, zero = interval/w.interval, -w.first/w.interval
		if last < step && last > 0 {
			return nil, 0, errors.New("the wavelet is shorter than one sample of the data; its times must be in ms")
		}
	}
	reach := kernels.SincReach(sincLobes, max(step, 1))
	weights := make([]float64, 2*reach)
	at := func(lag int) (sum float64) {
		position, ratio := zero+float64(lag)*step, max(step, 1)
		if math.Abs(position-math.Round(position)) < 1e-6 && step < 1+1e-9 {
			position, ratio = math.Round(position), 1
		}
		if position <= -float64(reach) || position >= last+float64(reach) {
			return 0
		}
		before := math.Floor(position)
		kernels.SincWeights(weights, position-before, sincLobes, ratio)
		for t, weight := range weights {
			if k := int(before) + 1 - reach + t; k >= 0 && k < len(w.amplitudes) {
				sum += weight * w.amplitudes[k]
			}
		}
		return sum
	}
	for lag := 1 - n; lag < n; lag++ {
		taps = append(taps, at(lag))
	}
	first, end := slices.IndexFunc(taps, func(v float64) bool { return v != 0 }), len(taps)
	if first < 0 {
		return nil, 0, errors.New("the wavelet lies further from time 0 than a trace is long")
	}
	for end > n && taps[end-1] == 0 {
		end--
	}
	first = min(first, n-1)
	return slices.Clone(taps[first:end]), n - 1 - first, nil
}
