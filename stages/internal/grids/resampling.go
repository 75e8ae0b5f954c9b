package grids

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func methodParam() stages.Param {
	return stages.Param{
		Name: "method", Doc: "how to read between traces and samples; `nearest` suits classes and angles",
		Kind: stages.Text, Default: "sinc", Choices: []string{"sinc", "linear", "nearest"},
	}
}

// A resampling takes traces from one sample axis to another.
type resampling struct {
	*kernels.Interpolator
	first, step float64 // of the result, in samples of the input
	from, onto  int     // samples in a trace
	// inside holds the samples of the result that the input covers.
	inside run
}

func newResampling(from, onto volume.Samples, method string) (*resampling, error) {
	scale, ok := stages.Quantity{Value: 1, Unit: string(onto.Unit)}.In(string(from.Unit))
	if !ok {
		return nil, fmt.Errorf("one sample axis is in %s and the other in %s; convert one with `to_depth` or `to_time`", from.Unit, onto.Unit)
	}
	r := &resampling{first: (scale*onto.First - from.First) / from.Interval, step: scale * onto.Interval / from.Interval, from: from.Count, onto: onto.Count}
	first := max(math.Ceil((-kernels.Snap-r.first)/r.step), 0)
	last := min(math.Floor((float64(from.Count-1)+kernels.Snap-r.first)/r.step), float64(onto.Count-1))
	switch {
	case first > last:
		return nil, fmt.Errorf("none of the samples from %.7g to %.7g %s lies among those from %.7g to %.7g %s",
			onto.First, onto.At(onto.Count-1), onto.Unit, from.First, from.At(from.Count-1), from.Unit)
	case method == "sinc" && r.step > maxRatio:
		return nil, fmt.Errorf("a sample of the result spans %.0f of the input's, and sinc filters at most %d; `resample` first, or give `method: linear`", r.step, maxRatio)
	}
	r.inside = run{int(first), int(last-first) + 1}
	r.Interpolator = kernels.NewInterpolator(map[string]int{"nearest": 0, "linear": 1, "sinc": 8}[method], r.step)
	return r, nil
}

// scratch returns the float32s that apply needs.
func (r *resampling) scratch() int { return r.Scratch(r.from) + r.onto }

// apply fills dst with the result's samples from k on. It computes all of them, so
// that the bits do not depend on where a trace is cut.
func (r *resampling) apply(dst []float32, k int, trace, scratch []float32) {
	if len(dst) == r.onto {
		r.ReadEvery(dst, trace, r.first, r.step, scratch)
		return
	}
	whole := scratch[r.Scratch(r.from):][:r.onto]
	r.ReadEvery(whole, trace, r.first, r.step, scratch)
	copy(dst, whole[k:])
}
