package segy

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// StackedHeaders returns the headers of a volume with one trace for each of some
// gathers: the gather's first, changed to say that the trace lies at zero offset.
func StackedHeaders(g volume.Geometry, l *volume.Listing) volume.Headers {
	h := &stackedHeaders{fileHeaders: fileHeaders{file: slices.Clone(l.File), encoding: g.Gathers.Headers}, geometry: g, listing: l}
	if g.Gathers.By != volume.ByCMP {
		h.encoding = withLines(h.encoding, [2]header.Field{})
	}
	if len(h.file) >= header.FileBytes {
		file := header.Header{Bytes: h.file, Little: h.encoding.LittleEndian}
		file.Set(header.Sorting, header.Stacked)
		file.Set(header.EnsembleTraces, 1)
	}
	h.counts = sync.OnceValues(h.count)
	return h
}

type stackedHeaders struct {
	fileHeaders
	geometry volume.Geometry
	listing  *volume.Listing
	counts   func() ([]count, error)
}

// A count says which of 64 cells have a gather, and how many before them do.
type count struct {
	present uint64
	before  int64
}

func (h *stackedHeaders) count() ([]count, error) {
	shape := h.geometry.Shape()
	counts, cell, total := make([]count, shape.Traces()/64+1), 0, int64(0)
	return counts, gathers.EachGather(context.Background(), h.listing, shape.Box(), func(_, _ int, entries []volume.Entry) error {
		if cell%64 == 0 {
			counts[cell/64].before = total
		}
		if len(entries) > 0 {
			counts[cell/64].present |= 1 << (cell % 64)
			total++
		}
		cell++
		return nil
	})
}

func (h *stackedHeaders) Positions(i, j int, dst []int64) error {
	counts, err := h.counts()
	for n := range dst {
		cell := i*h.geometry.Crossline.Count + j + n
		c, bit := counts[cell/64], uint64(1)<<(cell%64)
		if dst[n] = c.before + int64(bits.OnesCount64(c.present&(bit-1))); c.present&bit == 0 {
			dst[n] = -1
		}
	}
	return err
}

func (h *stackedHeaders) Traces(i, j int, dst []byte) (err error) {
	var entries []volume.Entry
	var position [1]int64
	for raw := range slices.Chunk(dst, h.encoding.TraceBytes) {
		clear(raw)
		if entries, err = h.listing.List(entries[:0], i, j); err == nil && len(entries) > 0 {
			err = errors.Join(h.listing.Headers(raw, entries[:1]), gathers.DigestAll(entries, h.listing, h.encoding), h.Positions(i, j, position[:]))
			h.restate(header.Header{Bytes: raw, Little: h.encoding.LittleEndian}, entries, int(position[0])+1)
		}
		if j++; err != nil {
			return err
		}
	}
	return nil
}

// restate turns the first header of a gather into that of the nth trace of its stack.
func (h *stackedHeaders) restate(dst header.Header, entries []volume.Entry, number int) {
	lines := header.LinesOf(h.encoding)
	set := func(f header.Field, v int) {
		if !f.Overlaps(lines[0]) && !f.Overlaps(lines[1]) {
			dst.Set(f, v)
		}
	}
	set(header.LineSequence, number)
	set(header.FileSequence, number)
	// Records, channels and source points could pass for a grid.
	for _, f := range [...]header.Field{header.FieldRecord, header.Channel, header.SourcePoint, header.Offset} {
		set(f, 0)
	}
	set(header.Fold, min(len(entries), math.MaxInt16))
	quantum := header.Scale(1, dst.Int(header.CoordinateScalar))
	for c, v := range gathers.Midpoint(entries) {
		set(header.SourceXY[c], int(math.Round(v/quantum)))
		set(header.ReceiverXY[c], int(math.Round(v/quantum)))
	}
}
