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

func (w tensorWindow) apply(dst []Plane, gradient [][]Plane, _ [3]int, scratch []float32) {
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
		for j := range dst[0].Rows + depth - 1 {
			products := ring[j%depth*slot:][:slot]
			for done := 0; done < w.size[0]; done += batchRows {
				count := min(batchRows, w.size[0]-done)
				for axis, planes := range gradient {
					for t := range count {
						vectors[3*t+axis] = planes[done+t].segment(j, k, wide)
					}
				}
				if done == 0 {
					simd.OuterProducts(products, stride, vectors[:], count, wide)
				} else {
					simd.OuterProducts(line, stride, vectors[:], count, wide)
					simd.CombineRows(products, [][]float32{products, line}, []float32{1, 1})
				}
			}
			if j < depth-1 {
				continue
			}
			sum.ofRing(line, ring, slot, j+1, w.across)
			if w.solver == nil {
				for n := range out {
					out[n] = dst[n].segment(j-depth+1, k, cols)
				}
				simd.SumAlong(out[:], line, stride, w.size[2], cols)
				continue
			}
			// The oldest slot has been summed for the last time, and then the line is free too.
			oldest := ring[(j+1)%depth*slot:]
			for n := range out {
				out[n] = oldest[n*stride:][:cols]
			}
			simd.SumAlong(out[:], line, stride, w.size[2], cols)
			w.solver.solve(dst, j-depth+1, k, out[:], line)
		}
	}
}
