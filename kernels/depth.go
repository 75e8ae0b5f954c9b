package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A Law says what a velocity is the mean of, and on which axis: two-way milliseconds,
// or depth. That axis is u, and the other w.
type Law int

// The laws.
const (
	IntervalInTime Law = iota
	IntervalInDepth
	AverageInTime
	AverageInDepth
	RMSInTime
)

const (
	perSpeed = 1.0 / 2000 // the depth of a two-way millisecond, at a velocity of 1
	// A piece's slope changes by about this much, unless a sample has the most pieces.
	// A cubic then follows it to within a millionth of its length.
	bend, mostPieces = 0.03, 64
	// pieceBatch is the most pieces that are worked on together, which the first-level cache holds.
	pieceBatch = 2 * mostPieces
	pieceRow   = pieceBatch + 8 // float64s
)

// A Velocity says how a trace of velocities relates time and depth. It is linear between
// its samples and constant beyond them. Any below 1 counts as 1.
type Velocity struct {
	Law         Law
	First, Step float64 // of u, in ms or the velocity's unit of length
}

// Scratch returns the float32s of working space that Convert needs, in whole cache lines.
func (Velocity) Scratch() int { return 16*2*pieceRow + cacheLine }

// Convert fills a line with the other domain. It returns the first sample of the velocity
// that depth does not rise to, or else 0.
func (m Velocity) Convert(l Line, velocity, scratch []float32) (falls int) {
	w := m.First * m.steady(velocity[0])
	if m.First < 0 { // w is 0 where u is, which is then inside the trace
		at := Float64s(scratch[m.Scratch()-2:], 1)
		m.walk(Line{Dst: at, Step: 1, InTime: m.inTime(), Gain: 1}, velocity, w, scratch)
		w -= at[0]
	}
	return m.walk(l, velocity, w, scratch)
}

func (m Velocity) inTime() bool { return m.Law != IntervalInDepth && m.Law != AverageInDepth }

// steady returns dw/du where the velocity is constant.
func (m Velocity) steady(v float32) float64 {
	if !(v > 1) {
		v = 1
	}
	if m.inTime() {
		return perSpeed * float64(v)
	}
	return 1 / (perSpeed * float64(v))
}

// A curve is a batch of points of the velocity, and the pieces between them.
type curve struct {
	u, v       []float64
	rise       []float64 // of w
	start, end []float64 // dw/du, which is not above 0 where the velocity is impossible
}

// integrate finds the first n pieces by Simpson's rule.
func (c *curve) integrate(law Law, n int) {
	c.rise, c.start, c.end = c.rise[:n], c.start[:n], c.end[:n]
	[...]func(rise, start, end, u, v []float64){
		simd.IntervalInTime, simd.IntervalInDepth, simd.AverageInTime, simd.AverageInDepth, simd.RMSInTime,
	}[law](c.rise, c.start, c.end, c.u, c.v)
}

// walk integrates from the first sample, which is at w, and converts the line on its way.
func (m Velocity) walk(line Line, velocity []float32, w float64, scratch []float32) (falls int) {
	row := func() []float64 {
		r := Float64s(scratch, pieceRow)
		scratch = scratch[2*pieceRow:]
		return r
	}
	samples, finer := curve{row(), row(), row(), row(), row()}, curve{row(), row(), row(), row(), row()}
	l := follower{Line: line, inverse: line.InTime != m.inTime(), w: w, cubics: [3][]float64{row(), row(), row()}, knots: row(), values: row()}
	l.firsts = int32s(scratch[:pieceRow])

	last := len(velocity) - 1
	l.extend(m.First, m.steady(velocity[0]), false)
	for from := 0; from < last; from += pieceBatch {
		n := min(pieceBatch, last-from)
		simd.VelocityPoints(samples.u[:n+1], samples.v, velocity[from:], m.First, m.Step, from)
		samples.integrate(m.Law, n)
		if !simd.AnyBends(samples.start, samples.end, bend) {
			l.follow(&samples)
		} else if k := m.refine(&l, &samples, &finer); k >= 0 && falls == 0 {
			falls = from + k + 1
		}
	}
	l.extend(m.First+m.Step*float64(last), m.steady(velocity[last]), true)
	return falls
}

// refine has the line follow a curve in finer pieces. It returns the first piece
// in which w does not rise, or -1.
func (m Velocity) refine(l *follower, c, finer *curve) (falls int) {
	u, v, n := finer.u, finer.v, 0
	flush := func() {
		finer.integrate(m.Law, n)
		l.follow(finer)
		u[0], v[0], n = u[n], v[n], 0
	}
	u[0], v[0], falls = c.u[0], c.v[0], -1
	for k, start := range c.start {
		if n+mostPieces > pieceBatch {
			flush()
		}
		if end := c.end[k]; !(start > 0 && end > 0) {
			if falls < 0 {
				falls = k
			}
		} else if change := math.Abs(end - start); change > bend*start {
			pieces := int(min(change/(bend*min(start, end))+1, mostPieces))
			du, dv := m.Step/float64(pieces), (c.v[k+1]-c.v[k])/float64(pieces)
			for ; pieces > 1; pieces, n = pieces-1, n+1 {
				u[n+1], v[n+1] = u[n]+du, v[n]+dv
			}
		}
		n++
		u[n], v[n] = c.u[k+1], c.v[k+1]
	}
	flush()
	return falls
}
