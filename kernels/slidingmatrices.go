package kernels

import "unsafe"

const (
	matrixCells = MaxGreyLevels * MaxGreyLevels
	cellLanes   = 4
	gainCount   = 2 * MaxTextureWindow
)

// cellGains[n] is what a sum of terms gains as the count of a cell rises from n.
// Counts of equal levels start at MaxTextureWindow.
type cellGains [gainCount]int32

// slidingMatrices are co-occurrence matrices that each slide down a part of one trace, so a
// sample costs two faces of the window however many levels there are. One alone would
// keep waiting for its own last update.
type slidingMatrices struct {
	// The padding keeps a cell's counts in different sets of the cache.
	counts [cellLanes][matrixCells + 3*cacheLine]uint32
	gains  cellGains
	sums   [cellLanes]int32
	faces  [cellLanes][]uint32 // each starts at the first face of a part
	stride uint                // between the cells of a face
}

// reset readies a zero value, for matrices whose first cells are of equal levels.
func (m *slidingMatrices) reset(equal int, gains *cellGains) {
	m.gains = *gains
	for lane := range m.counts {
		for cell := range equal {
			m.counts[lane][cell] = MaxTextureWindow
		}
	}
}

func bitsOf(x []float32) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}

// slide sets the bits of dst to the sums of the terms. It leaves the counts as it found them.
func (m *slidingMatrices) slide(dst []float32, cells Plane) {
	part, lag := (len(dst)+cellLanes-1)/cellLanes, cells.Cols-len(dst)
	var parts [cellLanes][]uint32
	for lane := range parts {
		start := min(lane*part, len(dst)-part)
		parts[lane], m.faces[lane] = bitsOf(dst[start:]), bitsOf(cells.Data[start:])
	}
	m.stride = uint(cells.Stride)
	extent := (cells.Rows-1)*cells.Stride + 1
	for k := range part + 2*lag {
		if k < part+lag {
			m.enter(k, extent)
		}
		if k < lag {
			continue
		}
		for lane := 0; k-lag < part && lane < cellLanes; lane++ {
			parts[lane][k-lag] = uint32(m.sums[lane])
		}
		m.leave(k-lag, extent)
	}
}

// cellAt takes a remainder, as do the counts below, only to spare a check of bounds.
func cellAt(face []uint32, at uint) uint32 { return face[at] / cellBits % matrixCells }

// enter adds face k to each matrix. A load may wait for the address of every earlier store, so loads go first.
func (m *slidingMatrices) enter(k, extent int) {
	f0, f1, f2, f3 := m.faces[0][k:][:extent], m.faces[1][k:][:extent], m.faces[2][k:][:extent], m.faces[3][k:][:extent]
	s0, s1, s2, s3 := m.sums[0], m.sums[1], m.sums[2], m.sums[3]
	for at, stride := uint(0), m.stride; at < uint(len(f0)); at += stride {
		a, b, c, d := cellAt(f0, at), cellAt(f1, at), cellAt(f2, at), cellAt(f3, at)
		w, x, y, z := m.counts[0][a], m.counts[1][b], m.counts[2][c], m.counts[3][d]
		m.counts[0][a], m.counts[1][b], m.counts[2][c], m.counts[3][d] = w+1, x+1, y+1, z+1
		s0, s1, s2, s3 = s0+m.gains[w%gainCount], s1+m.gains[x%gainCount], s2+m.gains[y%gainCount], s3+m.gains[z%gainCount]
	}
	m.sums = [cellLanes]int32{s0, s1, s2, s3}
}

// leave undoes enter. As one function with a sign, they run out of registers.
func (m *slidingMatrices) leave(k, extent int) {
	f0, f1, f2, f3 := m.faces[0][k:][:extent], m.faces[1][k:][:extent], m.faces[2][k:][:extent], m.faces[3][k:][:extent]
	s0, s1, s2, s3 := m.sums[0], m.sums[1], m.sums[2], m.sums[3]
	for at, stride := uint(0), m.stride; at < uint(len(f0)); at += stride {
		a, b, c, d := cellAt(f0, at), cellAt(f1, at), cellAt(f2, at), cellAt(f3, at)
		w, x, y, z := m.counts[0][a]-1, m.counts[1][b]-1, m.counts[2][c]-1, m.counts[3][d]-1
		m.counts[0][a], m.counts[1][b], m.counts[2][c], m.counts[3][d] = w, x, y, z
		s0, s1, s2, s3 = s0-m.gains[w%gainCount], s1-m.gains[x%gainCount], s2-m.gains[y%gainCount], s3-m.gains[z%gainCount]
	}
	m.sums = [cellLanes]int32{s0, s1, s2, s3}
}
