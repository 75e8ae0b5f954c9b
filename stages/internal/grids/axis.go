package grids

import (
	"math"
)

// snapBins is how near to a line, in the smallest bin of either grid, is on it.
const snapBins = 0.01

// An axis weighs the lines of one lateral axis of an input.
type axis struct {
	count int
	// snap is how near to a line is on it, and margin how far outside the first and
	// the last is moved onto them.
	snap, margin float64
}

// A run is some neighbouring lines.
type run struct{ first, count int }

func (r run) end() int { return r.first + r.count }

func (r run) union(other run) run {
	if r.count == 0 {
		return other
	}
	if other.count == 0 {
		return r
	}
	first := min(r.first, other.first)
	return run{first, max(r.end(), other.end()) - first}
}

// settle returns the position at which the axis is read for another, and whether
// that is near enough for any line to have a weight.
func (a *axis) settle(at float64) (float64, bool) {
	last := float64(a.count - 1)
	if nearest := min(max(at, 0), last); math.Abs(at-nearest) <= a.margin+a.snap {
		at = nearest
	}
	if line := math.Round(at); math.Abs(at-line) <= a.snap {
		at = line
	}
	return at, at > -1 && at < last+1
}

// reach returns the lines that have a weight, for a half-width.
func (a *axis) reach(at float64, half int) run {
	line := math.Floor(at)
	if line == at {
		return run{int(line), 1}
	}
	return run{int(line), 2}
}

// widest returns the most lines that have a weight at any position.
func (a *axis) widest() int { return 2 }

// appendWeights appends the weight of each line in reach.
func (a *axis) appendWeights(weights []float32, at float64, half int) []float32 {
	if past := at - math.Floor(at); past > 0 {
		return append(weights, float32(1-past), float32(past))
	}
	return append(weights, 1)
}

// clip returns the part of a run that exists.
func (a *axis) clip(r run) run {
	first := max(r.first, 0)
	return run{first, max(min(r.end(), a.count)-first, 0)}
}

// needs returns lines that hold all that is read for the positions from low to high.
func (a *axis) needs(low, high float64) run {
	room := float64(a.widest()/2) + a.margin + a.snap
	// Limits keep a far position within the range of int.
	first, last := min(max(low-room, 0), float64(a.count)), min(max(high+room, -1), float64(a.count-1))
	return run{int(math.Ceil(first)), max(int(math.Floor(last))-int(math.Ceil(first))+1, 0)}
}
