package external

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// An output is a file that the program has written, open for reading.
type output struct {
	source volume.Source
	read   func(dst volume.Block, buf []byte) error
}

// takeAll emits the box of each output that is wanted.
func (r *Runner) takeAll(ctx context.Context, req request, given volume.Box, w Work, present outline) error {
	blame := func(n int, err error) error {
		if len(req.Outputs) == 1 {
			return err
		}
		return fmt.Errorf("%w (output %d of %d)", err, n+1, len(req.Outputs))
	}
	var outputs []output
	wanted := slices.Compact(slices.Sorted(slices.Values(w.Outputs)))
	for _, n := range wanted {
		out, err := r.open(ctx, r.arrayOf(req.Outputs[n], r.Stage.Geometry, given), given.Shape())
		if err != nil {
			return blame(n, err)
		}
		defer out.source.Close()
		outputs = append(outputs, out)
	}
	if r.Probe {
		w.Box = r.arrayOf("", r.Stage.Geometry, given).box
	}
	boxes := slices.Repeat([]volume.Box{w.Box}, len(outputs))
	return r.slabs(ctx, boxes, w.Batch, outputs[0].source.Info().Layout, func(slabs []volume.Block, buf []byte) error {
		for place, out := range outputs {
			if err := out.read(slabs[place], buf); err != nil {
				return err
			}
			if err := r.screen(slabs[place], present); err != nil {
				return blame(wanted[place], err)
			}
		}
		for place, n := range w.Outputs {
			if err := w.Emit(place, slabs[slices.Index(wanted, n)], buf); err != nil {
				return err
			}
		}
		return nil
	})
}

// open opens the file that should hold an array, given an input of some shape.
func (r *Runner) open(ctx context.Context, a array, given volume.Shape) (out output, err error) {
	if _, err := os.Stat(a.path); errors.Is(err, fs.ErrNotExist) {
		return out, fault("wrote no output; it must save a .npy file at the path that it is given")
	}
	if a.geometry.Kind == volume.GatherKind {
		return r.openGathers(a)
	}
	if out.source, err = npy.Format().Open(ctx, a.path, volume.ReadOptions{}); err != nil {
		return out, fault("wrote an output that cannot be read: %v", err)
	}
	read := out.source.Read
	switch got, want := out.source.Info().Geometry.Shape(), a.box.Shape(); {
	case got == want:
	case a.geometry.Kind == volume.MapKind && got == volume.Shape{1, want[0], want[1]}:
		read = mapReader(out.source)
	case a.geometry.Kind == volume.MapKind:
		err = fault("returned shape %v, where a map of %dx%d was due", got, want[0], want[1])
	case want == given:
		err = fault("returned shape %v for an input of shape %v; the two must be the same, unless `gives` or `samples` says otherwise", got, given)
	default:
		err = fault("returned shape %v, where %v was due", got, want)
	}
	out.read = func(dst volume.Block, buf []byte) error { return read(dst.From(a.box.Min), buf) }
	if err != nil {
		_ = out.source.Close() // the fault says more
	}
	return out, err
}

// mapReader reads a map from an array of two dimensions, which opens as a trace for
// each inline.
func mapReader(source volume.Source) func(volume.Block, []byte) error {
	memory := make([]byte, volume.BufferBytes(volume.Shape{1, 1, source.Info().Geometry.Samples.Count}))
	return func(dst volume.Block, buf []byte) error {
		box := dst.Box()
		for i := box.Min[0]; i < box.Max[0]; i++ {
			row := volume.BlockIn(memory, volume.Box{Min: [3]int{0, i, box.Min[1]}, Max: [3]int{1, i + 1, box.Max[1]}})
			if err := source.Read(row, buf); err != nil {
				return err
			}
			for n, value := range row.Trace(0, i) {
				dst.Trace(i, box.Min[1]+n)[0] = value
			}
		}
		dst.SetAllLive()
		return nil
	}
}

// screen zeroes the absent traces of a slab, and checks that the rest are finite. In
// a map, NaN stands for no value.
func (r *Runner) screen(slab volume.Block, present outline) error {
	g, box := r.Stage.Geometry, slab.Box()
	for i := box.Min[0]; i < box.Max[0] && !r.Probe; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			trace := slab.Trace(i, j)
			if !present.has(i, j) || g.Kind == volume.MapKind && math.IsNaN(float64(trace[0])) {
				slab.SetAbsent(i, j)
				continue
			}
			if value, k := firstNonFinite(&g, trace); k >= 0 {
				return fault("returned %v at %s", value, g.Where(i, j, box.Min[2]+k))
			}
		}
	}
	return nil
}

// firstNonFinite returns the first NaN or Inf at a position and its sample, or -1.
func firstNonFinite(g *volume.Geometry, words []float32) (float32, int) {
	traces := kernels.Plane{Data: words, Rows: 1, Cols: len(words)}
	if g.Kind == volume.GatherKind {
		traces = g.Traces(words)
	}
	for n := range traces.Rows {
		if k := kernels.FirstNonFinite(traces.Row(n)); k >= 0 {
			return traces.Row(n)[k], k
		}
	}
	return 0, -1
}

func nan() float32 { return float32(math.NaN()) }
