package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A VelocityScan measures the semblance of a gather along the hyperbolas of some
// velocities (Neidell and Taner 1971).
type VelocityScan struct {
	Samples int
	// First is the time of the first sample, and Interval that between two, in seconds.
	First, Interval float64
	// Velocities rise evenly.
	Velocities []float64
	// Window is the odd number of samples over which energy is summed.
	Window int
	// Stretch is the greatest t/t0 - 1 that is not muted.
	Stretch float64
}

// leastFold stands for any lower count of live samples, so that a lone trace does not score 1.
const leastFold = 4

// A scanning is the working space of a scan.
type scanning struct {
	*VelocityScan
	traces                Plane // each followed by zeros
	offsets               []float32
	times, at             []float32
	sums, squares, counts []float32 // the first two within margins
	energy                []float32
}

func (s *VelocityScan) margin() int { return wholeLines(s.Window / 2) }

// Scratch returns the float32s of working space that [VelocityScan.Semblance] needs for
// a gather of at most fold traces.
func (s *VelocityScan) Scratch(fold int) int {
	return fold*wholeLines(s.Samples+simd.Overreach) + 6*wholeLines(s.Samples) + 4*s.margin()
}

func (s *VelocityScan) start(traces Plane, offsets []float32, scratch *[]float32) scanning {
	n, stride := wholeLines(s.Samples), wholeLines(s.Samples+simd.Overreach)
	w := scanning{
		VelocityScan: s, traces: Plane{take(scratch, traces.Rows*stride), traces.Rows, stride, stride}, offsets: offsets,
		times: take(scratch, n), at: take(scratch, n), counts: take(scratch, n), energy: take(scratch, s.Samples),
		sums: take(scratch, n+2*s.margin()), squares: take(scratch, n+2*s.margin()),
	}
	for j := range traces.Rows {
		pad(w.traces.Row(j), traces.Row(j), 0)
	}
	for k := range w.times {
		w.times[k] = max(float32(s.First/s.Interval)+float32(k), 0)
	}
	return w
}

// Semblance sets a row of dst for each velocity.
func (s *VelocityScan) Semblance(dst, traces Plane, offsets, scratch []float32) {
	w := s.start(traces, offsets, &scratch)
	for n, velocity := range s.Velocities {
		w.semblance(dst.Row(n), velocity)
	}
}

// semblance also leaves the counts of live samples, and the energy of their sum.
func (w *scanning) semblance(dst []float32, velocity float64) {
	clear(w.sums)
	clear(w.squares)
	clear(w.counts)
	n, margin := w.Samples, w.margin()
	sums, squares := w.sums[margin:], w.squares[margin:]
	// Times count samples from here on.
	first, slowness, muted := w.First/w.Interval, 1/(velocity*w.Interval), 1/math.Sqrt(w.Stretch*(2+w.Stretch))
	end := max(first+float64(n), 0)
	for j, offset := range w.offsets {
		lag := math.Abs(float64(offset)) * slowness
		top, base := math.Ceil(lag*muted-first), math.Ceil(math.Sqrt(end*end-lag*lag)-first)
		if !(top < base && base > 0 && top < float64(n)) { // base is NaN if the trace ends too soon
			continue
		}
		unmuted := 0
		if top > 0 {
			unmuted = int(top)
		}
		from, to := unmuted&^(lanes-1), wholeLines(min(int(base), n))
		simd.Hypotenuse(w.at[from:to], w.times[from:], float32(lag), float32(first))
		simd.AddMovedOut(sums[from:], squares[from:], w.counts[from:], w.traces.Row(j), w.at[from:to], w.at[unmuted])
	}
	clear(sums[n:])
	clear(squares[n:])
	simd.ScanTerms(sums[:n], squares, w.counts, leastFold)
	simd.ScanRatio(dst, w.energy, w.sums[margin-w.Window/2:], w.squares[margin-w.Window/2:], w.Window)
}
