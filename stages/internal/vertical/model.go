package vertical

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

const (
	perSpeed = 1.0 / 2000 // the depth of a two-way millisecond, at a velocity of 1
	slowest  = 100        // a trace that is mostly slower is probably in km/s
	// A piece's slope changes by about this much, unless a sample has the most pieces.
	// A cubic then follows it to within a millionth of its length.
	bend, mostPieces = 0.03, 64
	// batch is the most pieces that are worked on together, which the first-level cache holds.
	batch = 2*mostPieces - 1
	// modelScratch is the float32s that a conversion needs: 13 rows of float64s, and a cache line.
	modelScratch = 13*2*(batch+1) + 16
)

// A model relates time and depth by a trace of velocities. It calls the velocity's own
// axis u, and the other w.
type model struct {
	law         kernels.Law
	axis        volume.Samples
	inTime      bool
	first, step float64 // of u, in ms or the velocity's unit of length
}

// newModel takes the velocity's kind, and the size of its axis's unit in the model's.
func newModel(kind string, axis volume.Samples, size float64) *model {
	laws := map[string]kernels.Law{"interval": kernels.IntervalInDepth, "average": kernels.AverageInDepth}
	if isTime(axis.Unit) {
		laws = map[string]kernels.Law{"interval": kernels.IntervalInTime, "average": kernels.AverageInTime, "rms": kernels.RMSInTime}
	}
	return &model{law: laws[kind], axis: axis, inTime: isTime(axis.Unit), first: axis.First * size, step: axis.Interval * size}
}

// A fault is what is wrong with a sample of the velocity, if anything.
type fault struct {
	sample int
	what   string
}

// steady returns dw/du where the velocity is constant.
func (m *model) steady(v float32) float64 {
	if m.inTime {
		return perSpeed * usable(v)
	}
	return 1 / (perSpeed * usable(v))
}

// usable stands in for a velocity that is refused.
func usable(v float32) float64 {
	if v >= 1 {
		return float64(v)
	}
	return 1
}

// convert fills a line with the other domain. It does so even if the velocity has a fault.
func (m *model) convert(l line, velocity, scratch []float32) fault {
	w := m.first * m.steady(velocity[0])
	if m.first < 0 { // w is 0 where u is, which is then inside the trace
		at := kernels.Float64s(scratch[modelScratch-2:], 1)
		m.walk(line{dst: at, step: 1, inTime: m.inTime, gain: 1}, velocity, w, scratch)
		w -= at[0]
	}
	f, slow := m.walk(l, velocity, w, scratch), 0
	if least, _ := kernels.Extremes(velocity); least >= slowest {
		return f
	}
	for k, v := range velocity {
		if v >= slowest {
			continue
		}
		if !(v > 0) {
			return fault{k, "it must be above 0; fill its gaps, or crop it"}
		}
		if slow++; 2*slow > len(velocity) {
			return fault{k, "that is probably km/s; if so, `scale` it by 1000"}
		}
	}
	return f
}

// A curve is a batch of points of the velocity, and the pieces between them.
type curve struct {
	u, v []float64
	kernels.Pieces
}

// integrate finds the first n pieces.
func (c *curve) integrate(law kernels.Law, n int) {
	c.Rise, c.Start, c.End = c.Rise[:n], c.Start[:n], c.End[:n]
	law.Integrate(c.Pieces, c.u, c.v)
}

// walk integrates from the first sample, which is at w, and converts the line on its way.
func (m *model) walk(l line, velocity []float32, w float64, scratch []float32) (f fault) {
	row := func() []float64 {
		r := kernels.Float64s(scratch, batch+1)
		scratch = scratch[2*len(r):]
		return r
	}
	samples := curve{row(), row(), kernels.Pieces{Rise: row(), Start: row(), End: row()}}
	finer := curve{row(), row(), kernels.Pieces{Rise: row(), Start: row(), End: row()}}
	l.cubics, l.inverse, l.w = [3][]float64{row(), row(), row()}, l.inTime != m.inTime, w

	last := len(velocity) - 1
	l.extend(m.first, m.steady(velocity[0]), false)
	for from := 0; from < last; from += batch {
		n := min(batch, last-from)
		kernels.Cubic(samples.u[:n+1], float64(from), 1, m.first, m.step, 0, 0)
		for k, v := range velocity[from:][:n+1] {
			samples.v[k] = usable(v)
		}
		samples.integrate(m.law, n)
		if samples.gentle() {
			l.follow(&samples)
		} else if k := m.refine(&l, &samples, &finer); k >= 0 && f.what == "" {
			f = fault{from + k + 1, "it changes so fast that depth does not rise with time; smooth it, or check its `kind`"}
		}
	}
	l.extend(m.first+m.step*float64(last), m.steady(velocity[last]), true)
	return f
}

// gentle reports whether a cubic will do for each piece.
func (c *curve) gentle() bool {
	end := c.End[:len(c.Start)]
	for k, start := range c.Start {
		if !(math.Abs(end[k]-start) < bend*start) {
			return false
		}
	}
	return true
}

// refine has the line follow a curve in finer pieces. It returns the first piece
// in which w does not rise, or -1.
func (m *model) refine(l *line, c, finer *curve) (falls int) {
	u, v, n := finer.u, finer.v, 0
	flush := func() {
		finer.integrate(m.law, n)
		l.follow(finer)
		u[0], v[0], n = u[n], v[n], 0
	}
	u[0], v[0], falls = c.u[0], c.v[0], -1
	for k, start := range c.Start {
		if n+mostPieces > batch {
			flush()
		}
		if end := c.End[k]; !(start > 0 && end > 0) {
			if falls < 0 {
				falls = k
			}
		} else if change := math.Abs(end - start); change > bend*start {
			pieces := int(min(change/(bend*min(start, end))+1, mostPieces))
			du, dv := m.step/float64(pieces), (c.v[k+1]-c.v[k])/float64(pieces)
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
