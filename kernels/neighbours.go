package kernels

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// neighbourBlock is the samples of each neighbour that are lined up at once.
const neighbourBlock = 512

// Steering makes a filter of neighbouring traces follow the dip, which it takes
// as two more inputs: the inline and crossline slopes p and q. The neighbour that
// lies a inlines and b crosslines away is read a·p + b·q samples later. The zero
// value does not steer.
type Steering struct {
	MaxSlope int // no slope is steeper
	Samples  int // in a trace, at whose ends steered neighbours are reflected
	// Sinc reads between samples with a sinc of eight taps, rather than linearly.
	Sinc bool
}

// margin returns the samples that interpolation reads beyond the greatest shift.
func (s Steering) margin() int {
	if s.Sinc && s.MaxSlope > 0 {
		return 3
	}
	return 0
}

// NewNeighbourMean returns the mean of the traces of a window one sample long.
func NewNeighbourMean(size [3]int, steer Steering) *Filter {
	weights := slices.Repeat([]float32{1 / float32(size[0]*size[1])}, size[0]*size[1])
	return neighbourFilter(size, steer, 0, func(dst []float32, u Plane, _ []float32) {
		simd.Correlate(dst, u.Data, u.Stride, weights[:u.Rows])
		if u.Rows < len(weights) {
			simd.Affine(dst, dst, 0, float64(len(weights))/float64(u.Rows), 0)
		}
	})
}

// NewNeighbourMedian returns the median of the traces of a window one sample long.
func NewNeighbourMedian(size [3]int, steer Steering) *Filter {
	m := newMedian(size[0] * size[1])
	return neighbourFilter(size, steer, m.scratch(), func(dst []float32, u Plane, work []float32) {
		m.apply(Plane{Data: dst, Rows: 1, Cols: len(dst)}, []Plane{u}, nil, work)
	})
}

// neighbours reduces a window of traces to one value at each sample.
type neighbours struct {
	Steering
	size [3]int
	// reduce fills dst from u, which has a row for each present trace of the window
	// and size[2]-1 more columns than dst.
	reduce func(dst []float32, u Plane, work []float32)
}

// neighbourFilter returns the filter that applies reduce, which needs work
// float32s of scratch.
func neighbourFilter(size [3]int, steer Steering, work int, reduce func(dst []float32, u Plane, work []float32)) *Filter {
	n, halo := &neighbours{steer, size, reduce}, haloOf(size)
	halo[2] += n.greatestShift()
	return &Filter{halo: halo, scratch: fixed(size[0]*size[1]*neighbourStride(size) + work), apply: n.apply}
}

// neighbourStride is the room for one neighbour.
func neighbourStride(size [3]int) int { return wholeLines(neighbourBlock + size[2] - 1) }

func (n *neighbours) greatestShift() int { return n.MaxSlope*(n.size[0]/2+n.size[1]/2) + n.margin() }

func (n *neighbours) apply(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
	u := Plane{Data: scratch, Rows: n.size[0] * n.size[1], Stride: neighbourStride(n.size)}
	work := scratch[u.Rows*u.Stride:]
	for j := range dst[0].Rows {
		if !present.Has(n.size[0]/2, j+n.size[1]/2) {
			continue
		}
		for k := 0; k < dst[0].Cols; k += neighbourBlock {
			out := dst[0].Row(j)[k:min(k+neighbourBlock, dst[0].Cols)]
			u.Cols = len(out) + n.size[2] - 1
			u.Rows = n.lineUp(u, src, present, j, k, at[2])
			n.reduce(out, u, work)
		}
	}
}

// lineUp fills u with the present neighbours of row j of the output, from column k,
// and returns how many there are. Column 0 is sample first of its trace.
func (n *neighbours) lineUp(u Plane, src [][]Plane, present Presence, j, k, first int) (count int) {
	h0, h1, start := n.size[0]/2, n.size[1]/2, k+n.greatestShift()
	var p, q []float32
	if n.MaxSlope > 0 {
		p, q = src[1][h0].Row(j + h1)[start:], src[2][h0].Row(j + h1)[start:]
	}
	for a := -h0; a <= h0; a++ {
		for b := -h1; b <= h1; b++ {
			if !present.Has(a+h0, j+b+h1) {
				continue
			}
			row := u.Row(count)
			count++
			reach := n.MaxSlope * (max(a, -a) + max(b, -b))
			trace := src[0][a+h0].Row(j + b + h1)
			if reach == 0 {
				copy(row, trace[start:])
				continue
			}
			if trace = trace[start-reach-n.margin():]; n.Sinc {
				simd.ShiftSinc(row, trace, reach, float32(a), p, float32(b), q)
			} else {
				simd.Shift(row, trace, reach, float32(a), p, float32(b), q)
			}
			reflectEnds(row, first+k-n.size[2]/2, n.Samples)
		}
	}
	return count
}

// reflectEnds overwrites what lies beyond the ends of a trace, in a row that
// starts at sample first. A shifted reflection is not a reflected shift.
func reflectEnds(row []float32, first, samples int) {
	// Going outwards copies earlier reflections, as a short trace needs.
	start, end := -first, samples-first
	for n := 0; n < start || end+n < len(row); n++ {
		if n < start {
			row[start-1-n] = row[start+n]
		}
		if n < end && end+n < len(row) {
			row[end+n] = row[end-1-n]
		}
	}
}
