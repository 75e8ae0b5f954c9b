package kernels

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

const (
	tensorElements = 6 // 00, 11, 22, 01, 02 and 12
	tensorStrip    = 256
)

// NewTensor returns the structure tensor: the mean in a window of the outer
// product of the three outputs of [NewGradient]. Its own outputs, in order, are
// the inputs of [NewDip], [NewAzimuth], [NewSlopes] and [NewInvariant]. If one of
// those is given as then, the outputs are that filter's, to the same bits, and
// the tensor never leaves the processor's cache.
//
// A tensor's normal is the eigenvector of its largest eigenvalue, pointing down;
// that of a zero tensor is vertical.
func NewTensor(size [3]int, then *Filter) *Filter {
	share := 1 / (float64(size[0]) * float64(size[1]) * float64(size[2]))
	w, outputs := tensorWindow{size: size, across: slices.Repeat([]float32{float32(share)}, size[1])}, tensorElements
	if then != nil {
		if w.solver, outputs = then.solver, then.outputs; w.solver == nil {
			panic("kernels: NewTensor was given a filter that does not read a tensor")
		}
	}
	return &Filter{halo: haloOf(size), outputs: outputs, scratch: w.scratch, apply: w.apply}
}

type tensorWindow struct {
	size   [3]int
	across []float32
	solver *solver // or nil
}

func (w tensorWindow) scratch(_, cols int) int {
	return (w.size[1] + 1) * tensorElements * wholeLines(min(cols, tensorStrip)+w.size[2]-1)
}

func (w tensorWindow) apply(dst []Plane, gradient [][]Plane, present Presence, _ [3]int, scratch []float32) {
	var (
		sum     rowSum
		vectors [3 * batchRows][]float32
		out     [tensorElements][]float32
	)
	depth := w.size[1]
	for k, cols := range strips(dst[0].Cols, tensorStrip) {
		// A slot holds a row of each element, so one call sums all six across traces.
		// It sums the gaps between them too, which nothing reads.
		wide := cols + w.size[2] - 1
		stride := wholeLines(wide)
		slot := tensorElements * stride
		line, ring := scratch[:slot], scratch[slot:]
		rows, next := present.slider(depth), 0
		for j := range dst[0].Rows {
			cover := rows.at(j)
			if cover == absent {
				continue
			}
			for next = max(next, j); next < j+depth; next++ {
				sumProducts(ring[next%depth*slot:][:slot], line, &vectors, gradient, present, next, k, wide)
			}
			if cover == whole {
				sum.ofRing(line, ring, slot, j, w.across)
			} else {
				share := float32(1 / (float64(present.count(j, depth)) * float64(w.size[2])))
				sum.begin(line)
				for row := j; row < j+depth; row++ {
					sum.add(ring[row%depth*slot:], share)
				}
				sum.end()
			}
			if w.solver == nil {
				for n := range out {
					out[n] = dst[n].segment(j, k, cols)
				}
				simd.SumAlong(out[:], line, stride, w.size[2], cols)
				continue
			}
			// The oldest slot has been summed for the last time, and then the line is free too.
			oldest := ring[j%depth*slot:]
			for n := range out {
				out[n] = oldest[n*stride:][:cols]
			}
			simd.SumAlong(out[:], line, stride, w.size[2], cols)
			w.solver.solve(dst, j, k, out[:], line)
		}
	}
}

// sumProducts fills a slot with the outer products of cols samples of trace j,
// summed over the planes that have it. It may overwrite spare and vectors.
func sumProducts(slot, spare []float32, vectors *[3 * batchRows][]float32, gradient [][]Plane, present Presence, j, k, cols int) {
	stride, planes := len(slot)/tensorElements, len(gradient[0])
	count, begun := 0, false
	for i := range planes {
		if present.Has(i, j) {
			for axis := range gradient {
				vectors[3*count+axis] = gradient[axis][i].segment(j, k, cols)
			}
			count++
		}
		if count == 0 || count < batchRows && i < planes-1 {
			continue
		}
		if begun {
			simd.OuterProducts(spare, stride, vectors[:], count, cols)
			simd.CombineRows(slot, [][]float32{slot, spare}, []float32{1, 1})
		} else {
			simd.OuterProducts(slot, stride, vectors[:], count, cols)
		}
		count, begun = 0, true
	}
	if !begun {
		clear(slot)
	}
}
