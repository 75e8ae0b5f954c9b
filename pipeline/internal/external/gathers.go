package external

import (
	"context"
	"os"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
)

// labels keeps the folds, offsets and headers of a box of gathers in a file, while a
// program has their samples. Those that it returns get them back.
type labels struct {
	file     *os.File
	box      volume.Box
	geometry volume.Geometry // of the gathers
	words    []float32       // of bare
	bare     volume.Gather   // one gather, with no samples
}

func newLabels(dir string, g volume.Geometry, box volume.Box) (*labels, error) {
	file, err := os.CreateTemp(dir, "labels")
	if err != nil {
		return nil, err
	}
	l := &labels{file: file, box: box, geometry: g}
	g.Samples.Count = 0
	l.words = make([]float32, g.Shape()[2])
	l.bare = g.Gather(l.words)
	return l, nil
}

// each calls f on every position of a block, with its place in the file.
func (l *labels) each(b volume.Block, f func(i, j int, data []byte, at int64) error) error {
	data, box := arrow.Float32Traits.CastToBytes(l.words), b.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			place := (i-l.box.Min[0])*l.box.Shape()[1] + j - l.box.Min[1]
			if err := f(i, j, data, int64(place)*int64(len(data))); err != nil {
				return err
			}
		}
	}
	return nil
}

// keeping returns an input that keeps the labels of what it reads.
func (l *labels) keeping(input engine.Input) engine.Input {
	return engine.Input{Batch: input.Batch, Read: func(dst volume.Block, buf []byte) error {
		if err := input.Read(dst, buf); err != nil {
			return err
		}
		return l.each(dst, func(i, j int, data []byte, at int64) error {
			if l.bare.SetFold(0); dst.Live(i, j) {
				l.bare.CopyLabels(l.geometry.Gather(dst.Trace(i, j)))
			}
			_, err := l.file.WriteAt(data, at)
			return err
		})
	}}
}

// load calls f on every position of a block, with the labels of its gather.
func (l *labels) load(b volume.Block, f func(i, j int, bare volume.Gather) error) error {
	b.SetAllLive()
	return l.each(b, func(i, j int, data []byte, at int64) error {
		if _, err := l.file.ReadAt(data, at); err != nil {
			return err
		}
		return f(i, j, l.bare)
	})
}

// giveOffsets writes the offsets as [inline, crossline, trace], with NaN past each fold.
func (r *Runner) giveOffsets(ctx context.Context, path string) error {
	a := array{path, r.labels.geometry.Stacked(), r.labels.box}
	a.box.Min[2], a.box.Max[2] = 0, r.labels.geometry.Gathers.Fold
	return r.give(ctx, a, engine.Input{Read: func(dst volume.Block, _ []byte) error {
		return r.labels.load(dst, func(i, j int, bare volume.Gather) error {
			offsets := dst.Trace(i, j)
			for n := range offsets {
				if offsets[n] = nan(); n < bare.Fold() {
					offsets[n] = bare.Offset(n)
				}
			}
			return nil
		})
	}}, func(volume.Block) {})
}

// openGathers opens an output that should hold gathers like those that were given.
func (r *Runner) openGathers(a array) (output, error) {
	source, fold, err := npy.OpenGathers(a.path)
	if err != nil {
		return output{}, fault("wrote an output that cannot be read: %v", err)
	}
	g, got := a.geometry, source.Info().Geometry.Shape()
	if shape := a.box.Shape(); fold != g.Gathers.Fold || got != (volume.Shape{shape[0], shape[1] * fold, g.Samples.Count}) {
		_ = source.Close() // the fault says more
		return output{}, fault("returned shape %dx%dx%dx%d, where %dx%dx%dx%d was due",
			got[0], got[1]/fold, fold, got[2], shape[0], shape[1], g.Gathers.Fold, g.Samples.Count)
	}
	memory := make([]byte, volume.BufferBytes(volume.Shape{1, fold, got[2]}))
	return output{source, func(dst volume.Block, buf []byte) error {
		return r.labels.load(dst, func(i, j int, bare volume.Gather) error {
			gather := g.Gather(dst.Trace(i, j))
			if gather.CopyLabels(bare); bare.Fold() == 0 {
				return nil
			}
			line, first := i-a.box.Min[0], (j-a.box.Min[1])*fold
			traces := volume.BlockIn(memory, volume.Box{Min: [3]int{line, first, 0}, Max: [3]int{line + 1, first + bare.Fold(), got[2]}})
			err := source.Read(traces, buf)
			for n := range bare.Fold() {
				copy(gather.Trace(n), traces.Trace(line, first+n))
			}
			return err
		})
	}}, nil
}
