package mapfile

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
)

const (
	// MaxCells is the most that a window holds.
	MaxCells = 1 << 19
	// runCells are read at a time. A block gives each a cache line.
	runCells = 2048
)

// A Window holds a box of a map, in memory that is lent.
type Window struct {
	src    volume.Source
	whole  volume.Box
	box    volume.Box
	values []float32
	run    []byte
}

func runBytes() int { return int(volume.BufferBytes(volume.Shape{1, runCells, 1})) }

func cells(g volume.Geometry) int { return int(min(g.Shape().Traces(), MaxCells)) }

// Buffer returns the bytes that [NewWindow] divides.
func Buffer(g volume.Geometry) int { return runBytes() + arrow.Float32SizeBytes*cells(g) + flat.Buffer }

// NewWindow returns an empty window on a map, and the part of buf that it leaves for writing.
func NewWindow(src volume.Source, buf []byte) (w *Window, rest []byte) {
	g := src.Info().Geometry
	end := runBytes() + arrow.Float32SizeBytes*cells(g)
	return &Window{src: src, whole: g.Shape().Box(), run: buf[:runBytes()], values: arrow.Float32Traits.CastFromBytes(buf[runBytes():end])}, buf[end:]
}

// Load moves the window to a box, of which at most [MaxCells] may lie on the map.
func (w *Window) Load(box volume.Box) error {
	w.box = box.Intersect(w.whole)
	if w.box.Empty() {
		return nil
	}
	n := 0
	for run := range w.box.Tiles(volume.Shape{1, runCells, 1}) {
		block := volume.BlockIn(w.run, run)
		if err := w.src.Read(block, nil); err != nil {
			return err
		}
		samples, stride := block.Plane(run.Min[0])
		for j := run.Min[1]; j < run.Max[1]; j, n = j+1, n+1 {
			v := samples[(j-run.Min[1])*stride]
			if !block.Live(run.Min[0], j) || math.IsInf(float64(v), 0) {
				v = float32(math.NaN())
			}
			w.values[n] = v
		}
	}
	return nil
}

// At returns a cell's value, and whether it has a finite one and is in the window.
func (w *Window) At(i, j int) (float32, bool) {
	b := &w.box
	if i < b.Min[0] || i >= b.Max[0] || j < b.Min[1] || j >= b.Max[1] {
		return 0, false
	}
	v := w.values[(i-b.Min[0])*(b.Max[1]-b.Min[1])+j-b.Min[1]]
	return v, !math.IsNaN(float64(v))
}

// A Cell is one of a map.
type Cell struct {
	I, J    int
	Value   float32
	Present bool
}

// Stream writes a header, and then what format appends for each cell of a map, with
// one lateral axis varying fastest. It needs the bytes that [Buffer] gives.
func Stream(dst volume.Store, src volume.Source, buf, header []byte, fastest int, format func([]byte, Cell) []byte) error {
	w, rest := NewWindow(src, buf)
	out, text := flat.NewWriter(dst, 0, rest), []byte(nil)
	out.Put(header)
	whole, slowest := w.whole.Shape(), 1-fastest
	length := min(whole[fastest], MaxCells)
	for tile := range (volume.Shape{whole[slowest], whole[fastest], 1}).Box().Tiles(volume.Shape{MaxCells / length, length, 1}) {
		box := tile
		box.Min[slowest], box.Min[fastest], box.Max[slowest], box.Max[fastest] = tile.Min[0], tile.Min[1], tile.Max[0], tile.Max[1]
		if err := w.Load(box); err != nil {
			return err
		}
		var at [2]int
		for at[slowest] = tile.Min[0]; at[slowest] < tile.Max[0]; at[slowest]++ {
			for at[fastest] = tile.Min[1]; at[fastest] < tile.Max[1]; at[fastest]++ {
				v, present := w.At(at[0], at[1])
				text = format(text[:0], Cell{at[0], at[1], v, present})
				out.Put(text)
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return nil
}
