// Package staging serves the outputs that can only be written from a complete
// result. Passes keep the result raw, as they would an intermediate, and it is
// encoded when it is published.
package staging

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/spill"
)

// A Sink keeps a result raw for an encoder.
type Sink struct {
	spill.Volume
	geometry volume.Geometry
	encoder  volume.Encoder
}

// NewSink returns the sink of a result with some geometry.
func NewSink(g volume.Geometry, e volume.Encoder) *Sink {
	return &Sink{spill.Volume{Region: g.Shape().Box()}, g, e}
}

// Info implements [volume.Sink]. It asks for the memory of [Sink.Encode] as a
// worker's buffer, so that any budget which has a plan has room for that too.
func (s *Sink) Info() volume.SinkInfo {
	info, encoding := s.Volume.Info(), s.encoder.Info()
	info.Layout.Buffer += encoding.Buffer + int(encoding.Heap)
	info.Warnings = encoding.Warnings
	return info
}

// EncodedBytes returns about the most that the output can take.
func (s *Sink) EncodedBytes() int64 { return s.encoder.Info().Bytes }

// Encode writes the output from the file that the sink has filled.
func (s *Sink) Encode(ctx context.Context, dst volume.Store, raw io.ReaderAt) error {
	alloc, own := volume.NewAllocator(math.MaxInt64), spill.Layout().Buffer
	buf, err := alloc.Bytes(own + s.encoder.Info().Buffer)
	if err != nil {
		return err
	}
	defer alloc.Free(buf)
	return s.encoder.Encode(ctx, dst, &source{ctx: ctx, sink: s, file: raw, buf: buf[:own]}, buf[own:])
}

// A source reads a raw result until its context ends.
type source struct {
	ctx  context.Context
	sink *Sink
	file io.ReaderAt

	mu  sync.Mutex
	buf []byte
}

// Info counts no live traces, so that readers ask Live.
func (s *source) Info() volume.Info { return volume.Info{Geometry: s.sink.geometry} }

func (s *source) Read(dst volume.Block, _ []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(context.Cause(s.ctx), s.sink.Read(s.file, dst, s.buf))
}

func (s *source) Live(i, j int, dst []bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(context.Cause(s.ctx), s.sink.Live(s.file, i, j, dst, s.buf))
}

func (*source) Close() error { return nil }
