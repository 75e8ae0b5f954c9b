package segy

import (
	"cmp"
	"context"
	"sync"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/rewrite"
	"github.com/seispipe/pipe/io/volume"
)

// editedHeaders are the headers of a result, by its own indices.
type editedHeaders struct {
	out      volume.Output
	from     origin
	encoding volume.HeaderEncoding
	file     []byte
	// maker, if set, makes SEG-Y headers out of Seismic Unix's or out of nothing.
	maker *rewrite.Rewriter
	// outline orders the traces of an origin that has no headers.
	outline outline
	edits   []edit
	changes rewrite.Changes
	editors sync.Pool
}

// editHeaders returns headers that are edited as they are read. The caller closes them.
func editHeaders(ctx context.Context, out volume.Output, edits []volume.HeaderEdit) (_ *editedHeaders, err error) {
	h := &editedHeaders{out: out, from: originOf(out)}
	if h.from.Headers != nil {
		h.encoding, h.file, h.changes = h.from.Encoding(), h.from.File(), rewrite.ChangesOf(h.from.Headers)
	}
	if h.from.Headers == nil || h.encoding.SeismicUnix && needSEGY(edits) {
		if err := h.makeSEGY(ctx); err != nil {
			return nil, err
		}
	}
	for _, e := range edits {
		if err = h.add(e); err != nil {
			break
		}
	}
	if err = cmp.Or(err, h.try()); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func (h *editedHeaders) makeSEGY(ctx context.Context) (err error) {
	plain := h.out
	plain.Options = volume.WriteOptions{FillHoles: h.out.Options.FillHoles}
	if h.maker, err = rewrite.New(plain, h.from.Headers, false); err != nil {
		// Other formats hold sample axes that SEG-Y cannot, and its own sink says so.
		plain.Geometry.Samples = volume.Samples{Interval: 1, Count: 1, Unit: plain.Geometry.Samples.Unit}
		if h.maker, err = rewrite.New(plain, h.from.Headers, false); err != nil {
			return err
		}
	}
	if err := h.maker.Settle(rewrite.Contents{}); err != nil {
		return err
	}
	h.file, h.changes = h.maker.File(), rewrite.Changes{NewFile: true}
	h.encoding = volume.HeaderEncoding{TraceBytes: header.TraceBytes}
	h.encoding = withLines(h.encoding, header.Lines)
	if h.from.Headers == nil {
		h.outline, err = newOutline(ctx, plain, origin{})
	}
	return err
}

// try edits a few traces of some inlines, to find most faults before any work is done.
func (h *editedHeaders) try() error {
	shape, size := h.out.Geometry.Shape(), h.encoding.TraceBytes
	count := min(shape[1], 32, tileBytes/size)
	buf := make([]byte, count*size)
	for n := 0; n < 9 && len(h.edits) > 0; n++ {
		if err := h.Traces(n/3*(shape[0]-1)/2, n%3*(shape[1]-count)/2, buf); err != nil {
			return err
		}
	}
	return nil
}

// File implements [volume.Headers].
func (h *editedHeaders) File() []byte { return h.file }

// Encoding implements [volume.Headers].
func (h *editedHeaders) Encoding() volume.HeaderEncoding { return h.encoding }

// Positions implements [volume.Headers].
func (h *editedHeaders) Positions(i, j int, dst []int64) error {
	if h.from.Headers == nil {
		return positions(h.outline.Index, i, j, dst)
	}
	e := h.editor()
	defer h.editors.Put(e)
	return gather(h.from, h.from.Positions, i, j, dst, e.skipped[:], 1)
}

// Traces implements [volume.Headers].
func (h *editedHeaders) Traces(i, j int, dst []byte) error {
	e, size := h.editor(), h.encoding.TraceBytes
	defer h.editors.Put(e)
	for len(dst) > 0 {
		count := min(len(dst)/size, len(e.positions))
		if err := h.fill(e, i, j, dst[:count*size]); err != nil {
			return err
		}
		dst, j = dst[count*size:], j+count
	}
	return nil
}

// fill is Traces for no more than an editor holds.
func (h *editedHeaders) fill(e *editor, i, j int, dst []byte) error {
	size := h.encoding.TraceBytes
	places, live := e.positions[:len(dst)/size], e.live[:len(dst)/size]
	if h.from.Headers == nil {
		clear(dst)
	} else if err := h.from.read(headerTile{row(i, j, len(places)), size, dst}, e.scratch[:]); err != nil {
		return err
	}
	if err := cmp.Or(h.Positions(i, j, places), h.out.Live(i, j, live)); err != nil {
		return err
	}
	for n, position := range places {
		if position < 0 {
			continue
		}
		raw, trace := dst[n*size:][:size], rewrite.Trace{I: i, J: j + n, Position: position, Live: live[n]}
		if h.maker != nil {
			var original []byte
			if h.from.Headers != nil {
				original = append(e.scratch[:0], raw...)
			} else {
				trace.Of = h.outline.Traces
			}
			if err := h.maker.Trace(raw, original, trace); err != nil {
				return err
			}
		}
		if err := e.apply(header.Header{Bytes: raw, Little: h.encoding.LittleEndian}, h.out.Geometry, trace); err != nil {
			return err
		}
	}
	return nil
}

func (h *editedHeaders) editor() *editor {
	if e, ok := h.editors.Get().(*editor); ok {
		return e
	}
	return newEditor(h.edits)
}

// Changes tells the SEG-Y writer which words it must leave as they were set.
func (h *editedHeaders) Changes() rewrite.Changes { return h.changes }

// resident returns the bytes held until close.
func (h *editedHeaders) resident() int64 {
	if h.outline.Index == nil {
		return 0
	}
	return h.outline.resident()
}

// close frees the headers' index, and leaves the origin open.
func (h *editedHeaders) close() {
	if h.outline.Index != nil {
		h.outline.close()
	}
}

// positions is [volume.Headers.Positions] for the traces of an index.
func positions(x *index.Index, i, j int, dst []int64) error {
	return x.Walk(row(i, j, len(dst)), len(dst), func(span index.Span) error {
		for n := range span.Count {
			_, at := span.Cell(n)
			if dst[at-j] = span.Position; span.Position >= 0 {
				dst[at-j] += int64(n)
			}
		}
		return nil
	})
}
