package vertical

import "github.com/seispipe/pipe/kernels"

// A line is evenly spaced times or depths, which are converted in order. For each,
// dst gets gain times the other, plus bias.
type line struct {
	dst         []float64
	first, step float64
	inTime      bool
	gain, bias  float64

	inverse bool         // it runs along a model's w
	w       float64      // where the pieces so far end
	done    int          // of dst
	cubics  [3][]float64 // scratch
}

// fewest is the fewest points in a piece that repay a call to a kernel.
const fewest = 6

// upTo returns where the points end that are not done, and lie at or before x.
func (l *line) upTo(x float64) int {
	if n := (x-l.first)/l.step + 1; n >= float64(len(l.dst)) {
		return len(l.dst)
	} else if n > float64(l.done) {
		return int(n)
	}
	return l.done
}

// extend converts at a constant slope, up to u or else all the rest.
func (l *line) extend(u, slope float64, rest bool) {
	x, y, end := u, l.w, len(l.dst)
	if l.inverse {
		x, y, slope = y, x, 1/slope
	}
	if !rest {
		end = l.upTo(x)
	}
	l.fill(end, x, l.gain*y+l.bias, l.gain*slope, 0, 0)
}

// fill converts the points before end, by a cubic in their distance from x.
func (l *line) fill(end int, x, c0, c1, c2, c3 float64) {
	if end > l.done {
		kernels.Cubic(l.dst[l.done:end], l.first+l.step*float64(l.done)-x, l.step, c0, c1, c2, c3)
		l.done = end
	}
}

// follow converts as far as a curve's pieces go, by the cubics that have their ends and slopes.
func (l *line) follow(c *curve) {
	n := len(c.Rise)
	c1, c2, c3, u := l.cubics[0][:n], l.cubics[1][:n], l.cubics[2][:n], c.u[:n+1]
	c.Cubics(c1, c2, c3, u, l.inverse)
	// The loop keeps what it can in registers, since a piece may hold only one point.
	dst, step, gain, bias, w, k := l.dst, l.step, l.gain, l.bias, l.w, l.done
	at := l.first + step*float64(k)
	for p := range n {
		start, end, y := u[p], u[p+1], w
		if w += c.Rise[p]; l.inverse {
			start, end, y = y, w, start
		}
		if end-start > fewest*step {
			l.done = k
			l.fill(l.upTo(end), start, gain*y+bias, gain*c1[p], gain*c2[p], gain*c3[p])
			k, at = l.done, l.first+step*float64(l.done)
			continue
		}
		for ; at <= end && k < len(dst); at, k = at+step, k+1 {
			x := at - start
			dst[k] = gain*(y+x*(c1[p]+x*(c2[p]+x*c3[p]))) + bias
		}
	}
	l.w, l.done = w, k
}
