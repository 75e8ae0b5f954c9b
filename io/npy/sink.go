package npy

import (
	"context"
	"math"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
)

type sink struct {
	header []byte
	traces flat.Traces
}

func create(_ context.Context, out volume.Output) (volume.Sink, error) {
	if out.Geometry.Kind == volume.GatherKind {
		return newGatherSink(out.Geometry), nil
	}
	shape := out.Geometry.Shape()
	s := &sink{formatHeader(shape[:]...), flat.Traces{Shape: shape, Type: dtype.Type{Kind: dtype.Float, Size: 4}}}
	if out.Geometry.Kind == volume.MapKind {
		s.header, s.traces.Absent = formatHeader(shape[:2]...), float32(math.NaN())
	}
	s.traces.Offset = int64(len(s.header))
	return s, nil
}

func (s *sink) Info() volume.SinkInfo {
	return volume.SinkInfo{Layout: volume.Layout{Buffer: flat.Buffer}, Bytes: s.traces.At(s.traces.Shape[0], 0, 0), Disjoint: true, TakesDrops: true}
}

func (s *sink) Begin(store volume.Store) error {
	_, err := store.WriteAt(s.header, 0)
	return err
}

func (s *sink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	return 0, s.traces.Write(store, src, buf)
}

func (s *sink) Finish(volume.Store) error { return nil }

func (s *sink) Extent(box volume.Box) (start, end int64) { return s.traces.Extent(box) }

func (s *sink) Close() error { return nil }
