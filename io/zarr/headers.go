package zarr

import (
	"cmp"
	"fmt"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/codec"
)

// headers are the SEG-Y headers in a store that pipe wrote.
type headers struct {
	path              string
	file              []byte
	encoding          volume.HeaderEncoding
	traces, positions view
	buffers           codec.Pool[[]byte]
}

// openHeaders returns nil if the store has no headers.
func (g *group) openHeaders(path string, d carry.Description) (*headers, error) {
	if d.Encoding == nil {
		return nil, nil
	}
	traces, tracesErr := g.sibling(traceHeaderName)
	positions, positionsErr := g.sibling(positionName)
	file, fileErr := g.sibling(fileHeaderName)
	if err := cmp.Or(tracesErr, positionsErr, fileErr); err != nil {
		return nil, err
	}
	if traces == nil || positions == nil || file == nil && !d.Encoding.SeismicUnix {
		g.infer("arrays of SEG-Y headers have been removed from the store, so it carries none")
		return nil, nil
	}
	h := &headers{path: path, encoding: *d.Encoding}
	h.traces, tracesErr = g.openBeside(traces, 0, 1)
	h.positions, positionsErr = g.openBeside(positions, 0, 1)
	if err := cmp.Or(tracesErr, positionsErr); err != nil {
		return nil, err
	}
	if h.traces.Type.Size != 1 || h.traces.Shape[2] != h.encoding.TraceBytes || h.positions.Shape[2] != 1 {
		return nil, fmt.Errorf("arrays %q and %q should hold %d bytes and one number a trace: mend or remove them",
			traceHeaderName, positionName, h.encoding.TraceBytes)
	}
	if file == nil {
		return h, d.CheckHeaders(0)
	}
	v, err := g.openBeside(file)
	if err != nil {
		return nil, err
	}
	if v.Type.Size != 1 {
		return nil, fmt.Errorf("array %q should hold bytes, not %s: mend or remove it", fileHeaderName, v.Type.Name())
	}
	if err := d.CheckHeaders(v.Shape[2]); err != nil {
		return nil, err
	}
	h.file = make([]byte, v.Shape[2])
	return h, v.bytes(v.Shape.Box(), h.file, v.buffer())
}

func (h *headers) File() []byte { return h.file }

func (h *headers) Encoding() volume.HeaderEncoding { return h.encoding }

func (h *headers) Positions(i, j int, dst []int64) error {
	for n := range dst {
		dst[n] = -1
	}
	v := h.positions
	decode := func(dst []int64, src []byte) {
		for n := range dst {
			dst[n] = position(v.Type.Value(src[n*v.Type.Size:]))
		}
	}
	return h.withBuffer(func(buf []byte) error {
		return gather(v, dense(traces(i, j, len(dst), 1), dst, decode, position(v.Fill)), buf)
	})
}

// position reads as "none" any number that is not a place in a file.
func position(v float64) int64 {
	if v >= 0 && v < 1<<53 {
		return int64(v)
	}
	return -1
}

func (h *headers) Traces(i, j int, dst []byte) error {
	size := h.encoding.TraceBytes
	return h.withBuffer(func(buf []byte) error { return h.traces.bytes(traces(i, j, len(dst)/size, size), dst, buf) })
}

// layout returns what each concurrent call holds.
func (h *headers) layout() volume.Layout {
	a, b := h.traces.Layout(), h.positions.Layout()
	return volume.Layout{Buffer: max(a.Buffer, b.Buffer), Heap: a.Heap + b.Heap}
}

func (h *headers) withBuffer(read func(buf []byte) error) error {
	buf := h.buffers.Get()
	defer h.buffers.Put(buf)
	if *buf == nil {
		*buf = make([]byte, h.layout().Buffer)
	}
	if err := read(*buf); err != nil {
		return flat.Faulty(h.path, err)
	}
	return nil
}
