package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// cellStrip is the most samples that are summed in one way.
const cellStrip = 256

// A cellCounter computes the textures that sum a term for each cell of the co-occurrence
// matrix. The terms are whole numbers, so the sum is the same however it is found.
type cellCounter struct {
	pairs pairs
	width int     // the cells of a diagonal of the matrix, in whole words
	root  bool    // the texture is energy, and not entropy
	unit  float64 // of entropy's terms
	// terms[0][n] is for a cell of equal levels that holds n pairs. terms[1] is for
	// unequal ones, whose pairs are shared between two cells.
	terms [2][]int32
	gains cellGains
}

func newCellCounter(p pairs, texture Texture, levels int) *cellCounter {
	c := &cellCounter{pairs: p, width: (levels + wordCells - 1) / wordCells * wordCells, root: texture == TextureEnergy}
	// The greatest entropy fits an int32, and a lone pair's is exact.
	all := float64(p.count())
	c.unit = math.Ln2 / math.Floor(0.99*math.MaxInt32/(all*math.Log2(2*all)))
	for unequal, cells := range []float64{1, 2} {
		terms := make([]int32, p.count()+1)
		for count := 1; count < len(terms); count++ {
			if n := float64(count); c.root {
				terms[count] = int32(2 * n * n / cells)
			} else {
				terms[count] = int32(math.Round(n * math.Log(n/cells) / c.unit))
			}
			c.gains[(1-unequal)*MaxTextureWindow+count-1] = terms[count] - terms[count-1]
		}
		c.terms[unequal] = terms
	}
	return c
}

func (c *cellCounter) scratch(_, cols int) int {
	return (c.pairs.span[0]*c.pairs.span[1] + 2) * c.pairs.stride(cols)
}

func (c *cellCounter) apply(dst Plane, grey []Plane, present Presence, scratch []float32) {
	span := c.pairs.span
	cells := Plane{Data: scratch, Rows: span[0] * span[1], Cols: dst.Cols + span[2] - 1, Stride: c.pairs.stride(dst.Cols)}
	work := scratch[cells.Rows*cells.Stride:]
	var matrices slidingMatrices
	matrices.reset(c.width, &c.gains)
	rows, next := present.slider(grey[0].Rows-dst.Rows+1), 0
	for j := range dst.Rows {
		switch rows.at(j) {
		case whole:
			// The order of the rows does not matter, so the newest replace the oldest.
			for next = max(next, j); next < j+span[1]; next++ {
				for i := range span[0] {
					a, b := c.pairs.rows(grey, i, next)
					simd.PairCells(cells.Row(next%span[1]*span[0]+i), a, b, float32(c.width))
				}
			}
			c.fill(dst.Row(j), cells, &matrices, work)
		case partial:
			c.fill(dst.Row(j), c.presentCells(cells, grey, present, j), &matrices, work)
			next = 0
		}
	}
}

// presentCells fills the first rows of cells with the present pairs of the window
// of row j, and returns those.
func (c *cellCounter) presentCells(cells Plane, grey []Plane, present Presence, j int) Plane {
	cells.Rows = 0
	for i := range c.pairs.span[0] {
		for row := j; row < j+c.pairs.span[1]; row++ {
			if c.pairs.has(present, i, row) {
				a, b := c.pairs.rows(grey, i, row)
				simd.PairCells(cells.Row(cells.Rows), a, b, float32(c.width))
				cells.Rows++
			}
		}
	}
	if cells.Rows == 0 {
		a, b := c.pairs.alone(grey, j)
		simd.PairCells(cells.Row(0), a, b, float32(c.width))
		cells.Rows = 1
	}
	return cells
}

// fill makes one trace from the cells of its window's pairs.
func (c *cellCounter) fill(dst []float32, cells Plane, matrices *slidingMatrices, work []float32) {
	span := c.pairs.span[2]
	for k, cols := range strips(len(dst), cellStrip) {
		sums, strip := dst[k:k+cols], Plane{Data: cells.Data[k:], Rows: cells.Rows, Cols: cols + span - 1, Stride: cells.Stride}
		if used := new(usedWords); used.find(strip, cols, work) {
			c.sumWords(sums, strip, used, work)
		} else {
			matrices.slide(sums, strip)
		}
	}
	// A constant window has the greatest sum.
	if count := cells.Rows * span; c.root {
		simd.CellTotalRoot(dst, 0, 1/float64(c.terms[0][count]))
	} else {
		simd.CellTotal(dst, c.terms[0][count], c.unit/float64(count))
	}
}
