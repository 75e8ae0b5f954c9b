package kernels

// NewSeparable returns the correlation with the taps of each axis in turn. Sums
// are direct, never running, so a window of zeros gives exactly zero.
//
// Over present traces, the weights of those are scaled to the sum of all. That
// needs the taps of the first two axes to be positive.
func NewSeparable(taps [3][]float32) *Filter { return newSeparable(taps, none).filter() }

// NewSeparableDerivative is [NewSeparable] for taps that differentiate along one
// axis: they are odd about their middle, and positive after it.
//
// A lateral derivative is a weighted sum of the differences between adjacent traces.
// Over present traces, the weights of the pairs that are left are scaled to the sum of all.
func NewSeparableDerivative(taps [3][]float32, axis int) *Filter {
	if axis == 2 || len(taps[axis]) == 1 {
		return NewSeparable(taps)
	}
	return newSeparable(taps, axis).filter()
}

const (
	separableStrip = 512
	none           = -1 // as an axis
)

type separable struct {
	taps [3][]float32
	axis int // the lateral one along which it differentiates, or none
	// weights holds the taps of each lateral axis or, along axis, the weight of each
	// pair of adjacent traces. total is the sum of their products, and column
	// that of the first axis alone.
	weights       [2][]float32
	total, column float32
}

func newSeparable(taps [3][]float32, axis int) *separable {
	f := &separable{taps: taps, axis: axis, weights: [2][]float32(taps[:2])}
	if axis != none {
		f.weights[axis] = make([]float32, len(taps[axis])-1)
		sum := 0.0
		for n := range f.weights[axis] {
			// Summing from the nearer end keeps the weights symmetric and positive.
			if mirrored := len(f.weights[axis]) - 1 - n; n <= mirrored {
				sum -= float64(taps[axis][n])
				f.weights[axis][n], f.weights[axis][mirrored] = float32(sum), float32(sum)
			}
		}
	}
	f.total, f.column = float32(total(f.weights[0])*total(f.weights[1])), float32(total(f.weights[0]))
	return f
}

func total(x []float32) (sum float64) {
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}

func (f *separable) filter() *Filter {
	return windowFilter([3]int{len(f.taps[0]), len(f.taps[1]), len(f.taps[2])}, f.scratch, f.apply)
}

func (f *separable) scratch(_, cols int) int {
	return (len(f.taps[1])+1)*f.stride(cols) + wholeLines(len(f.taps[1]))
}

func (f *separable) stride(cols int) int {
	return wholeLines(min(cols, separableStrip) + len(f.taps[2]) - 1)
}

// apply keeps a ring of sums across the planes, and the weight that is present in each.
func (f *separable) apply(dst Plane, window []Plane, present Presence, scratch []float32) {
	depth, stride := len(f.taps[1]), f.stride(dst.Cols)
	line, ring, held := scratch[:stride], scratch[stride:], scratch[(depth+1)*stride:][:depth]
	var sum rowSum
	for k, cols := range strips(dst.Cols, separableStrip) {
		wide := cols + len(f.taps[2]) - 1
		rows, next, last := present.slider(depth), 0, whole
		for j := range dst.Rows {
			cover := rows.at(j)
			if cover == absent {
				continue
			}
			// Along crosslines, a partial window has a ring of differences instead.
			if next = max(next, j); f.axis == 1 && cover != last {
				next, last = j, cover
			}
			differences, end := f.axis == 1 && cover == partial, j+depth
			if differences {
				end--
			}
			for ; next < end; next++ {
				slot := next % depth
				switch row := ring[slot*stride:][:wide]; {
				case !differences && present.inEveryPlane(next):
					sum.ofPlanes(row, window, next, k, f.taps[0])
					held[slot] = f.column
				case f.axis == none:
					held[slot] = sum.ofPresent(row, window, present, next, k, f.taps[0])
				default:
					held[slot] = sumDifferences(row, line, window, present, next, k, f.axis, f.weights[0])
				}
			}
			if cover == whole {
				sum.ofRing(line[:wide], ring, stride, j, f.taps[1])
			} else {
				f.across(&sum, line[:wide], ring, stride, held, j)
			}
			sum.along(dst.segment(j, k, cols), line, f.taps[2])
		}
	}
}

// across sums the ring for the partial window of row j, and makes up the weight that it lacks.
func (f *separable) across(sum *rowSum, dst, ring []float32, stride int, held []float32, j int) {
	var weight float32
	slot := j % len(held)
	for _, tap := range f.weights[1] {
		weight += tap * held[slot]
		slot = following(slot, len(held))
	}
	sum.begin(dst)
	if weight > leastWeight*f.total {
		slot = j % len(held)
		for _, tap := range f.weights[1] {
			if held[slot] > 0 {
				sum.add(ring[slot*stride:], tap*(f.total/weight))
			}
			slot = following(slot, len(held))
		}
	}
	sum.end()
}

// leastWeight is the share of a window's weight that counts as some. Less could
// not be made up without overflow.
const leastWeight = 1e-20
