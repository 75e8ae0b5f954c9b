package pipeline_test

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages/builtin"
)

// A watchedSink counts the writes of less than whole traces.
type watchedSink struct {
	volume.Sink
	samples int
	cut     *atomic.Int64
}

func (s watchedSink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	if src.Box().Shape()[2] < s.samples {
		s.cut.Add(1)
	}
	return s.Sink.Write(store, src, buf)
}

func TestChunksThatCutTracesAreWrittenAsWholeTraces(t *testing.T) {
	var cut atomic.Int64
	registry := builtin.Registry()
	registry.Formats = append(registry.Formats, volume.Format{Name: "watched", Extensions: []string{".watched"},
		Create: func(ctx context.Context, out volume.Output) (volume.Sink, error) {
			sink, err := npy.Format().Create(ctx, out)
			return watchedSink{sink, out.Geometry.Samples.Count, &cut}, err
		},
	})
	path := workflow(t, "read: "+raggedSurvey(t, volume.Shape{13, 21, 67}), "mean: 3", "write: a.watched", "scale: 2", "write: b.sgy")
	run := func(chunking string) []byte {
		must[*pipeline.Result](t)(pipeline.Start(registry).Run(t.Context(), path, pipeline.Options{Chunking: chunking, Workers: 2, Force: true}))
		return slices.Concat(contents(t, "a.watched"), contents(t, "b.sgy"))
	}
	want := run("13x21x67")
	cut.Store(0) // the format was timed on pieces
	if !bytes.Equal(run("5x8x20"), want) || cut.Load() > 0 {
		t.Errorf("cut chunks gave other bits, or pieces of traces to a format (%d times)", cut.Load())
	}
}
