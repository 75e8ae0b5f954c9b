package kernels

import (
	"math"
	"math/bits"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

const (
	largestNetwork = 27  // the largest window that one kernel sorts
	networkBlock   = 512 // samples that it is given at once
	mergeBlock     = 64  // the same for larger windows, whose keys must stay in cache
	sortedRun      = 8   // rows that those sort at once
)

// A median finds the middle sample of a sliding window, with sorting networks.
type median struct {
	count int
	// merges sorts a large window's runs, as far as the median depends on it.
	merges [][2]int32
}

// NewMedian returns the median of a window. If its present samples are even in
// number, that is the mean of the middle two.
func NewMedian(size [3]int) *Filter {
	m := newMedian(size[0] * size[1] * size[2])
	return windowFilter(size, fixed(m.scratch()), m.apply)
}

func newMedian(count int) *median {
	m := &median{count: count}
	if count > largestNetwork {
		m.merges = selectionNetwork(m.runs(), count/2/sortedRun)
	}
	return m
}

func (m *median) runs() int { return (m.count + sortedRun - 1) / sortedRun }

// selectionNetwork returns those exchanges of Batcher's merge exchange sort of n
// items that settle the item of the given rank.
func selectionNetwork(n, rank int) (network [][2]int32) {
	top := 1 << (bits.Len(uint(n-1)) - 1)
	for bit := top; bit > 0; bit /= 2 {
		gap, want := bit, 0
		for reach := top; reach >= bit; reach /= 2 {
			for low := range n - gap {
				if low&bit == want {
					network = append(network, [2]int32{int32(low), int32(low + gap)})
				}
			}
			gap, want = reach-bit, bit
		}
	}
	needed, first := make([]bool, n), len(network)
	needed[rank] = true
	for _, pair := range slices.Backward(network) {
		if needed[pair[0]] || needed[pair[1]] {
			needed[pair[0]], needed[pair[1]] = true, true
			first--
			network[first] = pair
		}
	}
	return network[first:]
}

// block returns the samples that are sorted at once.
func (m *median) block() int {
	if m.count > largestNetwork {
		return mergeBlock
	}
	return networkBlock
}

// scratch has a block of each infinity, one for a second result, and the keys.
func (m *median) scratch() int {
	if m.count > largestNetwork {
		return (3 + m.runs()*sortedRun) * mergeBlock
	}
	return 3 * networkBlock
}

// apply sets each sample of dst to the median of a window of src. The window
// spans all the planes, and one more row and column than they have beyond dst's.
// It may hold fewer samples than m was made for.
func (m *median) apply(dst Plane, src []Plane, present Presence, scratch []float32) {
	block := m.block()
	w := medianWindow{
		planes: src, present: present, rows: src[0].Rows - dst.Rows + 1, cols: src[0].Cols - dst.Cols + 1,
		spare: [][]float32{infinities(scratch[:block], -1), infinities(scratch[block:2*block], 1)},
	}
	var inputs [largestNetwork][]float32
	middle := func(dst []float32, j, k int) (samples int) {
		if m.count > largestNetwork {
			return m.mergeRuns(dst, &w, j, k, &inputs, scratch[3*block:])
		}
		return sortAtOnce(dst, &w, j, k, &inputs)
	}
	for j := range dst.Rows {
		if !present.Has(len(src)/2, j+w.rows/2) {
			continue
		}
		for k := 0; k < dst.Cols; k += block {
			out := dst.Row(j)[k:min(k+block, dst.Cols)]
			if middle(out, j, k)%2 == 1 {
				continue
			}
			// One infinity was left over, and the other gives the other middle sample.
			other := scratch[2*block:][:len(out)]
			w.turn++
			middle(other, j, k)
			w.turn--
			simd.CombineRows(out, [][]float32{out, other}, []float32{0.5, 0.5})
		}
	}
}

type medianWindow struct {
	planes     []Plane
	present    Presence
	rows, cols int
	// spare has the two infinities. Taken in turn, they fill a window up and leave
	// its median where it is. In an array, they would make the planes escape to the heap.
	spare [][]float32
	turn  int // which comes first
}

// each yields the samples from each place in the window at (j, k) onwards, and
// returns how many places there are.
func (w *medianWindow) each(j, k int, yield func(n int, samples []float32)) (n int) {
	for i, plane := range w.planes {
		for row := range w.rows {
			if !w.present.Has(i, j+row) {
				continue
			}
			trace := plane.Row(j + row)[k:]
			for col := range w.cols {
				yield(n, trace[col:])
				n++
			}
		}
	}
	return n
}

// infinities fills x with the infinity of the given sign.
func infinities(x []float32, sign int) []float32 {
	x[0] = float32(math.Inf(sign))
	for n := 1; n < len(x); n *= 2 {
		copy(x[n:], x[:n])
	}
	return x
}

// sortAtOnce uses the smallest kernel that will do, and returns the samples in the window.
func sortAtOnce(dst []float32, w *medianWindow, j, k int, rows *[largestNetwork][]float32) int {
	count := w.each(j, k, func(n int, samples []float32) { rows[n] = samples })
	fill := func(inputs int) [][]float32 {
		for n := count; n < inputs; n++ {
			rows[n] = w.spare[(n+w.turn)%2]
		}
		return rows[:]
	}
	switch {
	case count <= 5:
		simd.MedianOf5(dst, fill(5))
	case count <= 9:
		simd.MedianOf9(dst, fill(9))
	case count <= 17:
		simd.MedianOf17(dst, fill(17))
	default:
		simd.MedianOf27(dst, fill(27))
	}
	return count
}

// mergeRuns sorts runs of the window and then the runs themselves: a network
// still sorts when its items are sorted runs and each exchange is a merge. It
// returns the samples in the window.
func (m *median) mergeRuns(dst []float32, w *medianWindow, j, k int, rows *[largestNetwork][]float32, keys []float32) int {
	const run = sortedRun * mergeBlock
	add := func(n int, samples []float32) {
		if rows[n%sortedRun] = samples; n%sortedRun == sortedRun-1 {
			simd.SortEight(len(dst), keys[n/sortedRun*run:], mergeBlock, rows[:])
		}
	}
	count := w.each(j, k, add)
	for n := count; n < m.count; n++ {
		add(n, w.spare[(n+w.turn)%2])
	}
	for n := m.count; n%sortedRun != 0; n++ {
		add(n, w.spare[1])
	}
	for _, pair := range m.merges {
		simd.MergeEights(len(dst), keys[pair[0]*run:], keys[pair[1]*run:])
	}
	simd.FromKeys(dst, keys[m.count/2*mergeBlock:])
	return count
}
