package kernels

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// gramLags is how many rows simd.EightLags fills.
const gramLags = 8

// NewEigenCoherence returns the share of a window's energy that its best single
// waveform holds: the largest eigenvalue of its Gram matrix, over their sum. The
// cost is at most the cube of the lesser of the window's traces and samples.
func NewEigenCoherence(size [3]int, steer Steering) *Filter {
	stride, gate := neighbourStride(size), size[2]
	order := min(size[0]*size[1], gate)
	room, ones := gramsRoom(order), slices.Repeat([]float32{1}, gramBlock+smallOrder)
	reduce := func(dst []float32, u Plane, work []float32) {
		// The Gram matrices of the traces and of the time slices have the same eigenvalues, but for zeros.
		g := grams{work[:room], min(u.Rows, gate)}
		ofSlices := g.order == gate
		scale, stack, dots := work[room:], work[room+stride:], work[room+2*stride:]
		simd.Stack(stack[:u.Cols], dots, u.Data, stride, u.Rows)
		simd.InverseEnergy(scale[:len(dst)], dots, gate)
		for lag := 1; ofSlices && lag < gate; lag += gramLags {
			simd.EightLags(u.Cols-lag, dots[lag*stride:], u.Data, u.Data[lag:], stride, u.Rows)
		}
		for k := 0; k < len(dst); k += gramBlock {
			end := min(k+gramBlock, len(dst))
			if ofSlices {
				g.fillFromLags(scale[k:end], dots[k:], stride)
				g.largest(dst[k:end], stack[k:], scale[k:])
			} else {
				g.fillFromTraces(scale[k:end], u.Data[k:], stride, gate)
				g.largest(dst[k:end], ones, ones)
			}
		}
	}
	return neighbourFilter(size, steer, room+(2+order+gramLags)*stride, reduce)
}

// fillFromTraces makes the Gram matrices of traces that start stride apart.
func (g grams) fillFromTraces(scale, traces []float32, stride, gate int) {
	for n := range g.order {
		simd.GramEdge(scale, g.from(n), g.down(), gramBlock, g.order-n, traces[n*stride:], stride, gate)
	}
}

// fillFromLags makes those of time slices. Windows down a trace share their entries: row n
// of dots has the dot product of each slice with the one n later.
func (g grams) fillFromLags(scale, dots []float32, stride int) {
	if g.order == smallOrder {
		for k := 0; k < len(scale); k += gramGroup {
			simd.NineFromLags(g.data[k:], scale[k:k+gramGroup], dots[k:], stride)
		}
		return
	}
	for n := range g.order {
		simd.ScaleRows(scale, g.from(n), gramBlock, dots[n:], stride, g.order-n)
		if g.order > smallOrder {
			simd.ScaleRows(scale, g.from(n), g.down(), dots[n:], stride, g.order-n)
		}
	}
}
