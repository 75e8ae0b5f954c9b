package regroup

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A Panel is a gather that has a trace for each of the rising velocities of a scan.
// Each has the first header of the gather that it was made from,
// with its value as the offset.
type Panel struct {
	values   []float64
	encoding volume.HeaderEncoding
}

// NewPanel makes the result of a stage a panel at each of its input's gathers. The
// stage's step must call [Panel.Label].
func NewPanel(s *stages.Stage, values []float64) *Panel {
	g := &s.Geometry.Gathers
	p := &Panel{values, g.Headers}
	g.Fold, g.Fill, g.Farthest = len(values), 0, max(-values[0], values[len(values)-1])
	g.OffsetUnit += "/s"
	s.Relist = func(_ context.Context, in *volume.Listing, _ volume.ReadOptions) (*volume.Listing, error) {
		return p.relist(in), nil
	}
	return p
}

// Label sets the fold of out and labels its traces, given the gather that it is made from.
func (p *Panel) Label(out, in volume.Gather) {
	out.SetFold(len(p.values))
	for n, value := range p.values {
		out.CopyLabel(n, in, 0)
		out.Label(n, in.ID(0)*int64(len(p.values))+int64(n), float32(value))
		p.setOffset(out.Header(n), value)
	}
}

func (p *Panel) setOffset(header []byte, value float64) {
	const offsetAt = 36
	var order binary.ByteOrder = binary.BigEndian
	if p.encoding.LittleEndian {
		order = binary.LittleEndian
	}
	if len(header) > 0 {
		order.PutUint32(header[offsetAt:], uint32(int32(math.Round(value))))
	}
}

func (p *Panel) relist(in *volume.Listing) *volume.Listing {
	count := int64(len(p.values))
	out := &volume.Listing{File: in.File, Text: in.Text, Regrouped: true}
	out.List = func(dst []volume.Entry, i, j int) ([]volume.Entry, error) {
		had := len(dst)
		dst, err := in.List(dst, i, j)
		if len(dst) == had {
			return dst, err
		}
		first := dst[had]
		dst = dst[:had]
		for n, value := range p.values {
			e := first
			e.ID, e.Offset = first.ID*count+int64(n), float32(value)
			dst = append(dst, e)
		}
		return dst, err
	}
	if in.Headers == nil {
		return out
	}
	out.Headers = func(dst []byte, entries []volume.Entry) error {
		firsts, size := slices.Clone(entries), p.encoding.TraceBytes
		for n := range firsts {
			firsts[n].ID /= count
		}
		err := in.Headers(dst, firsts)
		for n, e := range entries {
			p.setOffset(dst[n*size:][:size], p.values[e.ID%count])
		}
		return err
	}
	return out
}
