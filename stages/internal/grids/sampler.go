package grids

import (
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A sampler reads an input between its traces.
type sampler struct {
	from, onto volume.Geometry
	place      placement
	axes       [2]axis
	// half is the half-width of a stencil that nothing is in the way of. At 1 it is linear.
	half int
}

// newSampler returns a linear sampler. The input's lattice and the smallest bin
// of the result are in one frame.
func newSampler(from, onto volume.Geometry, place placement, lattice affine, bin float64) *sampler {
	s := &sampler{from: from, onto: onto, place: place, half: 1}
	for n := range s.axes {
		s.axes[n] = axis{count: from.Shape()[n], snap: snapBins * min(bin, lattice.smallerBin()) / length(lattice.steps[n])}
	}
	return s
}

// derive returns the derived stage that reads the first input.
func (s *sampler) derive() *stages.Derive {
	return &stages.Derive{Reads: []stages.Field{stages.Input}, Needs: s.needs, Open: s.open}
}

func (s *sampler) needs(_ int, box volume.Box) volume.Box {
	low, high := s.place.bounds(box)
	for n := range s.axes {
		lines := s.axes[n].needs(low[n], high[n])
		box.Min[n], box.Max[n] = lines.first, lines.end()
	}
	return box
}

const (
	// A tile of so many traces reads little twice, and the sums that are under way
	// stay in a core's cache. Long traces make it smaller.
	tileInlines, tileCrosslines, tileBytes = 32, 64, 8 << 20
	// tileWeights bounds the weights of a tile's stencils.
	tileWeights = 1 << 16
	sampleBytes = 4
)

// tileShape returns the most that is computed at once.
func (s *sampler) tileShape() volume.Shape {
	whole := s.onto.Shape()
	shape := volume.Shape{min(tileInlines, whole[0]), min(tileCrosslines, whole[1]), whole[2]}
	most := min(tileBytes/sampleBytes/max(whole[2], s.from.Samples.Count), tileWeights/(s.axes[0].widest()+s.axes[1].widest()))
	for shape[0]*shape[1] > max(most, 1) {
		longer := longerAxis(shape)
		shape[longer] = (shape[longer] + 1) / 2
	}
	return shape
}

func longerAxis(shape volume.Shape) int {
	if shape[0] > shape[1] {
		return 0
	}
	return 1
}

// A source is a sampler on an open input.
type source struct {
	*sampler
	input  volume.Source
	shape  volume.Shape // of a tile
	window window
	ragged bool // the input may have absent traces
	layout volume.Layout
	tiles  sync.Pool // of *tile
}

func (s *sampler) open(inputs []volume.Source) (volume.Source, error) {
	info := inputs[0].Info()
	src := &source{
		sampler: s, input: inputs[0], shape: s.tileShape(), window: newWindow(info.Layout),
		ragged: info.LiveTraces < s.from.Shape().Traces(),
	}
	src.layout = volume.Layout{Grain: src.shape, Buffer: src.window.bytes + info.Layout.Buffer, Heap: tileHeap + info.Layout.Heap}
	src.tiles.New = func() any { return newTile(src) }
	return src, nil
}

// Info implements [volume.Source]. It counts no live traces, so that readers ask Live.
func (s *source) Info() volume.Info { return volume.Info{Geometry: s.onto, Layout: s.layout} }

// Read implements [volume.Source].
func (s *source) Read(dst volume.Block, buf []byte) error {
	return s.eachTile(dst.Box(), s.shape, func(t *tile) error { return t.compute(dst.Slice(t.box), buf) })
}

// Live implements [volume.Source].
func (s *source) Live(i, j int, dst []bool) error {
	clear(dst)
	row := volume.Box{Min: [3]int{i, j, 0}, Max: [3]int{i + 1, j + len(dst), 1}}
	return s.eachTile(row, volume.Shape{1, int(s.shape.Traces()), 1}, func(t *tile) error {
		for n := range t.stencils {
			dst[t.stencils[n].j-j] = t.share(t.stencils[n].at) > 0
		}
		return nil
	})
}

// eachTile calls f on tiles that cover a box, each with its input's outline loaded.
func (s *source) eachTile(box volume.Box, shape volume.Shape, f func(*tile) error) error {
	t := s.tiles.Get().(*tile)
	defer s.tiles.Put(t)
	for part := range box.Tiles(shape) {
		if err := t.visit(part, f); err != nil {
			return err
		}
	}
	return nil
}

// Close implements [volume.Source].
func (*source) Close() error { return nil }
