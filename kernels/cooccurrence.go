package kernels

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// The limits of [NewCooccurrence]. Within them, its sums of levels are exact.
const (
	MaxGreyLevels    = 64
	MaxTextureSide   = 45   // traces across the window, either way
	MaxTextureWindow = 4096 // samples in it
)

// GreyLevels sets dst to the number of the bin that holds each sample, among
// levels equal ones from low to high. All are 0 if low equals high.
func GreyLevels(dst, src Plane, low, high float64, levels int) {
	width := high - low
	if width == 0 {
		width = math.Inf(1)
	}
	for j := range dst.Rows {
		simd.GreyLevels(dst.Row(j), src.Row(j), low, width, float64(levels))
	}
}

// A Texture is a statistic of a symmetric grey-level co-occurrence matrix.
type Texture int

// The textures.
const (
	TextureContrast Texture = iota
	TextureDissimilarity
	TextureHomogeneity
	TextureEnergy
	TextureEntropy
	TextureMean
	TextureVariance
	TextureCorrelation
)

// A cooccurrence computes a texture in a sliding window. Most textures are sums
// over the pairs in the window, and need no matrix.
type cooccurrence struct {
	texture Texture
	pairs   pairs
	terms   []pairTerm
	ones    []float32
}

// A pairTerm adds a function of each pair of levels to dst.
type pairTerm func(dst, a, b []float32)

// NewCooccurrence returns a texture of the pairs of [GreyLevels] that lie offset
// apart in a window, which must be greater than the offset on each axis. Over
// present traces, a pair counts if both of its own are.
func NewCooccurrence(texture Texture, levels int, size, offset [3]int) *Filter {
	c := &cooccurrence{texture: texture}
	for axis, d := range offset {
		c.pairs.a[axis], c.pairs.b[axis] = max(-d, 0), max(d, 0)
		c.pairs.span[axis] = size[axis] - max(d, -d)
	}
	c.ones = slices.Repeat([]float32{1}, c.pairs.span[1])
	switch texture {
	case TextureContrast:
		c.terms = []pairTerm{simd.AddPairContrast}
	case TextureDissimilarity:
		c.terms = []pairTerm{simd.AddPairDistance}
	case TextureHomogeneity:
		c.terms = []pairTerm{simd.AddPairCloseness}
	case TextureMean:
		c.terms = []pairTerm{simd.AddPairSum}
	case TextureVariance:
		c.terms = []pairTerm{simd.AddPairSum, simd.AddPairSquares}
	case TextureCorrelation:
		c.terms = []pairTerm{simd.AddPairSum, simd.AddPairSquares, simd.AddPairContrast}
	case TextureEnergy, TextureEntropy:
		cells := newCellCounter(c.pairs, texture, levels)
		return windowFilter(size, cells.scratch, cells.apply)
	}
	return windowFilter(size, c.scratch, c.apply)
}

func (c *cooccurrence) scratch(rows, cols int) int {
	return len(c.terms) * (rows + c.pairs.span[1]) * c.pairs.stride(cols)
}

func (c *cooccurrence) apply(dst Plane, grey []Plane, present Presence, scratch []float32) {
	span := c.pairs.span
	// Each term has a plane of its sums over inlines, after a row for their sum
	// over crosslines.
	cols, stride := dst.Cols+span[2]-1, c.pairs.stride(dst.Cols)
	var totals [3][]float32
	for n := range c.terms {
		totals[n] = scratch[n*(dst.Rows+span[1])*stride:]
	}
	rows, next := present.slider(grey[0].Rows-dst.Rows+1), 0
	for j := range dst.Rows {
		cover, traces := rows.at(j), span[0]*span[1]
		if cover == absent {
			continue
		} else if cover == partial {
			traces = c.pairs.present(present, j)
		}
		for next = max(next, j); next < j+span[1]; next++ {
			for n, add := range c.terms {
				sums := totals[n][(1+next)*stride:][:cols]
				clear(sums)
				for i := range span[0] {
					if c.pairs.has(present, i, next) {
						a, b := c.pairs.rows(grey, i, next)
						add(sums, a, b)
					}
				}
			}
		}
		for n, add := range c.terms {
			simd.Correlate(totals[n][:cols], totals[n][(1+j)*stride:], stride, c.ones)
			if traces == 0 {
				a, b := c.pairs.alone(grey, j)
				add(totals[n][:cols], a, b)
			}
		}
		c.conclude(dst.Row(j), totals, float64(max(traces, 1)*span[2]))
	}
}

// conclude fills a trace from the totals of the terms, over count pairs.
func (c *cooccurrence) conclude(dst []float32, totals [3][]float32, count float64) {
	switch span := c.pairs.span[2]; c.texture {
	case TextureMean:
		simd.PairMean(dst, span, 2*count, totals[0])
	case TextureVariance:
		simd.PairVariance(dst, span, 2*count, totals[0], totals[1])
	case TextureCorrelation:
		simd.PairCorrelation(dst, span, 2*count, totals[0], totals[1], totals[2])
	default:
		simd.PairMean(dst, span, count, totals[0])
	}
}

// pairs are two boxes in a window, whose corners are a and b. Each sample of one
// pairs with the same sample of the other.
type pairs struct{ a, b, span [3]int }

func (p *pairs) count() int { return p.span[0] * p.span[1] * p.span[2] }

// stride returns the room for a row of pairs, in whole cache lines.
func (p *pairs) stride(cols int) int { return wholeLines(cols + p.span[2] - 1) }

// rows returns the two sides of row j of plane i of the pairs.
func (p *pairs) rows(grey []Plane, i, j int) (a, b []float32) {
	return grey[i+p.a[0]].Row(j + p.a[1])[p.a[2]:], grey[i+p.b[0]].Row(j + p.b[1])[p.b[2]:]
}

// has reports whether both sides of row j of plane i of the pairs are present.
func (p *pairs) has(present Presence, i, j int) bool {
	return present.Has(i+p.a[0], j+p.a[1]) && present.Has(i+p.b[0], j+p.b[1])
}

// present counts the pairs of present traces in the window of row j.
func (p *pairs) present(present Presence, j int) (n int) {
	for i := range p.span[0] {
		for row := j; row < j+p.span[1]; row++ {
			if p.has(present, i, row) {
				n++
			}
		}
	}
	return n
}

// alone returns the middle trace of the window of row j as both sides, for a window
// that has no pair. Reflection pairs the trace of a volume one trace wide in the same way.
func (p *pairs) alone(grey []Plane, j int) (a, b []float32) {
	trace := grey[len(grey)/2].Row(j + (p.span[1]+p.a[1]+p.b[1])/2)
	return trace[p.a[2]:], trace[p.b[2]:]
}
