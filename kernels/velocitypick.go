package kernels

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// What steers a pick. Times are in seconds.
const (
	chanceFold    = 3    // semblance below this over the fold is put down to noise
	balanceReach  = 0.1  // an event is weighed against the loudest this near
	pathStep      = 0.02 // between the nodes of the path
	pathStiffness = 0.02 // the cost of ∫(d ln v/dt)² dt, against ∫gain dt
	pathSlack     = 2    // velocities each side of the path in which a peak is sought
	pickSmoothing = 0.04
	faintest      = 0.02 // of the greatest weight; beyond the last that is greater, a pick is level
)

// samplesIn returns a time as a count of samples, from 1 to all.
func (s *VelocityScan) samplesIn(seconds float64) int {
	return int(min(max(math.Round(seconds/s.Interval), 1), float64(s.Samples)))
}

func (s *VelocityScan) nodes() int { return (s.Samples-1)/s.samplesIn(pathStep) + 1 }

// PickScratch is [VelocityScan.Scratch] for [VelocityScan.Pick].
func (s *VelocityScan) PickScratch(fold int) int {
	n, count := wholeLines(s.Samples), len(s.Velocities)
	return s.Scratch(fold) + (2*count+10)*n + wholeLines(2*s.samplesIn(balanceReach)) + (s.nodes()+1)*wholeLines(count) + wholeLines(s.nodes())
}

// Pick sets dst to a smooth velocity through the peaks of semblance, and reports whether
// there were any.
func (s *VelocityScan) Pick(dst []float32, traces Plane, offsets, scratch []float32) bool {
	n, count, reach := s.Samples, len(s.Velocities), s.samplesIn(balanceReach)
	panel := func() Plane { return Plane{take(&scratch, count*wholeLines(n)), count, n, wholeLines(n)} }
	semblance, gain, loudest, nearby := panel(), panel(), take(&scratch, n+2*reach), take(&scratch, n)
	clear(loudest)
	w := s.start(traces, offsets, &scratch)
	for v, velocity := range s.Velocities {
		w.semblance(semblance.Row(v), velocity)
		simd.ScanGain(gain.Row(v), loudest[reach:], semblance.Row(v), w.energy, w.counts, chanceFold)
	}
	simd.RunningMax(nearby, loudest, 2*reach+1)
	for v := range count {
		simd.OverOrZero(gain.Row(v), gain.Row(v), nearby)
	}
	path := int32s(take(&scratch, s.nodes()))
	peaks, weights := Float64s(take(&scratch, 2*n), n), Float64s(take(&scratch, 2*n), n)
	s.findPath(path, gain, scratch)
	for k := range n {
		peaks[k], weights[k] = s.peakNear(int(path[k/s.samplesIn(pathStep)]), k, semblance, gain)
	}
	return s.smooth(dst, peaks, weights, scratch)
}

// findPath chooses a velocity for each node, by dynamic programming.
func (s *VelocityScan) findPath(path []int32, gain Plane, scratch []float32) {
	step, count := s.samplesIn(pathStep), gain.Rows
	places, best := take(&scratch, count), Plane{scratch, len(path), count, wholeLines(count)}
	// Scores are in units of the sample interval.
	scale := math.Sqrt(pathStiffness/float64(step)) / s.Interval
	for v, velocity := range s.Velocities {
		places[v] = float32(scale * math.Log(velocity/s.Velocities[0]))
		row, k := gain.Row(v), 0
		for at := v; k < len(row); at += best.Stride {
			var sum float32
			for end := min(k+step, len(row)); k < end; k++ {
				sum += row[k]
			}
			best.Data[at] = sum
		}
	}
	for node := 1; node < len(path); node++ {
		simd.AddBestStep(best.Row(node), best.Row(node-1), places, count)
	}
	for node := len(path) - 1; node >= 0; node-- {
		most := float32(-1)
		path[node] = 0
		for v, score := range best.Row(node) {
			if node < len(path)-1 {
				jump := places[v] - places[path[node+1]]
				score -= jump * jump
			}
			if score > most {
				most, path[node] = score, int32(v)
			}
		}
	}
}

// peakNear places the peak of semblance at sample k that is near a velocity of the scan.
// Its weight is 0 if there is none.
func (s *VelocityScan) peakNear(near, k int, semblance, gain Plane) (velocity, weight float64) {
	at := func(v int) float32 { return semblance.Data[v*semblance.Stride+k] }
	best := near
	for v := max(near-pathSlack, 0); v <= min(near+pathSlack, semblance.Rows-1); v++ {
		if at(v) > at(best) {
			best = v
		}
	}
	if best == 0 || best == semblance.Rows-1 || at(best) < at(best-1) || at(best) < at(best+1) {
		return 0, 0
	}
	g := float64(gain.Row(best)[k])
	return s.Velocities[best] + float64(vertex(at(best-1), at(best), at(best+1)))*(s.Velocities[1]-s.Velocities[0]), g * g
}

// smooth sets dst to the curve that best trades nearness to the peaks for straightness.
func (s *VelocityScan) smooth(dst []float32, peaks, weights []float64, scratch []float32) bool {
	most, mean := slices.Max(weights), 0.0
	if !(most > 0) {
		return false
	}
	first, last := len(weights), 0
	for k, w := range weights {
		if mean += w / float64(len(weights)); w > faintest*most {
			first, last = min(first, k), k
		}
	}
	if first < last {
		whittaker(peaks, weights, mean*math.Pow(pickSmoothing/s.Interval, 4), Float64s(scratch, 2*len(peaks)))
	}
	for k := range dst {
		dst[k] = float32(min(max(peaks[min(max(k, first), last)], s.Velocities[0]), s.Velocities[len(s.Velocities)-1]))
	}
	return true
}

// whittaker replaces y by the v that minimises Σw(v - y)² + stiffness·Σ(Δ²v)². At least
// two weights are positive. It factors the five diagonals as LDLᵀ, with L in scratch.
func whittaker(y, w []float64, stiffness float64, scratch []float64) {
	n := len(y)
	near, far := scratch[:n], scratch[n:2*n]
	// bends is the stiffness if a second difference is centred on sample k.
	bends := func(k int) float64 {
		if k < 1 || k > n-2 {
			return 0
		}
		return stiffness
	}
	var d1, d2, near1, far1, far2, z1, z2 float64 // of the samples one and two before
	for k := range y {
		d := w[k] + bends(k-1) + 4*bends(k) + bends(k+1) - near1*near1*d1 - far2*far2*d2
		z, over := w[k]*y[k]-near1*z1-far2*z2, 1/d
		near[k], far[k], y[k] = (-2*(bends(k)+bends(k+1))-near1*far1*d1)*over, bends(k+1)*over, z*over
		d1, d2, near1, far1, far2, z1, z2 = d, d1, near[k], far[k], far1, z, z1
	}
	var v1, v2 float64
	for k := n - 1; k >= 0; k-- {
		y[k] -= near[k]*v1 + far[k]*v2
		v1, v2 = y[k], v1
	}
}
