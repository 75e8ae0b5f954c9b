package grids

import (
	"math"

	"github.com/seispipe/pipe/kernels"
)

// snapBins is how near to a line, in the smallest bin of either grid, is on it.
const snapBins = 0.01

// The half-widths of stencils. Those between linear and sinc are shorter sincs.
const nearest, linear, sinc = 0, 1, 4

// An axis weighs the lines of one lateral axis of an input.
type axis struct {
	count int
	// snap is how near to a line is on it, and margin how far outside the first and
	// the last is moved onto them.
	snap, margin float64
	// tables holds, for each half-width of sinc, the taps at even fractions of a line.
	tables    [sinc + 1][]taps
	sincReach int // in lines, on each side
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
	if inside := min(max(at, 0), last); math.Abs(at-inside) <= a.margin+a.snap {
		at = inside
	}
	if line := math.Round(at); math.Abs(at-line) <= a.snap {
		at = line
	}
	return at, at > -1 && at < last+1
}

// reach returns the lines that have a weight.
func (a *axis) reach(at float64, half int) run {
	switch line := math.Floor(at); {
	case half == nearest:
		return run{int(math.Round(at)), 1}
	case half > linear:
		t := a.tabled(at, half)
		return run{int(line) + t.first, len(t.weights)}
	case line == at:
		return run{int(line), 1}
	default:
		return run{int(line), 2}
	}
}

// widest returns the most lines that have a weight at any position.
func (a *axis) widest() int { return 2 * max(a.sincReach, 1) }

// appendWeights appends the weight of each line in reach.
func (a *axis) appendWeights(weights []float32, at float64, half int) []float32 {
	switch past := at - math.Floor(at); {
	case half > linear:
		return append(weights, a.tabled(at, half).weights...)
	case half == linear && past > 0:
		return append(weights, float32(1-past), float32(past))
	}
	return append(weights, 1)
}

// taps are the weights of some neighbouring lines. The first is counted from the
// line at or before a position.
type taps struct {
	first   int
	weights []float32
}

// tabulate readies the axis for sinc, given its lines for each one of the result.
func (a *axis) tabulate(ratio float64) {
	if ratio < 1.01 {
		ratio = 1
	}
	a.sincReach = kernels.SincReach(sinc, ratio)
	fractions, exact := int(math.Ceil(1024/ratio)), make([]float64, 2*a.sincReach)
	for half := linear + 1; half <= sinc; half++ {
		for n := range fractions + 1 {
			kernels.SincWeights(exact, float64(n)/float64(fractions), half, ratio)
			first, end := 0, len(exact)
			for exact[first] == 0 {
				first++
			}
			for exact[end-1] == 0 {
				end--
			}
			t := taps{first + 1 - a.sincReach, make([]float32, end-first)}
			for line := range t.weights {
				t.weights[line] = float32(exact[first+line])
			}
			a.tables[half] = append(a.tables[half], t)
		}
	}
}

func (a *axis) tabled(at float64, half int) *taps {
	table := a.tables[half]
	return &table[int((at-math.Floor(at))*float64(len(table)-1)+0.5)]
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
