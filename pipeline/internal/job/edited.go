package job

import (
	"context"
	"errors"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
)

// create lays out an output with its headers edited, whatever its format.
func create(ctx context.Context, format volume.Format, edits []volume.HeaderEdit, out volume.Output) (volume.Sink, error) {
	if len(edits) == 0 {
		return format.Create(ctx, out)
	}
	out.Memory -= out.Memory / 2 // the headers may need an index too
	headers, err := segy.EditHeaders(ctx, out, edits)
	if err != nil {
		return nil, err
	}
	out.Origin, out.Under = &editedOrigin{out, headers}, volume.Selection{Step: [3]int{1, 1, 1}, Count: out.Geometry.Shape()}
	sink, err := format.Create(ctx, out)
	if err != nil {
		headers.Close()
		return nil, err
	}
	return editedSink{sink, headers}, nil
}

// An editedOrigin stands for an output's origin, on the output's own lines.
type editedOrigin struct {
	out     volume.Output
	headers *segy.EditedHeaders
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
	headers *segy.EditedHeaders
}

func (s editedSink) Info() volume.SinkInfo {
	info := s.Sink.Info()
	info.Resident += s.headers.Resident()
	return info
}

func (s editedSink) Close() error {
	defer s.headers.Close()
	return s.Sink.Close()
}

func (s editedSink) Shed() { volume.Shed(s.Sink) }
