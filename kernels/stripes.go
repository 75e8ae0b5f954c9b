package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// Stripes describes a pattern that repeats across a survey, and gives the filters that
// take it out. Each takes a mean of the samples that are not zero, so that mutes and
// absent traces count for nothing. They fill absent rows too, for the next to read.
type Stripes struct {
	Lines  [2]int // of the survey, on each lateral axis
	Period [2]int // in traces; 1 where there are no stripes, and at most Lines
	Cycles [2]int // the half-width of the triangle that finds the pattern, in periods
}

// Pattern returns the mean of the traces that lie whole periods away.
func (s Stripes) Pattern() *Filter {
	return s.comb().filter(0, func(dst, sums, weights, _ []float32, _ [2][]float32) {
		simd.OverOrZero(dst, sums, weights)
	})
}

// Strength is Pattern for the magnitudes in a window along the trace.
func (s Stripes) Strength(window int) *Filter {
	m := s.comb()
	m.magnitudes = true
	return m.filter(window/2, func(dst, sums, weights, runs []float32, _ [2][]float32) {
		total := sums[:len(dst)]
		sumWindows(dst, sums, runs)
		sumWindows(total, weights, runs)
		simd.OverOrZero(dst, dst, total)
	})
}

// Subtract takes a Pattern and then its input, from which it subtracts what the pattern
// has beyond its mean over a period. Zeros stay.
func (s Stripes) Subtract() *Filter {
	return s.triangle().filter(0, func(dst, sums, weights, _ []float32, in [2][]float32) {
		simd.Notch(dst, in[1], in[0], sums, weights)
	})
}

// Level takes a Strength and then its input, which it scales to the mean strength over a period.
func (s Stripes) Level() *Filter {
	return s.triangle().filter(0, func(dst, sums, weights, _ []float32, in [2][]float32) {
		simd.Level(dst, in[1], in[0], sums, weights)
	})
}

func (s Stripes) comb() *liveMean {
	m := &liveMean{}
	for axis, period := range s.Period {
		m.axes[axis] = newMeanAxis(s.Lines[axis], period, s.Cycles[axis], false)
	}
	return m
}

func (s Stripes) triangle() *liveMean {
	m := &liveMean{}
	for axis, period := range s.Period {
		m.axes[axis] = newMeanAxis(s.Lines[axis], 1, period, true)
	}
	return m
}

// A liveMean sums the samples that are not zero under a lateral triangle, and their weights.
type liveMean struct {
	axes       [2]meanAxis
	magnitudes bool
}

// A meanAxis is one side of a triangle.
type meanAxis struct {
	lines       int
	step, width int // a tap every step lines, which comes to nothing after width of them
	// periodic lets the line that lies a width further in stand for one beyond a face,
	// so that each part of a period has its full weight. Otherwise there is nothing there.
	periodic bool
	unit     float32 // the weight of the last tap
}

func newMeanAxis(lines, step, width int, periodic bool) meanAxis {
	return meanAxis{lines, step, width, periodic, 1 / float32(width*width)}
}

// taps returns how many there are on each side of the middle one.
func (a *meanAxis) taps() int { return a.width - 1 }

func (a *meanAxis) halo() int { return a.taps() * a.step }

// tap returns how far from a line its tap t lies, and the weight, which may be 0.
func (a *meanAxis) tap(line, t int) (offset int, weight float32) {
	offset, weight = t*a.step, float32(a.width-max(t, -t))*a.unit
	switch outside := line+offset < 0 || line+offset >= a.lines; {
	case !outside:
		return offset, weight
	case !a.periodic:
		return 0, 0
	case t < 0:
		return offset + a.width, weight
	}
	return offset - a.width, weight
}

// A finish makes a row of the result from the sums and weights, which it may overwrite,
// and from that row of each input. runs is as long as they are, and is its to use.
type finish func(dst, sums, weights, runs []float32, in [2][]float32)

func (m *liveMean) filter(vertical int, end finish) *Filter {
	halo := [3]int{m.axes[0].halo(), m.axes[1].halo(), vertical}
	depth := 2*halo[1] + 1
	half := func(cols int) int { return wholeLines(min(cols, separableStrip) + 2*vertical) }
	scratch := func(_, cols int) int { return (2*depth + 3) * half(cols) }
	return &Filter{halo: halo, scratch: scratch, apply: func(out []Plane, src [][]Plane, _ Presence, at [3]int, scratch []float32) {
		// A row of the ring holds the sums across the planes, and then their weights.
		dst, half := out[0], half(out[0].Cols)
		line, runs, ring := scratch[:2*half], scratch[2*half:3*half], scratch[3*half:]
		slot := func(n int) []float32 { // for n below twice the depth
			if n >= depth {
				n -= depth
			}
			return ring[n*2*half:]
		}
		var sum rowSum
		const usual = 32 // taps, which then need no allocation
		planes := planeTaps{make([]*Plane, 0, usual), make([]float32, 0, usual), make([][]float32, 0, usual)}.around(m.axes[0], src[0], at[0])
		for k, cols := range strips(dst.Cols, separableStrip) {
			wide, next := cols+2*vertical, max(halo[1]-at[1], 0)
			for j := range dst.Rows {
				for ; next < min(j+depth, m.axes[1].lines-at[1]+halo[1]); next++ {
					row := slot(next % depth)
					m.acrossPlanes(row[:wide], row[half:], &planes, next, k)
				}
				sum.begin(line)
				middle := j%depth + halo[1]
				for t := -m.axes[1].taps(); t <= m.axes[1].taps(); t++ {
					if offset, weight := m.axes[1].tap(at[1]+j, t); weight > 0 {
						sum.add(slot(middle+offset), weight)
					}
				}
				sum.end()
				var in [2][]float32
				for n, window := range src {
					in[n] = window[halo[0]].segment(j+halo[1], k+vertical, cols)
				}
				end(dst.segment(j, k, cols), line[:wide], line[half:][:wide], runs, in)
			}
		}
	}}
}

// A planeTaps is the planes of a window that count for an inline, and their weights.
type planeTaps struct {
	planes  []*Plane
	weights []float32
	rows    [][]float32 // scratch
}

// around appends to p those of an axis.
func (p planeTaps) around(a meanAxis, window []Plane, inline int) planeTaps {
	for t := -a.taps(); t <= a.taps(); t++ {
		if offset, weight := a.tap(inline, t); weight > 0 {
			p.planes, p.weights, p.rows = append(p.planes, &window[len(window)/2+offset]), append(p.weights, weight), append(p.rows, nil)
		}
	}
	return p
}

// acrossPlanes adds up row j of the planes, from sample k.
func (m *liveMean) acrossPlanes(sums, weights []float32, p *planeTaps, j, k int) {
	for t, plane := range p.planes {
		p.rows[t] = plane.Data[j*plane.Stride+k:]
	}
	if m.magnitudes {
		simd.SumNonzeroMagnitudes(sums, weights, p.rows, p.weights)
	} else {
		simd.SumNonzero(sums, weights, p.rows, p.weights)
	}
}
