package kernels

import (
	"iter"
	"slices"
	"sync"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// bandRows is how many rows of a banded matrix are applied at once.
const bandRows = 8

// A bandBlock holds the weights of bandRows outputs, for each input from the first on.
type bandBlock struct {
	first   int
	weights []float32
}

// NewBanded returns the filter that multiplies traces of n samples by a matrix, and so may
// vary with time. On first use it ranges over the n rows, each of which gives the index of
// an input sample and the weights from there on. They must lie inside the trace.
func NewBanded(n int, rows iter.Seq2[int, []float64]) *Filter {
	blocks := sync.OnceValue(func() []bandBlock { return bandBlocks(rows) })
	return traceFilter((2*n+bandRows)*lanes, func(dst, src Plane, scratch []float32) {
		in, out, blocks := scratch[:n*lanes], scratch[n*lanes:], blocks()
		inLanes(dst, src, side{in, lanes}, side{out, lanes}, func() {
			for b, block := range blocks {
				simd.WeighLanes(out[b*bandRows*lanes:], in[block.first*lanes:], block.weights, len(block.weights)/bandRows)
			}
		})
	})
}

func bandBlocks(rows iter.Seq2[int, []float64]) (blocks []bandBlock) {
	var firsts, ends []int
	var held [bandRows][]float64
	finish := func() {
		block := bandBlock{first: slices.Min(firsts)}
		block.weights = make([]float32, (slices.Max(ends)-block.first)*bandRows)
		for row, first := range firsts {
			for m, weight := range held[row] {
				block.weights[(first+m-block.first)*bandRows+row] = float32(weight)
			}
		}
		blocks, firsts, ends = append(blocks, block), firsts[:0], ends[:0]
	}
	for first, weights := range rows {
		held[len(firsts)] = append(held[len(firsts)][:0], weights...)
		if firsts, ends = append(firsts, first), append(ends, first+len(weights)); len(firsts) == bandRows {
			finish()
		}
	}
	if len(firsts) > 0 {
		finish()
	}
	return blocks
}
