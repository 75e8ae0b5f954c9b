package qc

import "math"

// goldenSection is that of 2^64. Its multiples spread evenly and never repeat.
const goldenSection = 0x9E3779B97F4A7C15

// A layout shares out the words of a tally.
type layout struct{ sums, maxima int }

func (l *layout) takeSums(count int) (offset int) {
	l.sums += count
	return l.sums - count
}

func (l *layout) takeMaxima(count int) (offset int) {
	l.maxima += count
	return l.maxima - count
}

// cells is an array of samples in a tally's sums, two to a word. Each is set at
// most once in a whole run, so adding tallies merges them. The bits are inverted,
// so that a cell that was never set reads as NaN.
type cells struct{ offset, count int }

func (l *layout) cells(count int) cells { return cells{l.takeSums((count + 1) / 2), count} }

func (c cells) set(sums []int64, n int, x float32) {
	sums[c.offset+n/2] += int64(^math.Float32bits(x)) << (n % 2 * 32)
}

func (c cells) get(sums []int64, n int) float64 {
	return float64(math.Float32frombits(^uint32(sums[c.offset+n/2] >> (n % 2 * 32))))
}

// nearest is an array of samples in a tally's maxima, for when it is not known which
// traces will be present. Each cell keeps the offer from the least distance.
type nearest struct{ offset, count int }

func (l *layout) nearest(count int) nearest { return nearest{l.takeMaxima(count), count} }

// accepts reports whether an offer from some distance might be kept.
func (c nearest) accepts(maxima []int64, n int, distance int64) bool {
	return distance <= math.MaxInt32 && -distance >= maxima[c.offset+n]>>32
}

func (c nearest) offer(maxima []int64, n int, distance int64, x float32) {
	maxima[c.offset+n] = max(maxima[c.offset+n], -distance<<32|int64(math.Float32bits(x)))
}

// get returns NaN if nothing was offered.
func (c nearest) get(maxima []int64, n int) float64 {
	if maxima[c.offset+n] == math.MinInt64 {
		return math.NaN()
	}
	return float64(math.Float32frombits(uint32(maxima[c.offset+n])))
}

// A thinning keeps evenly spread indices of an axis.
type thinning struct{ count, kept int }

func thin(count, most int) thinning { return thinning{count: count, kept: min(count, max(most, 1))} }

// index returns the index that a cell holds: the one at its centre.
func (t thinning) index(cell int) int { return (2*cell + 1) * t.count / (2 * t.kept) }

// cell returns the cell that covers an index, and how far that is from its centre.
func (t thinning) cell(index int) (cell int, distance int64) {
	if t.kept == t.count {
		return index, 0
	}
	cell = (2*index + 1) * t.kept / (2 * t.count)
	off := index - t.index(cell)
	return cell, int64(max(off, -off))
}

// between returns the cells on each side of a fractional index, and the weight of
// the second.
func (t thinning) between(index float64) (first, second int, weight float64) {
	whole, weight := math.Modf(min(max((index+0.5)*float64(t.kept)/float64(t.count)-0.5, 0), float64(t.kept-1)))
	return int(whole), min(int(whole)+1, t.kept-1), weight
}

// A scatter is a fair sample of a result: one voxel from each run of stride.
type scatter struct {
	cells  cells
	stride int64
}

func (l *layout) scatter(voxels int64, most int) scatter {
	return scatter{cells: l.cells(int(min(voxels, int64(most)))), stride: (voxels-1)/int64(most) + 1}
}

func (s scatter) add(sums []int64, number int64, trace []float32) {
	start, n := number*int64(len(trace)), int64(len(trace))
	for cell := start / s.stride; cell*s.stride < start+n; cell++ {
		// A fixed place in each run could fall on the same time in every trace.
		place := int64(uint64(cell) * goldenSection >> 1 % uint64(s.stride))
		if k := cell*s.stride + place - start; k >= 0 && k < n {
			s.cells.set(sums, int(cell), trace[k])
		}
	}
}
