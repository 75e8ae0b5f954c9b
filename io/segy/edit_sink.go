package segy

import (
	"context"
	"errors"

	"github.com/seispipe/pipe/io/volume"
)

// CreateEdited is the Create of any format, with each edit applied in turn to the headers
// that the output inherits. If it inherits none, they apply to those of a new SEG-Y file.
func CreateEdited(ctx context.Context, format volume.Format, out volume.Output, edits []volume.HeaderEdit) (volume.Sink, error) {
	if len(edits) == 0 {
		return format.Create(ctx, out)
	}
	out.Memory -= out.Memory / 2 // the headers may need an index too
	headers, err := editHeaders(ctx, out, edits)
	if err != nil {
		return nil, err
	}
	out.Origin, out.Under = &editedOrigin{out, headers}, volume.Selection{Step: [3]int{1, 1, 1}, Count: out.Geometry.Shape()}
	sink, err := format.Create(ctx, out)
	if err != nil {
		headers.close()
		return nil, err
	}
	return editedSink{sink, headers}, nil
}

// An editedOrigin stands for an output's origin, on the output's own lines.
type editedOrigin struct {
	out     volume.Output
	headers *editedHeaders
}

func (o *editedOrigin) Info() volume.Info {
	whole := o.out.Origin.Info()
	info := volume.Info{Geometry: o.out.Geometry, Headers: o.headers, Text: whole.Text}
	info.Geometry.Samples = whole.Geometry.Samples
	// For a ragged survey the count stays zero, so that readers ask Live.
	if whole.LiveTraces == whole.Geometry.Shape().Traces() {
		info.LiveTraces = info.Geometry.Shape().Traces()
	}
	return info
}

func (o *editedOrigin) Live(i, j int, dst []bool) error { return o.out.Live(i, j, dst) }

func (*editedOrigin) Read(volume.Block, []byte) error {
	return errors.New("the origin of edited headers has no samples")
}

func (*editedOrigin) Close() error { return nil }

// An editedSink owns the headers that it writes.
type editedSink struct {
	volume.Sink
	headers *editedHeaders
}

func (s editedSink) Info() volume.SinkInfo {
	info := s.Sink.Info()
	info.Resident += s.headers.resident()
	return info
}

func (s editedSink) Close() error {
	defer s.headers.close()
	return s.Sink.Close()
}

// Unwrap returns the format's own sink.
func (s editedSink) Unwrap() volume.Sink { return s.Sink }

func (s editedSink) Shed() { volume.Shed(s.Sink) }

func (s editedSink) Notice() string {
	if n, ok := s.Sink.(volume.Noticer); ok {
		return n.Notice()
	}
	return ""
}
