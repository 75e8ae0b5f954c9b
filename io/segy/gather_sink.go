package segy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/rewrite"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// A gatherSink writes prestack traces, each with the header that it carries.
type gatherSink struct {
	out      volume.Output
	frame    tracefile.Frame
	headers  *rewrite.Rewriter
	sequence gathers.Sequence
	// position places the dead and auxiliary traces. It is nil if they are left out.
	position func(id int64) (int64, error)
	zeros    []float32
}

// fileHeaders are all that a rewriter asks of the headers that it inherits.
type fileHeaders struct {
	volume.Headers
	file     []byte
	encoding volume.HeaderEncoding
}

func (h fileHeaders) File() []byte                    { return h.file }
func (h fileHeaders) Encoding() volume.HeaderEncoding { return h.encoding }

func newGatherSink(ctx context.Context, out volume.Output, unix bool) (_ volume.Sink, err error) {
	g, l := out.Geometry, out.Listing
	switch {
	case l == nil || l.Headers == nil:
		return nil, errors.New("these gathers have no trace headers; write .npy instead")
	case out.Options.FillHoles:
		return nil, errors.New("fill_holes is for volumes, since gathers may have any fold; remove it")
	}
	s := &gatherSink{out: out, zeros: make([]float32, g.Samples.Count)}
	out.Beyond = false
	if s.headers, err = rewrite.New(out, fileHeaders{file: l.File, encoding: g.Gathers.Headers}, unix); err != nil {
		return nil, err
	}
	s.frame = s.headers.Frame()
	if limits := (index.Limits{Memory: out.Memory, Scratch: out.Scratch}); l.Regrouped {
		s.sequence, err = gathers.SequenceByGather(ctx, g, l, limits)
	} else {
		s.sequence, s.position, err = gathers.SequenceByID(ctx, g, l, limits)
	}
	if err != nil {
		return nil, err
	}
	if l.Regrouped || l.Aside.Each == nil {
		s.position, s.headers.Warnings = nil, append(s.headers.Warnings, carry.LeftOut(l)...)
	}
	if err = s.headers.Settle(rewrite.Contents{Traces: s.sequence.Traces(), Regrouped: l.Regrouped}); s.sequence.Traces() == 0 {
		err = errors.New("the gathers have no traces")
	}
	if err != nil {
		s.sequence.Close()
		return nil, err
	}
	return s, nil
}

func (s *gatherSink) Info() volume.SinkInfo {
	return volume.SinkInfo{
		Layout:   volume.Layout{Buffer: max(flat.Buffer, s.frame.Stride()), Heap: gathers.Heap(s.out.Geometry.Gathers.Fold)},
		Bytes:    s.frame.Offset(s.sequence.Traces()),
		Resident: s.sequence.Resident(),
		Disjoint: true, TakesDrops: true, // as dead traces
		Warnings: s.headers.Warnings,
	}
}

// Begin also writes the dead and auxiliary traces, which no stage touches.
func (s *gatherSink) Begin(store volume.Store) error {
	if err := s.headers.WriteFile(store); err != nil || s.position == nil {
		return err
	}
	aside, buf, cut := s.out.Listing.Aside, make([]byte, s.frame.Stride()), make([]float32, len(s.zeros))
	return aside.Each(true, func(id int64, header []byte, samples []float32) error {
		position, err := s.position(id)
		if samples != nil {
			samples = pickNearest(cut, s.out.Geometry.Samples, samples, aside.Axis)
		}
		if err == nil {
			_, err = s.encode(buf, gathers.Trace{Position: position, Header: header, Samples: samples})
		}
		if err == nil {
			_, err = store.WriteAt(buf, s.frame.Offset(position))
		}
		return err
	})
}

// pickNearest puts an auxiliary trace on another axis without filtering it.
func pickNearest(dst []float32, to volume.Samples, src []float32, from volume.Samples) []float32 {
	for k := range dst {
		at := k
		if to.Unit == from.Unit {
			at = int(math.Round((to.At(k) - from.First) / from.Interval))
		}
		if dst[k] = 0; at >= 0 && at < len(src) {
			dst[k] = src[at]
		}
	}
	return dst
}

// encode fills the start of dst with a trace, which is dead if it has no samples.
func (s *gatherSink) encode(dst []byte, t gathers.Trace) (clipped int64, err error) {
	trace := rewrite.Trace{I: t.I, J: t.J, Position: t.Position, Of: s.sequence.Traces(), Live: t.Samples != nil}
	if err := s.headers.Trace(dst[:s.frame.HeaderBytes], t.Header, trace); err != nil {
		return 0, fmt.Errorf("%s: trace %d: %w", s.out.Path, t.Position+1, err)
	}
	if !trace.Live {
		t.Samples = s.zeros
	}
	return encode(dst[s.frame.HeaderBytes:], t.Samples, s.frame.Type, s.out.Options.Scale), nil
}

func (s *gatherSink) Write(store volume.Store, src volume.Block, buf []byte) (clipped int64, err error) {
	stride := s.frame.Stride()
	err = gathers.Write(s.sequence, s.out.Geometry, s.out.Listing, src, len(buf)/stride, func(n int, t gathers.Trace) error {
		count, err := s.encode(buf[n*stride:], t)
		clipped += count
		return err
	}, func(first int64, count int) error {
		_, err := store.WriteAt(buf[:count*stride], s.frame.Offset(first))
		return err
	})
	return clipped, err
}

func (*gatherSink) Finish(volume.Store) error { return nil }

// Extent returns the bytes of the box's traces if those of no other gather lie among them.
func (s *gatherSink) Extent(box volume.Box) (start, end int64) {
	first, last, count := int64(math.MaxInt64), int64(-1), int64(0)
	var order gathers.Order
	err := gathers.EachGather(context.Background(), s.out.Listing, box, func(i, j int, entries []volume.Entry) error {
		order = order[:0]
		err := s.sequence.Add(&order, i, j, entries)
		for n := range order {
			position, _ := order.At(n)
			first, last, count = min(first, position), max(last, position), count+1
		}
		return err
	})
	if count == 0 {
		return 0, 0
	}
	if among, other := s.sequence.Between(first, last); cmp.Or(err, other) != nil || among != count {
		return 0, 0
	}
	return s.frame.Offset(first), s.frame.Offset(last + 1)
}

func (s *gatherSink) Close() error {
	s.sequence.Close()
	return nil
}
