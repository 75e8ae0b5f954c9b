package volume

import (
	"errors"
	"math"
	"os"
	"testing"
)

func TestAllocatorKeepsToItsLimit(t *testing.T) {
	page := os.Getpagesize()
	alloc := NewAllocator(int64(3 * page))
	first, err := alloc.Bytes(page + 1)
	if err != nil || alloc.Used() != int64(2*page) {
		t.Fatalf("got %v with %d bytes in use, want two pages", err, alloc.Used())
	}
	if _, err := alloc.Bytes(page + 1); !errors.Is(err, ErrOverBudget) {
		t.Errorf("got %v past the limit", err)
	}
	first[0] = 7
	moved := alloc.Reallocate(1, first)
	if kept := moved[0]; kept != 7 || alloc.Used() != int64(page) {
		t.Errorf("after a move the buffer holds %d, and %d bytes are in use", kept, alloc.Used())
	}
	if alloc.Free(moved); alloc.Used() != 0 {
		t.Errorf("%d bytes are still in use", alloc.Used())
	}
}

func TestALargeAllocationHoldsWhatItIsCharged(t *testing.T) {
	alloc := NewAllocator(math.MaxInt64)
	for _, size := range []int{2 << 20, 5<<20 + 1} {
		b := alloc.Allocate(size)
		if b[0], b[size-1] = 1, 1; len(b) != size || cap(b) != size || alloc.Used() != pages(size) {
			t.Errorf("%d bytes came as %d of %d, with %d in use", size, len(b), cap(b), alloc.Used())
		}
		if alloc.Free(b); alloc.Used() != 0 {
			t.Errorf("%d bytes are still in use", alloc.Used())
		}
	}
}

func TestAllLiveSeesEachTraceOfABlockAndNoOther(t *testing.T) {
	whole := Shape{3, 150, 1}.Box()
	buffer, err := NewBuffer(NewAllocator(1<<20), whole.Shape())
	if err != nil {
		t.Fatal(err)
	}
	defer buffer.Release()
	b, part := buffer.Block(whole), Box{Min: [3]int{1, 3, 0}, Max: [3]int{3, 141, 1}}
	b.Slice(part).SetAllLive()
	for trace := range whole.Tiles(Shape{1, 1, 1}) {
		i, j, inside := trace.Min[0], trace.Min[1], !trace.Intersect(part).Empty()
		if b.Live(i, j) != inside {
			t.Fatalf("trace (%d, %d) is live: %t", i, j, !inside)
		}
		if b.SetLive(i, j, !inside); b.Slice(part).AllLive() == inside {
			t.Fatalf("with trace (%d, %d) changed, all are live: %t", i, j, inside)
		}
		b.SetLive(i, j, inside)
	}
}

func TestABufferIsARingOfPlanes(t *testing.T) {
	buffer, err := NewBuffer(NewAllocator(1<<20), Shape{2, 3, 5})
	if err != nil {
		t.Fatal(err)
	}
	defer buffer.Release()
	b := buffer.Block(Box{Min: [3]int{10, -1, 20}, Max: [3]int{20, 2, 25}})
	b.Trace(11, 1)[4] = 3
	b.SetLive(11, 1, true)
	if b.Trace(13, 1)[4] != 3 || b.Trace(12, 1)[4] != 0 || !b.Live(13, 1) || b.Live(11, 0) {
		t.Error("inlines 11 and 13 should share a plane, and 12 should not")
	}
	if moved := b.From([3]int{10, -1, 20}); moved.Trace(1, 2)[4] != 3 || moved.Box() != (Shape{10, 3, 5}).Box() {
		t.Errorf("the moved block covers %v, and lost the sample", moved.Box())
	}
	if list := buffer.list; list.Len() != 6 || list.IsNull(5) || !list.IsNull(4) {
		t.Errorf("Arrow sees %v", list)
	}
}

func TestASelectionKeepsItsPlaceInTheSurvey(t *testing.T) {
	g := Geometry{
		Inline: Lines{100, 2, 50}, Crossline: Lines{-5, 1, 40}, Samples: Samples{First: 8, Interval: 4, Count: 90, Unit: Milliseconds},
		Map: Map{Origin: [2]float64{1000, 2000}, Inline: [2]float64{3, 4}, Crossline: [2]float64{-4, 3}},
	}
	part := g.Select(Selection{Origin: [3]int{3, 4, 5}, Step: [3]int{2, 3, 4}, Count: Shape{5, 5, 5}})
	i, j := g.Locate(part, 2, 1)
	x, y := part.Map.At(2, 1)
	if wantX, wantY := g.Map.At(7, 7); i != 7 || j != 7 || x != wantX || y != wantY || part.Where(2, 1, 1) != g.Where(7, 7, 9) {
		t.Errorf("index (2, 1) of the part is (%d, %d) at %g, %g: %s", i, j, x, y, part.Where(2, 1, 1))
	}
}

func TestCheckRefusesMeaninglessGeometry(t *testing.T) {
	for name, spoil := range map[string]func(*Geometry){
		"empty":        func(g *Geometry) { g.Samples.Count = 0 },
		"absurd":       func(g *Geometry) { g.Inline.Count, g.Crossline.Count = MaxLines, MaxLines },
		"no step":      func(g *Geometry) { g.Inline.Step = 0 },
		"NaN interval": func(g *Geometry) { g.Samples.Interval = math.NaN() },
		"no unit":      func(g *Geometry) { g.Samples.Unit = "" },
	} {
		g := Numbered(Shape{2, 3, 4})
		if err := g.Check(); err != nil {
			t.Fatal(err)
		}
		if spoil(&g); g.Check() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
