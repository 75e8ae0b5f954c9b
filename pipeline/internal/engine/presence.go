package engine

import (
	"slices"
	"unsafe"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// marks is a ring that says which traces of an op's planes are present, in the
// form that steps read. Like the planes, its rows are reflected at the faces.
type marks struct {
	rows  []bool
	whole []bool // for each plane, that it lacks nothing; its rows are then all true
	width int
	first int // the crossline of each plane's first row
}

// marksBytes returns the memory of the marks for a ring of some shape.
func marksBytes(ring volume.Shape) int { return ring[0] * (ring[1] + 1) }

// newMarks takes its memory from the start of zeroed, and returns the rest.
func newMarks(ring volume.Shape, zeroed []byte) (marks, []byte) {
	all := unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(zeroed))), marksBytes(ring))
	return marks{whole: all[:ring[0]], rows: all[ring[0]:], width: ring[1]}, zeroed[len(all):]
}

// note records plane i of b, in a volume of so many crosslines.
func (m *marks) note(b volume.Block, i, crosslines int) {
	extent, slot := b.Box(), i%len(m.whole)
	inside := extent
	inside.Min, inside.Max = [3]int{i, max(extent.Min[1], 0), 0}, [3]int{i + 1, min(extent.Max[1], crosslines), 1}
	whole := b.Slice(inside).AllLive()
	if m.first = extent.Min[1]; whole && m.whole[slot] {
		return
	}
	m.whole[slot] = whole
	rows := m.rows[slot*m.width:][:m.width]
	for n := range rows {
		j := m.first + n
		rows[n] = whole || j >= extent.Max[1] || b.Live(i, volume.Mirror(j, crosslines))
	}
}

// window returns the presence of a box of a volume of so many inlines. It is held
// in planes, which has an item for each inline of the box.
func (m *marks) window(planes [][]bool, box volume.Box, inlines int) kernels.Presence {
	var present kernels.Presence
	for p := range planes {
		slot := volume.Mirror(box.Min[0]+p, inlines) % len(m.whole)
		planes[p] = m.rows[slot*m.width+box.Min[1]-m.first:][:box.Shape()[1]]
		if present == nil && !m.whole[slot] && slices.Contains(planes[p], false) {
			present = planes
		}
	}
	return present
}
