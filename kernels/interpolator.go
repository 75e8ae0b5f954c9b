package kernels

import (
	"math"
	"unsafe"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// Snap is how near a position must be to a sample, in samples, to be on it.
const Snap = 0.001

const (
	fractions   = 64  // rows of a table to a sample of the output; weights are linear between rows
	mostRatio   = 16  // that [NewWarpInterpolator] follows
	atOnce      = 256 // positions, so that what is found for them stays in the first-level cache
	tableMargin = 8   // zeros at each end of a trace, since rows are padded to whole vectors
)

// An Interpolator reads traces between their samples. Positions count samples from
// the first, and give 0 beyond the ends. Near an end it takes fewer lobes, and at last
// goes linear: it never pads. It is safe for concurrent use.
type Interpolator struct {
	lobes       int
	snap        float64
	least, most float32 // ratios
	rows, taps  int     // of the table with every lobe, at the least ratio
	// There is a table for each ratio and each number of lobes, from none, whose weights
	// are 0. Ratios rise in 16 steps to the octave, which the bits of a float32 count.
	tables  []float32
	offsets []int32
}

// NewInterpolator returns the one that uses [SincWeights] with h lobes a side and a fixed
// ratio. If h is 1 it is linear, and if 0 it takes the nearest sample.
func NewInterpolator(h int, ratio float64) *Interpolator {
	if ratio < 1.01 {
		ratio = 1
	}
	return newInterpolator(h, float32(ratio), float32(ratio))
}

// NewWarpInterpolator is [NewInterpolator] with a ratio that follows the distance from
// each position to the next, to within 3%, up to 16.
func NewWarpInterpolator(h int) *Interpolator { return newInterpolator(h, 1, mostRatio) }

func newInterpolator(h int, least, most float32) *Interpolator {
	p := &Interpolator{lobes: max(h, 1), snap: Snap, least: least, most: most}
	if h < 2 {
		p.least, p.most = 1, 1
	}
	if h == 0 {
		p.snap = 0.5
	}
	p.rows, p.taps = tableShape(p.lobes, p.least)
	var ratios []float32
	size := 0
	for ratio := p.least; ratio <= p.most; ratio = math.Float32frombits(math.Float32bits(ratio) + 1<<19) {
		ratios = append(ratios, ratio)
		for h := range p.lobes + 1 {
			rows, taps := tableShape(h, ratio)
			p.offsets, size = append(p.offsets, int32(size)), size+(rows+1)*taps
		}
	}
	p.tables = make([]float32, size)
	for level, ratio := range ratios {
		for h := 1; h <= p.lobes; h++ {
			fillTable(p.tables[p.offsets[level*(p.lobes+1)+h]:], h, ratio)
		}
	}
	return p
}

// tableShape repeats the arithmetic of simd.Locate. A last row closes the table.
func tableShape(h int, ratio float32) (rows, taps int) {
	rows, taps = int(math.Ceil(float64(fractions/ratio))), 8
	if h >= 2 {
		taps *= int(math.Ceil(float64(float32(h) * ratio / 4)))
	}
	return rows, taps
}

func fillTable(table []float32, h int, ratio float32) {
	rows, taps := tableShape(h, ratio)
	weights := make([]float64, taps)
	for row := 0; 2*row <= rows; row++ {
		SincWeights(weights, float64(row)/float64(rows), h, float64(ratio))
		for t, w := range weights { // the second half mirrors the first
			table[row*taps+t], table[(rows-row+1)*taps-1-t] = float32(w), float32(w)
		}
	}
}

// Scratch returns the float32s of working space that reading a trace of so many samples
// needs, in whole cache lines.
func (p *Interpolator) Scratch(samples int) int { return 8*atOnce + wholeLines(samples+2*tableMargin) }

// Read sets dst[k] to the trace at at[k].
func (p *Interpolator) Read(dst, trace []float32, at []float64, scratch []float32) {
	padded, ratios := padTrace(trace, scratch), scratch[:atOnce]
	for k := 0; k < len(dst); k += atOnce {
		n := min(atOnce, len(dst)-k)
		if p.most == p.least || len(dst) == 1 {
			fill(ratios[:n], p.least)
		} else {
			last := min(k+n, len(dst)) - 1
			simd.Strides(ratios[:n-1], at[k:], p.most)
			simd.Strides(ratios[n-1:n], at[min(last, len(dst)-2):], p.most)
		}
		p.readSome(dst[k:k+n], padded, at[k:], scratch)
	}
}

// ReadEvery sets dst[k] to the trace at first + k·step, with the least ratio of p. It
// is quickest when step is 1.
func (p *Interpolator) ReadEvery(dst, trace []float32, first, step float64, scratch []float32) {
	from, to := 0, 0
	if step == 1 {
		from, to = p.Slide(dst, trace, first, scratch)
	}
	if to-from == len(dst) {
		return
	}
	padded := padTrace(trace, scratch)
	for _, part := range [][2]int{{0, from}, {to, len(dst)}} {
		for k := part[0]; k < part[1]; k += atOnce {
			n := min(atOnce, part[1]-k)
			at := Float64s(scratch[6*atOnce:], n)
			simd.Ramp(at, first, step, k)
			fill(scratch[:n], p.least)
			p.readSome(dst[k:k+n], padded, at, scratch)
		}
	}
}

// Slide is the quick part of [Interpolator.ReadEvery] with a step of 1. It fills only
// dst[from:to], which has room for every lobe, so that one row of weights serves.
func (p *Interpolator) Slide(dst, trace []float32, first float64, scratch []float32) (from, to int) {
	if !(math.Abs(first) < 1<<30) || p.snap != Snap {
		return 0, 0
	}
	if nearest := math.RoundToEven(first); math.Abs(first-nearest) <= p.snap {
		first = nearest
	}
	rows, taps := p.rows, p.taps
	whole := math.Floor(first)
	if k := int(whole); first == whole && p.least == 1 && -len(dst) < k && k < len(trace) {
		from = max(0, -k)
		return from, from + copy(dst[from:], trace[k+from:])
	}
	start := int(whole) - taps/2 + 1
	if from, to = max(0, -start), min(len(dst), len(trace)-taps-start+1); from >= to || taps > atOnce {
		return 0, 0
	}
	row := (first - whole) * float64(rows)
	table, blend := p.tables[int(p.offsets[p.lobes])+int(row)*taps:], float32(row-math.Floor(row))
	weights := table[:taps]
	if blend != 0 {
		next, blended := table[taps:][:taps], scratch[:taps]
		for t, w := range weights {
			blended[t] = w + blend*(next[t]-w)
		}
		weights = blended
	}
	simd.CorrelateAlong(dst[from:to], trace[start+from:], weights)
	return from, to
}

// readSome reads at most atOnce positions, whose ratios start the scratch.
func (p *Interpolator) readSome(dst, padded []float32, at []float64, scratch []float32) {
	n := len(dst)
	ints := func(part int) []int32 { return int32s(scratch[part*atOnce:][:atOnce]) }
	starts, rows, taps, blend, out := ints(1), ints(2), ints(3), scratch[4*atOnce:], scratch[5*atOnce:]
	last := float32(len(padded) - 2*tableMargin - 1)
	simd.Locate(starts[:n], rows, taps, blend, at, scratch, p.offsets, last, Snap, float32(p.snap), float32(p.lobes), p.least, fractions, tableMargin)
	if n%simd.DotsAtOnce == 0 {
		simd.Dots(dst, padded, p.tables, starts, rows, taps, blend)
		return
	}
	for ; n%simd.DotsAtOnce != 0; n++ {
		starts[n], rows[n], taps[n], blend[n] = 0, 0, 8, 0
	}
	simd.Dots(out[:n], padded, p.tables, starts, rows, taps, blend)
	copy(dst, out)
}

func padTrace(trace, scratch []float32) []float32 {
	padded := scratch[8*atOnce:][:len(trace)+2*tableMargin]
	clear(padded[:tableMargin])
	clear(padded[tableMargin+copy(padded[tableMargin:], trace):])
	return padded
}

func fill(dst []float32, v float32) {
	dst[0] = v
	for n := 1; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

// Float64s returns n float64s that share the first 2n float32s of scratch, which must
// start at an even offset from a cache line.
func Float64s(scratch []float32, n int) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(scratch[:2*n]))), n)
}

// Displace sets the positions dst[k] to k + gain·by[k].
func Displace(dst []float64, by []float32, gain float64) { simd.Displace(dst, by, gain) }
