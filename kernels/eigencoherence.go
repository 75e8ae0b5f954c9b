package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// gramBlock is the number of matrices that are solved at once.
const gramBlock = 64

// NewEigenCoherence returns the share of a window's energy that its best single
// waveform holds: the largest eigenvalue of its Gram matrix, over their sum. The
// cost is the cube of the lesser of the window's traces and samples.
func NewEigenCoherence(size [3]int, steer Steering) *Filter {
	stride := neighbourStride(size)
	order := smallerGram(size[0]*size[1], size[2], stride).order
	reduce := func(dst []float32, u Plane, work []float32) {
		g := smallerGram(u.Rows, size[2], stride)
		scale, squares, matrix := work[:u.Cols], work[stride:], work[2*stride:]
		simd.Stack(scale, squares, u.Data, stride, u.Rows)
		simd.InverseEnergy(scale[:len(dst)], squares, size[2])
		for k := 0; k < len(dst); k += gramBlock {
			end := min(k+gramBlock, len(dst))
			g.largest(dst[k:end], u.Data[k:], scale[k:end], matrix)
		}
	}
	return neighbourFilter(size, steer, 2*stride+order*order*gramBlock, reduce)
}

// A gram is the matrix of the dot products of order vectors, which start across
// samples apart and have length elements that lie along samples apart.
type gram struct{ order, across, length, along int }

// smallerGram returns the Gram matrix of a window's traces or that of its time
// slices. They have the same eigenvalues, but for zeros.
func smallerGram(traces, samples, stride int) gram {
	if samples < traces {
		return gram{order: samples, across: 1, length: traces, along: stride}
	}
	return gram{order: traces, across: stride, length: samples, along: 1}
}

// largest sets dst[i] to the largest eigenvalue of the Gram matrix of the
// vectors from x[i], times scale[i], which must make its trace 1 or 0.
func (g gram) largest(dst, x, scale, matrix []float32) {
	const right = gramBlock
	down := g.order * right
	for n := range g.order {
		simd.GramEdge(scale, matrix[n*(down+right):], down, right, g.order-n, x[n*g.across:], g.across, g.along, g.length)
	}
	for n := range g.order - 1 {
		simd.Deflate(len(dst), matrix[n*(down+right):], down, right, g.order-1-n)
	}
	simd.LargestEigenvalue(dst, matrix, down, right, g.order-1)
}
