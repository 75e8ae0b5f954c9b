package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// A Line is evenly spaced times or depths. For each, Dst gets Gain times the other, plus Bias.
type Line struct {
	Dst         []float64
	First, Step float64
	InTime      bool
	Gain, Bias  float64
}

// A follower converts a line in order, as the pieces of a velocity come.
type follower struct {
	Line
	inverse bool    // it runs along the velocity's w
	w       float64 // where the pieces so far end
	done    int     // of Dst

	// Scratch, with an element for each piece.
	cubics        [3][]float64
	knots, values []float64
	firsts        []int32
}

// fewest is the fewest points in a piece that repay a call to a kernel.
const fewest = 8

// upTo returns where the points end that are not done, and lie at or before x.
func (l *follower) upTo(x float64) int {
	if n := (x-l.First)/l.Step + 1; n >= float64(len(l.Dst)) {
		return len(l.Dst)
	} else if n > float64(l.done) {
		return int(n)
	}
	return l.done
}

// extend converts at a constant slope, up to u or else all the rest.
func (l *follower) extend(u, slope float64, rest bool) {
	x, y, end := u, l.w, len(l.Dst)
	if l.inverse {
		x, y, slope = y, x, 1/slope
	}
	if !rest {
		end = l.upTo(x)
	}
	l.fill(end, x, y, slope, 0, 0)
}

// fill converts the points before end, by a cubic in their distance from x.
func (l *follower) fill(end int, x, c0, c1, c2, c3 float64) {
	if end > l.done {
		// Whole vectors are quicker, and what they give past the end is overwritten.
		whole := min(l.done+(end-l.done+7)&^7, len(l.Dst))
		simd.Cubic(l.Dst[l.done:whole], l.First+l.Step*float64(l.done)-x, l.Step, l.Gain*c0+l.Bias, l.Gain*c1, l.Gain*c2, l.Gain*c3)
		l.done = end
	}
}

// follow converts as far as a curve's pieces go, by the cubics that have their ends and slopes.
func (l *follower) follow(c *curve) {
	if l.done == len(l.Dst) {
		return
	}
	n := len(c.rise)
	x, y, w := c.u[:n+1], l.knots[:n+1], l.w
	for p, rise := range c.rise {
		y[p], w = w, w+rise
	}
	y[n], l.w = w, w
	c1, c2, c3, hermite := l.cubics[0][:n], l.cubics[1], l.cubics[2], simd.Hermite
	if l.inverse {
		x, y, hermite = y, x, simd.InverseHermite
	}
	hermite(c1, c2, c3, c.rise, c.start, c.end, c.u)

	most := 1
	for most < fewest && simd.AnyLonger(x[1:], x, (float64(most)-1e-3)*l.Step) {
		most++
	}
	if most == fewest {
		for p := range n {
			l.fill(l.upTo(x[p+1]), x[p], y[p], c1[p], c2[p], c3[p])
		}
		return
	}
	// Every piece gives its last possible point, then the one before, and so on. Those
	// that lie beyond it are overwritten, by the piece that holds them.
	firsts, values, dst := l.firsts[:n], l.values[:n], l.Dst[:l.upTo(x[n])]
	simd.FirstPoints(firsts, x, l.First, 1/l.Step, float64(l.done), float64(len(dst)))
	firsts[0] = int32(l.done)
	for later := most - 1; later >= 0; later-- {
		simd.CubicsAt(values, firsts, x, y, c1, c2, c3, l.First+l.Step*float64(later), l.Step, l.Gain, l.Bias)
		scatter(dst[min(later, len(dst)):], firsts, values)
	}
	l.done = len(dst)
}

// scatter stores the values, in order, at those of their places that dst has.
func scatter(dst []float64, places []int32, values []float64) {
	for n, at := range places[:len(values)] {
		if uint(at) < uint(len(dst)) {
			dst[at] = values[n]
		}
	}
}
