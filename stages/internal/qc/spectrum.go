package qc

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

const (
	spectrumTraces = 2000    // about as many are transformed
	spectrumUnit   = 1 << 40 // an amplitude of 1 in the tally
	longestWindow  = 256     // samples
	shortestTrace  = 8       // that has a spectrum worth drawing
)

// A spectrum sums the amplitude spectra of traces from all over the survey.
// Each is scaled to unit energy, so that fixed point suits data of any size.
type spectrum struct {
	offset    int    // in the tally
	threshold uint64 // the share of the traces that is used, of 2^64
	taper     []float64

	// Workers share one transform, since so few traces need it.
	mu           sync.Mutex
	fft          *fourier.FFT
	window       []float64
	coefficients []complex128
	power        []float64
}

func newSpectrum(l *layout, traces int64, samples int) *spectrum {
	if samples < shortestTrace {
		return &spectrum{}
	}
	n := min(samples, longestWindow)
	s := &spectrum{
		offset:       l.takeSums(longestWindow/2 + 1),
		threshold:    math.MaxUint64,
		taper:        make([]float64, n),
		fft:          fourier.NewFFT(longestWindow),
		window:       make([]float64, longestWindow),
		coefficients: make([]complex128, longestWindow/2+1),
		power:        make([]float64, longestWindow/2+1),
	}
	if traces > spectrumTraces {
		s.threshold = math.MaxUint64 / uint64(traces) * spectrumTraces
	}
	for k := range s.taper {
		s.taper[k] = math.Pow(math.Sin(math.Pi*(float64(k)+0.5)/float64(n)), 2)
	}
	return s
}

// bins returns the number of frequencies from zero to Nyquist.
func (s *spectrum) bins() int { return len(s.power) }

func (s *spectrum) add(sums []int64, number int64, trace []float32) {
	if s.fft == nil || uint64(number)*goldenSection > s.threshold {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.power)
	// Welch's method: windows that overlap by at least half cover the trace.
	n := len(s.taper)
	gaps := (len(trace) - n + n/2 - 1) / (n / 2)
	for w := range gaps + 1 {
		s.addWindow(trace[w*(len(trace)-n)/max(gaps, 1):][:n])
	}
	if energy := floats.Sum(s.power); energy > 0 {
		for bin, power := range s.power {
			sums[s.offset+bin] += int64(math.Sqrt(power/energy) * spectrumUnit)
		}
	}
}

func (s *spectrum) addWindow(samples []float32) {
	window := s.window[:len(samples)] // the rest stays zero
	for k, x := range samples {
		window[k] = float64(x) - float64(samples[0]) // exactly zero on a constant trace
	}
	// Removing the plain mean would leave a false peak at zero frequency.
	floats.AddConst(-floats.Dot(window, s.taper)/floats.Sum(s.taper), window)
	floats.Mul(window, s.taper)
	for bin, c := range s.fft.Coefficients(s.coefficients, s.window) {
		s.power[bin] += real(c)*real(c) + imag(c)*imag(c)
	}
}

// decibels returns each bin relative to the highest, or nil if no trace varies.
func (s *spectrum) decibels(sums []int64) []float64 {
	levels := make([]float64, s.bins())
	var peak float64
	for bin := range levels {
		levels[bin] = float64(sums[s.offset+bin])
		peak = max(peak, levels[bin])
	}
	if peak == 0 {
		return nil
	}
	for bin, amplitude := range levels {
		levels[bin] = 20 * math.Log10(amplitude/peak)
	}
	return levels
}
