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

const trimPasses = 3

// reach is the farthest lag that a peak may have, and margin the zeros around a trace.
func (t Trimmer) reach() int  { return int(math.Ceil(t.Limit)) }
func (t Trimmer) margin() int { return wholeLines(t.reach() + 8 + lanes) }

// Scratch returns the float32s of working space for a gather of at most fold traces.
func (t Trimmer) Scratch(fold int) int {
	return 3*wholeLines(t.Samples) + 2*t.margin() + 2*wholeLines(fold) + wholeLines(2*t.reach()+6) + 4*lanes
}

// Apply sets dst to the traces of src, shifted.
func (t Trimmer) Apply(dst, src Plane, scratch []float32) {
	total, padded := take(&scratch, t.To-t.From), take(&scratch, t.Samples+2*t.margin())
	pilot, shifts, found := take(&scratch, wholeLines(len(total))), take(&scratch, src.Rows), take(&scratch, src.Rows)
	clear(pilot)
	clear(shifts)
	for pass, current := 0, src; pass < trimPasses; pass, current = pass+1, dst {
		clear(total)
		for n := range src.Rows {
			simd.Mix(total, total, current.Row(n)[t.From:], 1, 1)
		}
		for n := range src.Rows {
			// A trace's own noise would pin its lag at zero.
			simd.Mix(pilot[:len(total)], total, current.Row(n)[t.From:], 1, -1)
			pad(padded, src.Row(n), t.margin())
			found[n] = t.lag(pilot, padded, scratch)
		}
		t.settle(shifts, found)
		for n, shift := range shifts {
			pad(padded, src.Row(n), t.margin())
			t.shift(dst.Row(n), padded, float64(shift))
		}
	}
}

// lag returns how much later a trace is than the pilot, or NaN if they are nowhere alike.
func (t Trimmer) lag(pilot, padded, scratch []float32) float32 {
	reach := t.reach()
	sums, scores := take(&scratch, 4*lanes), scratch
	for first := 0; first < 2*reach+3; first += 4 {
		simd.FourLags(sums, pilot, padded[t.margin()+t.From-reach-1+first:], len(pilot)/lanes)
		var a, b, c, d float32
		for n, v := range sums[:lanes] {
			a, b, c, d = a+v, b+sums[lanes+n], c+sums[2*lanes+n], d+sums[3*lanes+n]
		}
		scores[first], scores[first+1], scores[first+2], scores[first+3] = a, b, c, d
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
	simd.Delay(dst, padded[t.margin()+int(whole)-3:], float32(by-whole))
	if beyond := min(int(math.Ceil(math.Abs(by))), len(dst)); by < 0 {
		clear(dst[:beyond])
	} else {
		clear(dst[len(dst)-beyond:])
	}
}
