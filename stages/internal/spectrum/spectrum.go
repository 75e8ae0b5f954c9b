// Package spectrum holds the operators that reshape the wavelet: they whiten it, undo
// absorption, deconvolve it, replace it, or turn the data into impedance.
package spectrum

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

const (
	family     = "Spectral shaping and inversion"
	wholeTrace = "whole trace"
	manual     = " See [Processing](processing.md#spectrum)."

	// longestFilter, in samples, bounds the time and the memory that a design takes.
	longestFilter = 4001
)

// Operators returns the operators of this family.
func Operators() []stages.Operator {
	return []stages.Operator{whiten(), qCompensate(), decon(), convolve(), match(), colouredInversion()}
}

func prewhitenParam() stages.Param {
	return stages.Param{
		Name: "prewhiten", Doc: "white noise that the design assumes, in percent of the power",
		Kind: stages.Number, Default: 0.1, Range: stages.Between(0, 100),
	}
}

// prewhitening returns the share that is added to a zero-lag autocorrelation. It is never
// less than the rounding of float32 sums, which could otherwise make a system indefinite.
func prewhitening(a *stages.Args) float64 { return max(a.Float("prewhiten")/100, 1e-6) }

func floorParam() stages.Param {
	return stages.Param{
		Name: "floor", Doc: "how many dB below its peak the spectrum is still raised",
		Kind: stages.Number, Default: 30, Range: stages.Between(0, 120),
	}
}

// powerFloor returns the floor as a share of the greatest power.
func powerFloor(a *stages.Args) float64 { return math.Pow(10, -a.Float("floor")/10) }

func designParam() stages.Param {
	return stages.Param{
		Name: "design", Doc: "the first and last time that the filter is fitted to; by default, all",
		Kind: stages.Position, Count: 2, Span: true,
	}
}

// A span is the samples of a trace from first up to, but not including, end.
type span struct{ first, end int }

func (s span) len() int { return max(s.end-s.first, 0) }

// live narrows s to lie between the first and the last sample of a trace that is not zero.
func (s span) live(trace []float32) span {
	for s.first < s.end && trace[s.first] == 0 {
		s.first++
	}
	for s.first < s.end && trace[s.end-1] == 0 {
		s.end--
	}
	return s
}

// designSpan returns the samples that a filter is fitted to. If the workflow limits
// them, there must be at least as many as are needed.
func designSpan(a *stages.Args, axis volume.Samples, needed int) (span, error) {
	if !a.Has("design") {
		return span{0, axis.Count}, nil
	}
	const slack = 1e-6 // of a sample
	ends := a.Floats("design")
	index := func(v float64) float64 { return min(max((v-axis.First)/axis.Interval, -1), float64(axis.Count)) }
	s := span{max(int(math.Ceil(index(ends[0])-slack)), 0), min(int(math.Floor(index(ends[1])+slack))+1, axis.Count)}
	if needed = min(needed, axis.Count); s.len() < needed {
		return s, a.Errorf("design", "%g to %g %s holds %d samples of traces that run from %g to %g %[3]s, but the filter needs %[7]d; widen it",
			ends[0], ends[1], axis.Unit, s.len(), axis.First, axis.At(axis.Count-1), needed)
	}
	return s, nil
}

// convolution returns the step that convolves each trace with so many taps, of which the
// one at origin is that of time 0. If taps is nil, they are what the stage's sweep found.
func convolution(taps []float64, count, origin int) stages.Step {
	return stages.Step{
		Trace: true, Anywhere: true,
		Scratch: func(_, cols int) int { return kernels.ConvolveScratch(cols, count) },
		Run: func(c *stages.Call) error {
			taps := taps
			if taps == nil {
				taps = c.Facts[:count]
			}
			kernels.Convolve(c.Out[0], c.In[0][0], taps, origin, c.Scratch)
			return nil
		},
	}
}
