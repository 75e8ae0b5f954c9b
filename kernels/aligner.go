package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// An Aligner has the steps that find how much later one survey is than another, in
// samples. Each takes whole traces, in windows of planes with a halo of [Aligner.Halo],
// and sums them under a squared cosine on each axis. A trace counts only if every one of
// the presences has it.
type Aligner struct {
	across, along []float32
	ones          []float32 // a trace of them
	limit         float32
}

// NewAligner returns the one for traces of so many samples, whose sums span a width of
// traces and a window of samples, both odd. Shifts stay within the limit.
func NewAligner(samples, width, window int, limit float64) *Aligner {
	g := &Aligner{across: squaredCosine(width), along: squaredCosine(window), ones: make([]float32, samples), limit: float32(limit)}
	fill(g.ones, 1)
	return g
}

func squaredCosine(size int) []float32 {
	taps := make([]float32, size)
	for t := range taps {
		c := math.Cos(math.Pi * float64(t-size/2) / float64(size+1))
		taps[t] = float32(c * c / float64(size))
	}
	return taps
}

// Halo returns the input that each step needs on each side.
func (g *Aligner) Halo() [3]int { return [3]int{len(g.across) / 2, len(g.across) / 2, 0} }

// Scratch returns the float32s of working space that any step needs.
func (g *Aligner) Scratch(rows, cols int) int {
	return (7*rows+len(g.across)+1)*wholeLines(cols) + wholeLines(len(g.along)+derivativeTaps)
}

// planes cuts n planes like the given one from scratch, and returns the rest.
func (g *Aligner) planes(like Plane, n int, scratch []float32) (planes [6]Plane, rest []float32) {
	stride := wholeLines(like.Cols)
	for p := range n {
		planes[p], scratch = Plane{Data: scratch[:like.Rows*stride], Rows: like.Rows, Cols: like.Cols, Stride: stride}, scratch[like.Rows*stride:]
	}
	return planes, scratch
}

// sum sets dst to the windowed sum of a(t+lag)·b(t). Nil stands for ones.
func (g *Aligner) sum(dst Plane, a, b []Plane, lag int, present []Presence, scratch []float32) {
	row := func(window []Plane, i, j int) []float32 {
		if window == nil {
			return g.ones
		}
		return window[i].Row(j)
	}
	stride, rows := wholeLines(dst.Cols), dst.Rows+len(g.across)-1
	from, to := overlap(dst.Cols, lag)
	clear(scratch[:rows*stride])
	for j := range rows {
		for i, weight := range g.across {
			if from < to && allHave(present, i, j) {
				simd.Blend(scratch[j*stride:][from:to], row(a, i, j)[from+lag:], row(b, i, j)[from:], weight)
			}
		}
	}
	padded := scratch[rows*stride:][:dst.Cols+len(g.along)-1]
	clear(padded)
	for j := range dst.Rows {
		simd.Correlate(padded[len(g.along)/2:][:dst.Cols], scratch[j*stride:], stride, g.across)
		simd.CorrelateAlong(dst.Row(j), padded, g.along)
	}
}

// overlap returns the samples t of a trace for which t+lag is in it too.
func overlap(samples, lag int) (from, to int) { return max(0, -lag), min(samples, samples-lag) }

func allHave(present []Presence, i, j int) bool {
	for _, p := range present {
		if !p.Has(i, j) {
			return false
		}
	}
	return true
}

// Lags sets dst to the whole lag at which in is most like to, refined by a parabola.
func (g *Aligner) Lags(dst Plane, in, to []Plane, present []Presence, scratch []float32) {
	p, scratch := g.planes(dst, 6, scratch)
	ofIn, ofTo, best, before, here, after := p[0], p[1], p[2], p[3], p[4], p[5]
	g.sum(ofIn, in, in, 0, present, scratch)
	g.sum(ofTo, to, to, 0, present, scratch)
	fill(best.Data, -math.MaxFloat32)
	for j := range dst.Rows {
		clear(dst.Row(j))
	}
	most := min(int(g.limit), dst.Cols-1)
	for lag := -most - 1; lag <= most+1; lag++ {
		before, here, after = here, after, before
		g.sum(after, in, to, lag, present, scratch)
		from, end := overlap(dst.Cols, lag)
		for j := range dst.Rows {
			row := after.Row(j)
			clear(row[:from])
			clear(row[end:])
			if from < end {
				simd.Likeness(row[from:end], row[from:], ofIn.Row(j)[from+lag:], ofTo.Row(j)[from:])
			}
			if lag > -most {
				simd.BestLag(dst.Row(j), best.Row(j), before.Row(j), here.Row(j), row, float32(lag-1))
			}
		}
	}
}

// Mean sets dst to the windowed mean of shifts.
func (g *Aligner) Mean(dst Plane, shifts []Plane, present []Presence, scratch []float32) {
	p, scratch := g.planes(dst, 1, scratch)
	g.sum(dst, shifts, nil, 0, present, scratch)
	g.sum(p[0], nil, nil, 0, present, scratch)
	for j := range dst.Rows {
		simd.OverOrZero(dst.Row(j), dst.Row(j), p[0].Row(j))
	}
}

const derivativeTaps = 7

// Compare scales warped to the energy of to. It sets slope to the derivative of
// their mean, and residual to what is left of to.
func (g *Aligner) Compare(slope, residual Plane, warped, to []Plane, present []Presence, scratch []float32) {
	p, scratch := g.planes(slope, 2, scratch)
	g.sum(p[0], to, to, 0, present, scratch)
	g.sum(p[1], warped, warped, 0, present, scratch)
	derivative := [derivativeTaps]float32{-1. / 60, 3. / 20, -3. / 4, 0, 3. / 4, -3. / 20, 1. / 60}
	middle, padded := len(g.across)/2, scratch[:slope.Cols+derivativeTaps-1]
	clear(padded)
	for j := range slope.Rows {
		copy(residual.Row(j), warped[middle].Row(middle+j))
		simd.Balance(padded[derivativeTaps/2:][:slope.Cols], residual.Row(j), to[middle].Row(middle+j), p[0].Row(j), p[1].Row(j))
		simd.CorrelateAlong(slope.Row(j), padded, derivative[:])
	}
}

// Refine sets dst to shifts plus the change that best explains the residual.
func (g *Aligner) Refine(dst Plane, shifts, slope, residual []Plane, present []Presence, scratch []float32) {
	p, scratch := g.planes(dst, 2, scratch)
	g.sum(p[0], slope, residual, 0, present, scratch)
	g.sum(p[1], slope, slope, 0, present, scratch)
	middle := len(g.across) / 2
	for j := range dst.Rows {
		simd.Nudge(dst.Row(j), shifts[middle].Row(middle+j), p[0].Row(j), p[1].Row(j), g.limit)
	}
}
