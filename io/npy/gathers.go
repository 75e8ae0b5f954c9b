package npy

import (
	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
)

// A gatherSink writes [inline, crossline, fold, sample], with zeros past the fold of
// each gather. It lays the file out as a volume with a gather in place of each trace.
type gatherSink struct {
	sink
	geometry volume.Geometry
}

func newGatherSink(g volume.Geometry) *gatherSink {
	shape, fold := g.Stacked().Shape(), g.Gathers.Fold
	header := formatHeader(shape[0], shape[1], fold, shape[2])
	shape[2] *= fold
	return &gatherSink{sink{header, flat.Traces{Shape: shape, Type: dtype.Type{Kind: dtype.Float, Size: 4}, Offset: int64(len(header))}}, g}
}

func (s *gatherSink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	box := src.Box()
	zeros := make([]float32, s.geometry.Samples.Count)
	for i := box.Min[0]; i < box.Max[0]; i++ {
		w := flat.NewWriter(store, s.traces.At(i, box.Min[1], 0), buf)
		for j := box.Min[1]; j < box.Max[1]; j++ {
			gather := s.geometry.Gather(src.Trace(i, j))
			for n := range s.geometry.Gathers.Fold {
				trace := zeros
				if src.Live(i, j) && n < gather.Fold() {
					trace = gather.Trace(n)
				}
				w.Put(arrow.Float32Traits.CastToBytes(trace))
			}
		}
		if err := w.Flush(); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (s *gatherSink) Extent(box volume.Box) (start, end int64) {
	box.Max[2] = s.traces.Shape[2]
	return s.sink.Extent(box)
}
