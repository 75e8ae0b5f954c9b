package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

const (
	matrixCells = MaxGreyLevels * MaxGreyLevels
	cellUnit    = 1 << 56 // 1 in fixed point
)

// A cellCounter computes the textures that sum a function of each cell of the
// co-occurrence matrix. It slides the matrix down the trace, so a sample costs
// two faces of the window however many levels there are. The sum is kept in
// fixed point, so it is the same wherever the sliding began.
type cellCounter struct {
	pairs pairs
	root  bool      // the texture is the square root of the sum
	few   *fewCells // if the levels are few
	// gains[n] is what the sum gains as the count of a pair of unequal levels
	// rises from n. Counts of equal levels start at MaxTextureWindow.
	gains [2 * MaxTextureWindow]int64
}

func newCellCounter(p pairs, texture Texture, levels int) *cellCounter {
	c := &cellCounter{pairs: p, root: texture == TextureEnergy}
	// A pair of unequal levels is shared between two cells.
	term := func(count int, cells float64) int64 {
		share := float64(count) / (cells * float64(p.count()))
		if c.root || count == 0 {
			return int64(cells * share * share * cellUnit)
		}
		return int64(-cells * share * math.Log(share) * cellUnit)
	}
	for n := range p.count() {
		c.gains[n] = term(n+1, 2) - term(n, 2)
		c.gains[MaxTextureWindow+n] = term(n+1, 1) - term(n, 1)
	}
	if levels <= maxFewLevels {
		c.few = newFewCells(levels, p.count(), term)
	}
	return c
}

func (c *cellCounter) scratch(_, cols int) int {
	return (c.pairs.span[0]*c.pairs.span[1] + fewCellsRows) * c.pairs.stride(cols)
}

func (c *cellCounter) apply(dst Plane, grey []Plane, present Presence, scratch []float32) {
	span := c.pairs.span
	cells := Plane{Data: scratch, Rows: span[0] * span[1], Cols: dst.Cols + span[2] - 1, Stride: c.pairs.stride(dst.Cols)}
	family, _ := simd.Active() // its error is reported at start-up
	var counts [matrixCells]uint32
	for level := range MaxGreyLevels {
		counts[level*MaxGreyLevels+level] = MaxTextureWindow
	}
	fill := func(dst []float32, cells Plane) {
		if c.few != nil && family != simd.Go {
			c.few.sum(dst, cells, c.root, scratch[cells.Rows*cells.Stride:])
		} else {
			c.slide(dst, cells, &counts)
		}
	}
	rows, next := present.slider(grey[0].Rows-dst.Rows+1), 0
	for j := range dst.Rows {
		switch rows.at(j) {
		case whole:
			// The order of the rows does not matter, so the newest replace the oldest.
			for next = max(next, j); next < j+span[1]; next++ {
				for i := range span[0] {
					a, b := c.pairs.rows(grey, i, next)
					simd.PairCells(cells.Row(next%span[1]*span[0]+i), a, b)
				}
			}
			fill(dst.Row(j), cells)
		case partial:
			some := c.presentCells(cells, grey, present, j)
			fill(dst.Row(j), some)
			c.makeUp(dst.Row(j), float64(cells.Rows)/float64(some.Rows))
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
				simd.PairCells(cells.Row(cells.Rows), a, b)
				cells.Rows++
			}
		}
	}
	if cells.Rows == 0 {
		a, b := c.pairs.alone(grey, j)
		simd.PairCells(cells.Row(0), a, b)
		cells.Rows = 1
	}
	return cells
}

// makeUp corrects a texture whose counts were divided by a whole window's pairs,
// which are ratio times as many as there were.
func (c *cellCounter) makeUp(x []float32, ratio float64) {
	if c.root {
		simd.Affine(x, x, 0, ratio, 0)
		simd.Clip(x, x, 0, 1)
		return
	}
	// Rounding the origin as x was rounded leaves a constant window at exactly 0.
	simd.Affine(x, x, float64(float32(math.Log(ratio)/ratio)), ratio, 0)
	simd.Clip(x, x, 0, math.MaxFloat32)
}

// slide fills one trace. It leaves counts as it found them.
func (c *cellCounter) slide(dst []float32, cells Plane, counts *[matrixCells]uint32) {
	all, lag := cells.Data[:cells.Rows*cells.Stride], c.pairs.span[2]-1
	var sum int64
	for k := range cells.Cols + lag {
		if k < cells.Cols {
			sum += c.count(all[k:], uint(cells.Stride), counts, 1, 0)
		}
		if k < lag {
			continue
		}
		if k-lag < len(dst) {
			value := float64(sum) / cellUnit
			if c.root {
				value = math.Sqrt(value)
			}
			dst[k-lag] = float32(value)
		}
		sum -= c.count(all[k-lag:], uint(cells.Stride), counts, 0, 1)
	}
}

// count adds one face of the window to counts, or takes it away, and returns its
// part of the sum. The remainders change nothing, but spare checks of bounds.
func (c *cellCounter) count(face []float32, stride uint, counts *[matrixCells]uint32, up, down uint32) (part int64) {
	cell := func(at uint) uint32 { return math.Float32bits(face[at]) % matrixCells }
	count := func(cell uint32) int64 {
		n := counts[cell] - down
		counts[cell] = n + up
		return c.gains[n%uint32(len(c.gains))]
	}
	at := uint(0)
	// A load may wait for the address of every earlier store, so load several first.
	for ; at+3*stride < uint(len(face)); at += 4 * stride {
		w, x, y, z := cell(at), cell(at+stride), cell(at+2*stride), cell(at+3*stride)
		part += count(w) + count(x) + count(y) + count(z)
	}
	for ; at < uint(len(face)); at += stride {
		part += count(cell(at))
	}
	return part
}
