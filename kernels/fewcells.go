package kernels

import (
	"math"
	"math/bits"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

const (
	// A word of 32 bits counts four cells, which simd.PairCells numbers by their bits.
	wordCells, cellBits = 4, 8
	cellPiece           = 32 // samples
)

// usedWords has, for each piece of a strip, the set of the words that its windows add to.
type usedWords [cellStrip / cellPiece]uint64

// find fills u for a strip of so many samples, and reports whether the words are few enough for
// [cellCounter.sumWords] to be quicker than a sliding matrix. Neighbours mostly have like levels, so that is usual.
func (u *usedWords) find(cells Plane, samples int, work []float32) (few bool) {
	// The times of a word's terms, and of sliding one row, over that of counting one row for one word.
	const terms, sliding = 40, 90
	if family, _ := simd.Active(); family == simd.Go || cells.Rows >= 1<<cellBits {
		return false
	}
	low, high := work[:cells.Cols], work[cells.Stride:][:cells.Cols]
	simd.MarkWords(low, high, cells.Data, cells.Stride, cells.Rows)
	count := 0
	for k := 0; k < samples; k += cellPiece {
		cols := min(cellPiece, samples-k)
		end := k + cols + cells.Cols - samples
		words := union(high[k:end])<<32 | union(low[k:end])
		if words >= 1<<63 {
			return false
		}
		u[k/cellPiece], count = words, count+cols*bits.OnesCount64(words)
	}
	return count*(cells.Rows+terms) < samples*sliding*cells.Rows
}

func union(sets []float32) uint64 {
	var all uint32
	for _, set := range sets {
		all |= math.Float32bits(set)
	}
	return uint64(all)
}

// sumWords sets the bits of sums to the sums of the terms. It counts a word at a time,
// in vectors, along each run of pieces that use it.
func (c *cellCounter) sumWords(sums []float32, cells Plane, used *usedWords, work []float32) {
	span := c.pairs.span[2]
	clear(sums)
	for from := range used {
		for used[from] != 0 {
			word, to := bits.TrailingZeros64(used[from]), from
			for ; to < len(used) && used[to]>>word&1 != 0; to++ {
				used[to] &^= 1 << word
			}
			run, terms := sums[from*cellPiece:min(to*cellPiece, len(sums))], c.terms[min(word*wordCells/c.width, 1)]
			even, odd := work[:len(run)+span-1], work[cells.Stride:]
			simd.CountWord(even, odd, cells.Data[from*cellPiece:], cells.Stride, cells.Rows, int32(word*wordCells*cellBits))
			simd.AddCellTerms(run, even, span, terms)
			simd.AddCellTerms(run, odd, span, terms)
		}
	}
}
