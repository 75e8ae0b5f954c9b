package vertical

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// A kind says what a velocity is the mean of.
type kind int

const (
	interval kind = iota
	average
	rms
)

const (
	perSpeed = 1.0 / 2000 // the depth of a two-way millisecond, at a velocity of 1
	slowest  = 100        // a trace that is mostly slower is probably in km/s
	// A piece's slope changes by about this much, unless a sample has the most pieces.
	// A cubic then follows it to within a millionth of its length.
	bend, mostPieces = 0.03, 64
)

// A model relates time and depth by a trace of velocities. It calls the velocity's own
// axis u, and the other w.
type model struct {
	kind        kind
	axis        volume.Samples
	inTime      bool
	first, step float64 // of u, in ms or the velocity's unit of length
}

// newModel takes the size of the axis's unit in the model's.
func newModel(k kind, axis volume.Samples, size float64) *model {
	return &model{kind: k, axis: axis, inTime: isTime(axis.Unit), first: axis.First * size, step: axis.Interval * size}
}

// A fault is what is wrong with a sample of the velocity, if anything.
type fault struct {
	sample int
	what   string
}

// slope returns dw/du where the velocity is v and its own slope g.
func (m *model) slope(u, v, g float64) float64 {
	switch {
	case m.kind == interval && m.inTime:
		return perSpeed * v
	case m.kind == interval:
		return 1 / (perSpeed * v)
	case m.kind == rms:
		return perSpeed * math.Sqrt(v*(v+2*g*u))
	case m.inTime:
		return perSpeed * (v + g*u)
	}
	return (v - g*u) / (perSpeed * v * v)
}

// convert fills a line with the other domain. It does so even if the velocity has a fault.
func (m *model) convert(l line, velocity []float32) fault {
	w := m.first * m.slope(0, usable(velocity[0]), 0)
	if m.first < 0 { // w is 0 where u is, which is then inside the trace
		var at [1]float64
		m.walk(line{dst: at[:], step: 1, inTime: m.inTime, gain: 1}, velocity, w)
		w -= at[0]
	}
	f, slow := m.walk(l, velocity, w), 0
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

// usable stands in for a velocity that is refused.
func usable(v float32) float64 {
	if v >= slowest {
		return float64(v)
	} else if v > 0 {
		return max(float64(v), 1)
	}
	return 1 / perSpeed
}

// walk integrates w from the first sample, by Simpson's rule, and gives each piece to the line.
func (m *model) walk(l line, velocity []float32, w float64) (f fault) {
	l.inverse = l.inTime != m.inTime
	u, v := m.first, usable(velocity[0])
	l.extend(u, w, m.slope(0, v, 0), false)
	perStep := 1 / m.step
	for k, next := range velocity[1:] {
		end := usable(next)
		g := (end - v) * perStep
		s0, s1 := m.slope(u, v, g), m.slope(u+m.step, end, g)
		if !(s0 > 0 && s1 > 0) {
			if f.what == "" {
				f = fault{k + 1, "it changes so fast that depth does not rise with time; smooth it, or check its `kind`"}
			}
			g, s0 = 0, m.slope(0, v, 0)
			s1 = s0
		}
		pieces, du := 1, m.step
		if change := math.Abs(s1 - s0); change > bend*s0 {
			pieces = int(min(change/(bend*min(s0, s1))+1, mostPieces))
			du /= float64(pieces)
		}
		for ; pieces > 0; pieces-- {
			after := s1
			if pieces > 1 {
				after = m.slope(u+du, v+g*du, g)
			}
			dw := du * (s0 + 4*m.slope(u+du/2, v+g*du/2, g) + after) * (1.0 / 6)
			l.piece(u, du, w, dw, s0, after)
			u, v, w, s0 = u+du, v+g*du, w+dw, after
		}
		v = end
	}
	l.extend(u, w, m.slope(0, v, 0), true)
	return f
}

// A line is evenly spaced times or depths, which are converted in order. For each,
// dst gets gain times the other, plus bias.
type line struct {
	dst         []float64
	first, step float64
	inTime      bool
	gain, bias  float64

	inverse bool // it runs along w
	done    int
}

// extend converts at a constant slope, up to a point or else all the rest.
func (l *line) extend(u, w, slope float64, rest bool) {
	if l.inverse {
		u, w, slope = w, u, 1/slope
	}
	for ; l.done < len(l.dst); l.done++ {
		x := l.first + l.step*float64(l.done) - u
		if x > 0 && !rest {
			return
		}
		l.dst[l.done] = l.gain*(w+slope*x) + l.bias
	}
}

// piece converts as far as u+du, by the cubic that has the given ends and slopes.
func (l *line) piece(u, du, w, dw, s0, s1 float64) {
	if l.inverse {
		u, du, w, dw = w, dw, u, du
	}
	k, x := l.done, l.first+l.step*float64(l.done)-u
	if k == len(l.dst) || x > du {
		return
	}
	if l.inverse {
		both := 1 / (s0 * s1)
		s0, s1 = s1*both, s0*both
	}
	per := 1 / du
	chord, gain := dw*per, l.gain
	c0, c1, c2, c3 := gain*w+l.bias, gain*s0, gain*(3*chord-2*s0-s1)*per, gain*(s0+s1-2*chord)*per*per
	for dst, step := l.dst, l.step; k < len(dst) && x <= du; k, x = k+1, x+step {
		dst[k] = c0 + x*(c1+x*(c2+x*c3))
	}
	l.done = k
}
