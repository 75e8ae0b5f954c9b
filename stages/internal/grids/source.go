package grids

import (
	"sync"

	"github.com/seispipe/pipe/io/volume"
)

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
	src.layout = volume.Layout{Grain: src.shape, Buffer: src.window.bytes + src.downBytes() + info.Layout.Buffer, Heap: tileHeap + info.Layout.Heap}
	src.tiles.New = func() any { return newTile(src) }
	return src, nil
}

// Info implements [volume.Source]. It counts no live traces, so that readers ask Live.
func (s *source) Info() volume.Info {
	return volume.Info{Geometry: s.onto, Layout: s.layout, Headers: s.headers}
}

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
