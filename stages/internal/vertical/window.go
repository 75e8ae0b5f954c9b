package vertical

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// quarters is the points that a window has to a sample.
const quarters = 4

// A window is part of a trace, read at its ends and at each quarter sample between.
type window struct {
	from, to float64 // in samples
	curved   bool    // whether peaks lie between the points
	ends     []float32
	// inner holds every fourth point from the first, then every fourth from the
	// second, and so on: each run is a whole-sample shift, which is quick to read.
	inner []float32
	runs  [quarters + 1]int // where each starts
	first float64           // the position of inner[0]
}

// mostPoints returns how many a window can have, rounded up to whole cache lines.
func mostPoints(samples int) int { return (quarters*samples + 2 + 15) &^ 15 }

// windowScratch returns the float32s that reading a window needs: the interpolator's,
// then the points, and the position and value of each that does not slide.
func windowScratch(p *kernels.Interpolator, samples int) int {
	return p.Scratch(samples) + 4*mostPoints(samples)
}

func (w *window) read(p *kernels.Interpolator, trace, scratch []float32) {
	most := mostPoints(len(trace))
	points := scratch[p.Scratch(len(trace)):]
	at, values := kernels.Float64s(points[most:], most)[:0], points[3*most:]

	// Points near the trace's ends do not slide. They are read together, as each reading is dear.
	var gaps [2 * (quarters + 2)][]float32
	left := gaps[:0]
	slide := func(run []float32, first float64) {
		from, to := p.Slide(run, trace, first, scratch)
		if to-from == len(run) {
			return
		}
		for k := range from {
			at = append(at, first+float64(k))
		}
		for k := to; k < len(run); k++ {
			at = append(at, first+float64(k))
		}
		left = append(left, run[:from], run[to:])
	}
	w.ends = points[:2]
	slide(w.ends[:1], w.from)
	slide(w.ends[1:], w.to)
	const clearance = 2 * kernels.Snap // from the ends, so that no point is there twice
	first := math.Floor(quarters*(w.from+clearance)) + 1
	n := max(0, int(math.Ceil(quarters*(w.to-clearance))-first))
	w.inner, w.first = points[2:][:n], first/quarters
	for q := range quarters {
		w.runs[q+1] = w.runs[q] + (n-q+quarters-1)/quarters
		slide(w.inner[w.runs[q]:w.runs[q+1]], w.first+float64(q)/quarters)
	}
	if len(at) > 0 {
		p.Read(values[:len(at)], trace, at, scratch)
		for _, gap := range left {
			values = values[copy(gap, values):]
		}
	}
}

// point returns the position and value of a point. The ends are -1 and len(w.inner).
func (w *window) point(m int) (at, value float64) {
	switch {
	case m < 0:
		return w.from, float64(w.ends[0])
	case m >= len(w.inner):
		return w.to, float64(w.ends[1])
	}
	return w.first + float64(m)/quarters, float64(w.inner[w.runs[m%quarters]+m/quarters])
}

// means returns those of the values and of their squares, by the trapezoid rule.
func (w *window) means() (mean, power float64) {
	n := len(w.inner)
	a, b := float64(w.ends[0]), float64(w.ends[1])
	if n == 0 {
		return (a + b) / 2, (a*a + b*b) / 2
	}
	const step = 1.0 / quarters
	sum, squares := kernels.Moments(w.inner, 0)
	mean, power = step*sum, step*squares
	add := func(value, weight float64) { mean, power = mean+weight*value, power+weight*value*value }
	first, ofFirst := w.point(0)
	last, ofLast := w.point(n - 1)
	add(a, (first-w.from)/2)
	add(ofFirst, (first-w.from-step)/2)
	add(ofLast, (w.to-last-step)/2)
	add(b, (w.to-last)/2)
	return mean / (w.to - w.from), max(power, 0) / (w.to - w.from)
}

// extreme returns the greatest value if sign is 1, and the least if it is -1.
func (w *window) extreme(sign float64) (at, value float64) {
	at, value = w.point(-1)
	consider := func(m int) {
		if t, v := w.peak(m, sign); sign*v > sign*value || v == value && t < at {
			at, value = t, v
		}
	}
	n := len(w.inner)
	if consider(n); n == 0 {
		return at, value
	}
	consider(0)
	consider(n - 1)
	// A parabola rises above even points by at most an eighth of their range.
	low, high := kernels.Extremes(w.inner)
	switch margin := (high - low) / 8; {
	case low == high:
		return at, value
	case sign > 0:
		low = high - margin
	default:
		high = low + margin
	}
	for q := range quarters {
		for k, v := range w.inner[w.runs[q]:w.runs[q+1]] {
			if sign > 0 && v >= low || sign < 0 && v <= high {
				consider(quarters*k + q)
			}
		}
	}
	return at, value
}

// peak returns point m, or if that is a peak the vertex of the parabola through it.
func (w *window) peak(m int, sign float64) (at, value float64) {
	if at, value = w.point(m); !w.curved || m == len(w.inner) {
		return at, value
	}
	before, ofBefore := w.point(m - 1)
	after, ofAfter := w.point(m + 1)
	if sign*value <= sign*ofBefore || sign*value < sign*ofAfter {
		return at, value
	}
	rise, fall := (value-ofBefore)/(at-before), (ofAfter-value)/(after-at)
	bend := (fall - rise) / (after - before)
	slope := rise + bend*(at-before)
	return at - slope/(2*bend), value - slope*slope/(4*bend)
}

// statistic returns the measure of a window that has a name.
func statistic(name string, axis volume.Samples) func(window) float64 {
	extreme := func(sign float64) func(window) float64 {
		return func(w window) float64 { _, value := w.extreme(sign); return value }
	}
	timeOf := func(sign float64) func(window) float64 {
		return func(w window) float64 { at, _ := w.extreme(sign); return axis.First + at*axis.Interval }
	}
	least, greatest := extreme(-1), extreme(1)
	return map[string]func(window) float64{
		"value":       func(w window) float64 { return float64(w.ends[0]) },
		"mean":        func(w window) float64 { mean, _ := w.means(); return mean },
		"rms":         func(w window) float64 { _, power := w.means(); return math.Sqrt(power) },
		"sum":         func(w window) float64 { mean, _ := w.means(); return mean * (w.to - w.from) },
		"min":         least,
		"max":         greatest,
		"max_abs":     func(w window) float64 { return max(-least(w), greatest(w)) },
		"time_of_min": timeOf(-1),
		"time_of_max": timeOf(1),
	}[name]
}
