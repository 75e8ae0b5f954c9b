package qc

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The choices of colour map.
const (
	auto       = "auto"
	diverging  = "diverging"
	sequential = "sequential"
	cyclic     = "cyclic"
	grey       = "grey"
)

// anchors returns the evenly spaced colours between which a map blends.
func anchors(name string) []rgb {
	switch name {
	case diverging:
		return []rgb{0x0a1f4d, 0x1f5fa8, 0x7fb0d8, 0xfafafa, 0xee9a7c, 0xbb2a2e, 0x520814}
	case cyclic:
		return []rgb{0xe6e0e6, 0x7c9fc6, 0x5a48a8, 0x2a1434, 0x902c50, 0xc98a6c, 0xe6e0e6}
	case grey:
		return []rgb{0x000000, 0xffffff}
	}
	return []rgb{0x120a32, 0x38327e, 0x2c6a90, 0x219a8a, 0x5cc566, 0xd0e030, 0xfffbd0}
}

// An rgb is an opaque colour, written as on the web.
type rgb uint32

const (
	ink        rgb = 0x22262b
	faintInk   rgb = 0x5f6670
	gridLines  rgb = 0xe2e5e9
	curve      rgb = 0x1f5fa8
	underlay   rgb = 0xd5e4f3
	otherCurve rgb = 0xc96a12
	absent     rgb = 0xcfc6b0
	white      rgb = 0xffffff
)

// trackColours returns those of horizons, which few of the colour maps hold.
func trackColours() []rgb {
	return []rgb{0xff4fd8, 0x00e060, 0xffd600, 0x00e5ff, 0xff8f00, 0xb388ff, 0xffffff, 0xff1f1f}
}

func (c rgb) channels() color.RGBA {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}
}

func (c rgb) RGBA() (r, g, b, a uint32) { return c.channels().RGBA() }

type interval struct{ low, high float64 }

func (v interval) span() float64 { return v.high - v.low }

func (v interval) join(other interval) interval {
	return interval{min(v.low, other.low), max(v.high, other.high)}
}

// widened returns the interval of some span about the same middle.
func (v interval) widened(span float64) interval {
	return interval{(v.low + v.high - span) / 2, (v.low + v.high + span) / 2}
}

// A colourScale maps values to colours.
type colourScale struct {
	interval
	name    string
	anchors []rgb

	// These are for its bar.
	label     string
	downwards bool // values rise down the page
	whole     bool // they are counts
}

func (s colourScale) colour(x float64) color.RGBA {
	if math.IsNaN(x) {
		return absent.channels()
	}
	share := (x - s.low) / s.span()
	if s.name == cyclic {
		share -= math.Floor(share)
	}
	position := min(max(share, 0), 1) * float64(len(s.anchors)-1)
	n := min(int(position), len(s.anchors)-2)
	from, to := s.anchors[n].channels(), s.anchors[n+1].channels()
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (position-float64(n))*(float64(b)-float64(a)) + 0.5) }
	return color.RGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 0xff}
}

// blend interpolates between two values: the short way round if they are
// angles, and not at all if one is absent.
func (s colourScale) blend(a, b, weight float64) float64 {
	step := b - a
	switch {
	case math.IsNaN(step) && weight < 0.5:
		return a
	case math.IsNaN(step):
		return b
	case s.name == cyclic:
		step -= s.span() * math.Round(step/s.span())
	}
	return a + weight*step
}

// A population is what is known of a result's values.
type population struct {
	extremes interval
	sorted   []float64 // the scattered samples, less any zeros of mutes and dead traces
	zeros    int       // the number of those left out
}

// newPopulation sorts some samples, which are NaN where a trace is absent. Its
// extremes are theirs.
func newPopulation(count int, sample func(n int) float64, keepZeros bool) population {
	p := population{sorted: make([]float64, 0, count)}
	for n := range count {
		if x := sample(n); x == 0 && !keepZeros {
			p.zeros++
		} else if !math.IsNaN(x) {
			p.sorted = append(p.sorted, x)
		}
	}
	if slices.Sort(p.sorted); len(p.sorted) > 0 {
		p.extremes = interval{p.sorted[0], p.sorted[len(p.sorted)-1]}
	}
	return p
}

// bulk returns the range of the values less a tail at each end. It is never empty.
func (p population) bulk(tail float64) interval {
	if len(p.sorted) > 0 {
		v := interval{stat.Quantile(tail, stat.Empirical, p.sorted, nil), stat.Quantile(1-tail, stat.Empirical, p.sorted, nil)}
		if v.span() > 0 {
			return v
		}
	}
	switch v := p.extremes; {
	case v.span() > 0:
		return v
	case v.low == 0:
		return interval{-1, 1}
	default:
		return interval{v.low - math.Abs(v.low), v.low + math.Abs(v.low)}
	}
}

// circle returns the full turn that the values fill, if they look like angles.
func (p population) circle() (turn interval, found bool) {
	for _, turn := range []interval{{-180, 180}, {0, 360}, {-math.Pi, math.Pi}} {
		reaches := func(gap float64) bool { return gap > -1e-6 && gap < turn.span()/200 }
		if reaches(p.extremes.low-turn.low) && reaches(turn.high-p.extremes.high) {
			return turn, true
		}
	}
	return p.bulk(0), false
}

// scale returns the colours that suit the values, as far as the style lets it.
func (p population) scale(style style) colourScale {
	s := colourScale{interval: p.bulk(0.01), name: style.colours}
	reach := max(-s.low, s.high)
	signed := min(-s.low, s.high) > reach/4
	turn, angles := p.circle()
	if s.name == auto {
		switch {
		case angles:
			s.name = cyclic
		case signed:
			s.name = diverging
		default:
			s.name = sequential
		}
	}
	switch {
	case style.limits != nil:
		s.interval = interval{style.limits[0], style.limits[1]}
	case s.name == cyclic:
		s.interval = turn
	case s.name == diverging, s.name == grey && signed:
		s.interval = interval{-reach, reach}
	}
	s.anchors = anchors(s.name)
	return s
}
