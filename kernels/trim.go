package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A Trimmer shifts each trace of a gather, whole, to match the stack of the others.
type Trimmer struct {
	Samples int
	// From and To bound the samples that are compared.
	From, To int
	// Limit is the greatest shift, in samples.
	Limit float64
}

const trimPasses, lagsAtOnce = 3, 9

// reach is the farthest lag that a peak may have, and margin the zeros around a trace.
func (t Trimmer) reach() int  { return int(math.Ceil(t.Limit)) }
func (t Trimmer) margin() int { return wholeLines(t.reach() + lagsAtOnce + lanes) }

// pitch is from one padded trace to the next, which share a margin.
func (t Trimmer) pitch() int { return wholeLines(t.Samples) + t.margin() }

// Scratch returns the float32s of working space for a gather of at most fold traces.
func (t Trimmer) Scratch(fold int) int {
	return fold*t.pitch() + t.margin() + 2*wholeLines(t.Samples) + 2*wholeLines(fold) + wholeLines(2*t.reach()+2+lagsAtOnce) + lagsAtOnce*lanes
}

// Apply sets dst to the traces of src, shifted.
func (t Trimmer) Apply(dst, src Plane, scratch []float32) {
	total, traces := take(&scratch, t.To-t.From), take(&scratch, src.Rows*t.pitch()+t.margin())
	pilot, shifts, found := take(&scratch, wholeLines(len(total))), take(&scratch, src.Rows), take(&scratch, src.Rows)
	padded := func(n int) []float32 { return traces[n*t.pitch():][:t.pitch()+t.margin()] }
	clear(pilot)
	clear(shifts)
	clear(total)
	for n := range src.Rows {
		pad(padded(n), src.Row(n), t.margin())
		simd.Mix(total, total, src.Row(n)[t.From:], 1, 1)
	}
	for pass, current := 1, src; pass <= trimPasses; pass, current = pass+1, dst {
		for n := range src.Rows {
			// A trace's own noise would pin its lag at zero.
			simd.Mix(pilot[:len(total)], total, current.Row(n)[t.From:], 1, -1)
			found[n] = t.lag(pilot, padded(n), scratch)
		}
		t.settle(shifts, found)
		clear(total)
		for n, shift := range shifts {
			if t.shift(dst.Row(n), padded(n), float64(shift)); pass < trimPasses {
				simd.Mix(total, total, dst.Row(n)[t.From:], 1, 1)
			}
		}
	}
}

// lag returns how much later a trace is than the pilot, or NaN if they are nowhere alike.
func (t Trimmer) lag(pilot, padded, scratch []float32) float32 {
	reach := t.reach()
	sums, scores := take(&scratch, lagsAtOnce*lanes), scratch
	for first := 0; first < 2*reach+3; first += lagsAtOnce {
		simd.NineLags(sums, pilot, padded[t.margin()+t.From-reach-1+first:], len(pilot)/lanes)
		for n := range lagsAtOnce {
			scores[first+n] = sumOfLanes((*[lanes]float32)(sums[n*lanes:]))
		}
	}
	best := reach + 1
	for n := 1; n <= 2*reach+1; n++ {
		if scores[n] > scores[best] {
			best = n
		}
	}
	if !(scores[best] > 0) {
		return float32(math.NaN())
	}
	return float32(best-reach-1) + vertex(scores[best-1], scores[best], scores[best+1])
}

func sumOfLanes(v *[lanes]float32) float32 {
	four := func(n int) float32 { return v[n] + v[n+1] + (v[n+2] + v[n+3]) }
	return four(0) + four(4) + (four(8) + four(12))
}

// vertex places the top of the parabola through three values, within half a step of the middle one.
func vertex(before, here, after float32) float32 {
	if bend := 2*here - before - after; bend > 0 {
		return min(max((after-before)/(2*bend), -0.5), 0.5)
	}
	return 0
}

// settle moves the shifts to the lags that were found, less their mean.
func (t Trimmer) settle(shifts, found []float32) {
	var count, sum float32
	for _, lag := range found {
		if !math.IsNaN(float64(lag)) {
			count++
		}
	}
	for n, lag := range found {
		// The others move too. Going all the way, two traces would just change places.
		if found[n] = shifts[n] + (lag-shifts[n])*(count-1)/count; !math.IsNaN(float64(lag)) {
			sum += found[n]
		}
	}
	for n, lag := range found {
		if shifts[n] = 0; !math.IsNaN(float64(lag)) {
			shifts[n] = min(max(lag-sum/count, float32(-t.Limit)), float32(t.Limit))
		}
	}
}

// shift sets dst[k] to the trace at k + by.
func (t Trimmer) shift(dst, padded []float32, by float64) {
	if nearest := math.Round(by); math.Abs(by-nearest) <= Snap {
		by = nearest
	}
	whole := math.Floor(by)
	weights := simd.DelayWeights(float32(by - whole))
	simd.Delay(dst, padded[t.margin()+int(whole)-3:], weights[:])
	if beyond := min(int(math.Ceil(math.Abs(by))), len(dst)); by < 0 {
		clear(dst[:beyond])
	} else {
		clear(dst[len(dst)-beyond:])
	}
}
