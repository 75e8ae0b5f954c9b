package array

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/codec"
)

// Limits past which metadata is refused.
const (
	MaxChunkBytes  = 1 << 30
	maxShardChunks = 1 << 20
	maxExtent      = 1 << 30 // of an array or a shard, in one dimension
)

// An Array is an array whose dimensions lie along three axes. It is safe for
// concurrent use.
type Array struct {
	Shape volume.Shape // 1 on an axis that has no dimension
	Chunk volume.Shape
	Type  dtype.Type
	Fill  float64 // of the chunks that are not stored
	// Fastest is the axis along which neighbours are stored together.
	Fastest int
	// Missing, if set, is told the box of a chunk that is not stored, and may refuse it.
	Missing func(chunk volume.Box) error

	name       string
	store      fs.FS
	storage    storage
	axes       []int        // the axis of each dimension
	order      [3]int       // the axes within a chunk, slowest first
	perFile    volume.Shape // chunks in a file
	chunkBytes int
	folded     bool // a fourth dimension lies within the third axis
	readers    codec.Pool[reader]
}

// Open returns the array with each of its dimensions along the given axis.
func (n *Node) Open(axes ...int) (*Array, error) {
	a := &Array{name: n.Name, store: n.store, axes: axes}
	if err := a.arrange(n); err != nil {
		return nil, fmt.Errorf("array %q: %w", n.Name, err)
	}
	return a, nil
}

// OpenFolded opens an array of three dimensions, or one of four whose chunks span the
// last. That one is then folded into the third axis.
func (n *Node) OpenFolded() (*Array, error) {
	a := &Array{name: n.Name, store: n.store, axes: []int{0, 1, 2}, folded: len(n.Shape) == 4}
	if err := a.arrange(n); err != nil {
		return nil, fmt.Errorf("array %q: %w", n.Name, err)
	}
	return a, nil
}

func (a *Array) arrange(n *Node) error {
	s, err := n.storage()
	if err == nil && a.folded {
		depth := n.Shape[3]
		if len(s.chunk) != 4 || !slices.Equal(s.chunk, s.file) || s.chunk[3] != depth || !slices.IsSorted(s.order) || max(depth, n.Shape[2], s.chunk[2]) > maxExtent {
			return fmt.Errorf("its chunks of %v must span its last dimension, in C order and without shards", s.chunk)
		}
		n = new(*n)
		n.Shape, s.chunk = []int{n.Shape[0], n.Shape[1], n.Shape[2] * depth}, []int{s.chunk[0], s.chunk[1], s.chunk[2] * depth}
		s.file, s.order = s.chunk, s.order[:3]
	}
	switch {
	case err != nil:
		return err
	case len(n.Shape) != len(a.axes) || len(s.chunk) != len(a.axes) || len(s.file) != len(a.axes):
		return fmt.Errorf("its shape %v and its chunks %v should both have %d dimensions", n.Shape, s.chunk, len(a.axes))
	case s.keySeparator != "." && s.keySeparator != "/":
		return fmt.Errorf("its chunk keys are separated by %.40q, not by . or /", s.keySeparator)
	}
	s.typ, s.fill = n.signed(s.typ, s.fill)
	a.storage, a.Type, a.Fill, a.chunkBytes = s, s.typ, s.fill, s.typ.Size
	one, inShard := volume.Shape{1, 1, 1}, 1
	a.Shape, a.Chunk, a.perFile = one, one, one
	for d, axis := range a.axes {
		switch size, chunk, file := n.Shape[d], s.chunk[d], s.file[d]; {
		case size < 1 || size > maxExtent:
			return fmt.Errorf("its shape %v is empty or past the limit of %d a dimension", n.Shape, maxExtent)
		case chunk < 1 || chunk > MaxChunkBytes/a.chunkBytes:
			return fmt.Errorf("its chunks of %v are empty or past the limit of %d bytes: rewrite it with smaller ones", s.chunk, MaxChunkBytes)
		case file < 1 || file > maxExtent || file%chunk != 0 || file/chunk > maxShardChunks/inShard:
			return fmt.Errorf("its shards of %v do not hold from 1 to %d whole chunks of %v", s.file, maxShardChunks, s.chunk)
		default:
			a.Shape[axis], a.Chunk[axis], a.perFile[axis] = size, chunk, file/chunk
			a.chunkBytes, inShard = a.chunkBytes*chunk, inShard*(file/chunk)
		}
	}
	order := slices.DeleteFunc([]int{0, 1, 2}, func(axis int) bool { return slices.Contains(a.axes, axis) })
	for _, d := range s.order {
		order = append(order, a.axes[d])
	}
	a.order, a.Fastest = [3]int(order), order[2]
	return nil
}

// pieceBytes returns the most of a chunk that is decoded at a time.
func (a *Array) pieceBytes() int {
	switch a.storage.compressor {
	case "":
		return min(a.chunkBytes, flat.Buffer)
	case "blosc":
		return min(a.chunkBytes, max(codec.BloscBlock, a.storage.bloscBlock))
	}
	return a.chunkBytes
}

// Layout returns what a read costs. A chunk that can be decoded in pieces has
// a grain that is only as thick as one of them.
func (a *Array) Layout() volume.Layout {
	piece := a.pieceBytes()
	layout := volume.Layout{Grain: a.Chunk, Buffer: max(piece, minBuffer)}
	if a.storage.compressor != "" {
		layout.Buffer, layout.Heap = max(piece+codec.Bound(piece), minBuffer), codec.DecoderHeap
	}
	if slowest := a.order[0]; !a.storage.checksum {
		extent := a.Chunk[slowest]
		planes := max(1, piece/(a.chunkBytes/extent))
		for extent%planes != 0 {
			planes++
		}
		layout.Grain[slowest] = planes
	}
	for axis, size := range a.Shape {
		layout.Grain[axis] = min(layout.Grain[axis], size)
	}
	return layout
}

// Facts says how the array is stored.
func (a *Array) Facts() []volume.Fact {
	facts := []volume.Fact{
		{Name: "samples", Value: a.Type.String()},
		{Name: "storage chunk", Value: a.Chunk.String()},
		{Name: "compression", Value: cmp.Or(a.storage.compressor, "none")},
	}
	if a.storage.index != nil {
		facts = append(facts, volume.Fact{Name: "storage chunks in a shard", Value: a.perFile.String()})
	}
	return facts
}
