package segy

import (
	"iter"
	"sync"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/survey"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// scratchBytes is the working space of each concurrent read of headers.
const scratchBytes = 64 << 10

// headers are the [volume.Headers] of a source.
type headers struct {
	file    *tracefile.File
	index   *index.Index
	words   survey.Words
	from    *shelf
	scratch sync.Pool
}

func (h *headers) File() []byte { return h.file.Head }

func (h *headers) Encoding() volume.HeaderEncoding { return survey.Encoding(h.file, h.words) }

func (h *headers) Positions(i, j int, dst []int64) error {
	return positions(h.index, i, j, dst)
}

func (h *headers) Traces(i, j int, dst []byte) error {
	scratch, ok := h.scratch.Get().(*[scratchBytes]byte)
	if !ok {
		scratch = new([scratchBytes]byte)
	}
	defer h.scratch.Put(scratch)
	size := h.file.HeaderBytes
	return h.from.readHeaders(headerTile{row(i, j, len(dst)/size), size, dst}, scratch[:])
}

// A headerTile holds the headers of a box's traces, inline by inline.
type headerTile struct {
	box   volume.Box
	size  int // of each header
	bytes []byte
}

func (t headerTile) at(i, j int) []byte {
	return t.bytes[((i-t.box.Min[0])*(t.box.Max[1]-t.box.Min[1])+j-t.box.Min[1])*t.size:][:t.size]
}

// tiles cuts a box into pieces whose headers, of some size, fit in tileBytes, and
// whose traces are neighbours in a file where they can be.
func tiles(box volume.Box, size int, crosslineSorted bool) iter.Seq[volume.Box] {
	capacity, inlines := tileBytes/max(size, 1), 1
	if crosslineSorted {
		inlines = min(box.Shape()[0], capacity, 64)
	}
	crosslines := capacity / inlines
	return func(yield func(volume.Box) bool) {
		for i := box.Min[0]; i < box.Max[0]; i += inlines {
			for j := box.Min[1]; j < box.Max[1]; j += crosslines {
				if !yield(box.Intersect(volume.Box{Min: [3]int{i, j, 0}, Max: [3]int{i + inlines, j + crosslines, box.Max[2]}})) {
					return
				}
			}
		}
	}
}
