package spectrum

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/band"
)

func qCompensate() stages.Operator {
	return stages.Operator{
		Name:    "q_compensate",
		Called:  []string{"inverse_q", "q_filter", "q_compensation"},
		Family:  family,
		Summary: "Inverse Q: undo absorption and dispersion",
		Doc: "The output at time `t` is the trace filtered by `(β+e)/(β²+e)·exp(2πif(s-1)t)`, where " +
			"`s = (f/reference)^(-1/πq)` and `β = exp(-πfst/q)`. `e` is such that the greatest gain is `max_gain`." + manual,
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "q", Doc: "the quality factor, from time 0 down", Kind: stages.Number, Required: true, Range: stages.AtLeast(5)},
			{Name: "max_gain", Doc: "the greatest gain, in dB", Kind: stages.Number, Default: 20, Range: stages.Between(0.01, 100)},
			{Name: "reference", Doc: "the frequency that does not move; by default, the Nyquist frequency", Kind: stages.Frequency, Range: stages.AtLeast(1)},
			{Name: "only", Doc: "what to correct; by default, both", Kind: stages.Text, Choices: []string{"phase", "amplitude"}},
		},
		Build: buildQ,
	}
}

// An inverseQ is the filter of each output sample. Times are in samples, and frequencies
// in cycles a sample.
type inverseQ struct {
	q, reference     float64
	stabiliser       float64
	amplitude, phase bool
	first            float64 // the time of the first sample
	count            int
}

const (
	// droppedEnergy is the share of each filter's energy that is cut from its tails.
	droppedEnergy = 1e-5
	// The largest matrix, in weights, and the longest transform that designs a row of it.
	mostWeights, longestTransform = 1 << 25, 1 << 16
)

func buildQ(s *stages.Stage, a *stages.Args) error {
	dt, t0, err := a.Time()
	if err != nil {
		return err
	}
	gain := math.Pow(10, a.Float("max_gain")/20)
	f := inverseQ{
		q: a.Float("q"), reference: band.Nyquist, stabiliser: 1 / (4 * gain * (gain - 1)),
		amplitude: a.Text("only") != "phase", phase: a.Text("only") != "amplitude", first: t0 / dt, count: s.Geometry.Samples.Count,
	}
	if a.Has("reference") { // which may be a sonic log's, far above the Nyquist frequency
		f.reference = a.Float("reference") * dt
	}
	// Dispersion spreads a sample over the delays between the ends of the spectrum.
	spread := max(f.first+float64(f.count), 0) * (math.Abs(f.slowness(0.002)-1) + math.Abs(f.slowness(band.Nyquist)-1))
	if spread*float64(f.count) > mostWeights || spread > longestTransform/8 {
		return a.Errorf("q", "at %g, the last of %d samples is spread over %.0f, which is too large a filter; raise q, or crop or resample the traces",
			f.q, f.count, spread)
	}
	s.Add(stages.FilterStep("", kernels.NewBanded(f.count, f.rows)), stages.Input)
	return nil
}

// slowness is relative to that at the reference frequency.
func (f inverseQ) slowness(frequency float64) float64 {
	return math.Pow(frequency/f.reference, -1/(math.Pi*f.q))
}

// rows yields the weights of each output sample, and the input at which they start.
func (f inverseQ) rows(yield func(int, []float64) bool) {
	sweep := f.newSweep(256, 0)
	for k := 0; k < f.count; {
		taps := sweep.taps(k)
		size, low, high := len(taps), 0, len(taps)
		// Each end gives up the same energy, so a symmetric filter stays so.
		allowed := droppedEnergy / 2 * floats.Dot(taps, taps)
		for left := allowed; taps[low]*taps[low] < left; low++ {
			left -= taps[low] * taps[low]
		}
		for left := allowed; taps[high-1]*taps[high-1] < left; high-- {
			left -= taps[high-1] * taps[high-1]
		}
		if wraps := min(low, size-high) < size/8; wraps && size < longestTransform {
			sweep = f.newSweep(2*size, k)
			continue
		}
		start := k - size/2
		first := min(max(start+low, 0), f.count)
		end := max(min(start+high, f.count), first)
		var inside []float64
		if end > first {
			inside = taps[first-start : end-start]
		}
		if !yield(first, inside) {
			return
		}
		k++
	}
}

// A timeSweep designs the filters of successive samples. From one to the next, the loss
// and the turn of each frequency change by constant factors.
type timeSweep struct {
	inverseQ
	fft                      *fourier.FFT
	time                     float64
	loss, lossStep, sine     []float64
	turn, turnStep, response []complex128
	weights                  []float64
}

// newSweep starts at sample k, with transforms of some size. That grows until it holds the
// delay of the high frequencies, which a shorter one would wrap round unnoticed.
func (f inverseQ) newSweep(size, k int) *timeSweep {
	s := &timeSweep{inverseQ: f, time: max(f.first+float64(k), 0)}
	for float64(size) < 4*s.time*math.Abs(f.slowness(band.Nyquist/2)-1) {
		size *= 2
	}
	s.fft, s.response, s.weights = fourier.NewFFT(size), make([]complex128, size/2+1), make([]float64, size)
	for bin := range s.response {
		frequency, decay, angle := float64(bin)/float64(size), 0.0, 0.0
		if bin > 0 && f.amplitude {
			decay = math.Pi * frequency * f.slowness(frequency) / f.q
		}
		if bin > 0 && f.phase {
			angle = 2 * math.Pi * frequency * (f.slowness(frequency) - 1)
		}
		s.loss, s.lossStep = append(s.loss, math.Exp(-decay*s.time)), append(s.lossStep, math.Exp(-decay))
		s.turn, s.turnStep = append(s.turn, cmplx.Rect(1, angle*s.time)), append(s.turnStep, cmplx.Rect(1, angle))
		s.sine = append(s.sine, f.sineTaper(frequency))
	}
	return s
}

// sineTaper fades the imaginary part of a response in the top twentieth of the spectrum.
// A real filter cannot turn the Nyquist frequency, and a jump there would ring without end.
func (f inverseQ) sineTaper(frequency float64) float64 {
	if math.Abs(f.reference-band.Nyquist) < band.Slack {
		return 1
	}
	return math.Sin(math.Pi / 2 * min((band.Nyquist-frequency)/(band.Nyquist/20), 1))
}

// taps returns the weights of output k on the inputs from k-size/2 on.
func (s *timeSweep) taps(k int) []float64 {
	if time := max(s.first+float64(k), 0); time > s.time {
		if s.time == 0 && time < 1 { // time 0 lies between two samples
			*s = *s.newSweep(len(s.weights), k)
		} else {
			for bin := range s.loss {
				s.loss[bin], s.turn[bin] = max(s.loss[bin]*s.lossStep[bin], 1e-30), s.turn[bin]*s.turnStep[bin]
			}
			s.time = time
		}
	}
	for bin, loss := range s.loss {
		gain := (loss + s.stabiliser) / (loss*loss + s.stabiliser) / float64(len(s.weights))
		s.response[bin] = complex(gain*real(s.turn[bin]), gain*imag(s.turn[bin])*s.sine[bin])
	}
	// Lag m weighs input k-m.
	s.fft.Sequence(s.weights, s.response)
	slices.Reverse(s.weights[:len(s.weights)/2+1])
	slices.Reverse(s.weights[len(s.weights)/2+1:])
	return s.weights
}
