package job

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// input returns how the worker reads one of the pass's stored results.
func (w *worker) input(place int) (engine.Input, volume.Layout) {
	read := w.reads[place]
	n := w.Graph.Nodes[read.Node]
	if read.Spilled {
		t := w.find(planner.Spill, read.Node, 0)
		stored, file := t.sink.(spill.Volume), t.store.(io.ReaderAt)
		return engine.Input{Read: func(dst volume.Block, buf []byte) error { return stored.Read(file, dst, buf) }}, spill.Layout()
	}
	// One NaN would spread through every filter; only a tally of them may see it.
	tolerated := !n.Stage.Open.ZeroNonFinite &&
		!slices.ContainsFunc(w.stages, func(stage *workflows.Node) bool { return slices.Contains(stage.Inputs, n) }) &&
		!slices.ContainsFunc(w.targets, func(t *result) bool { return t.input == n && !t.node.Stage.NonFinite })
	return engine.Input{Batch: read.Batch, Read: func(dst volume.Block, buf []byte) error {
		if err := n.Source.Read(dst, buf); err != nil && !errors.As(err, new(*volume.DataError)) {
			return fmt.Errorf("%s: %w", n.Label(), err)
		} else if err != nil || tolerated {
			return err
		}
		return eachNonFinite(dst, func(i, j, k int) error {
			if !n.Stage.Open.ZeroNonFinite {
				return volume.BadData(n.Label(), "%v at %s; give read the option `nonfinite: zero` to zero such samples",
					dst.Trace(i, j)[k-dst.Box().Min[2]], n.Stage.Geometry.Where(i, j, k))
			}
			// Halos overlap, so a sample counts only for the chunk that it lies under.
			trace := volume.Box{Min: [3]int{i, j, 0}, Max: [3]int{i + 1, j + 1, volume.MaxSamples}}
			if own := trace.Intersect(dst.Box()).Intersect(w.under(n)); !own.Empty() {
				w.zeroed[place].Add(int64(kernels.ZeroNonFinite(dst.Slice(own).Trace(i, j))))
			}
			kernels.ZeroNonFinite(dst.Trace(i, j))
			return nil
		})
	}}, n.Source.Info().Layout
}

// under returns the box of a source that lies under the one being computed.
func (w *worker) under(source *workflows.Node) volume.Box {
	from, to := w.targets[0].input.Stage.Geometry, source.Stage.Geometry
	locate := func(index [3]int) [3]int {
		i, j := to.Locate(from, index[0], index[1])
		return [3]int{i, j, int(math.Round((from.Samples.At(index[2]) - to.Samples.First) / to.Samples.Interval))}
	}
	box := w.computing()
	return volume.Box{Min: locate(box.Min), Max: locate(box.Max)}
}

// eachNonFinite calls found with the first NaN or Inf of each trace that has one.
func eachNonFinite(b volume.Block, found func(i, j, k int) error) error {
	box := b.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		// Nearly always a whole plane is finite, with what lies between its traces.
		if plane, _ := b.Plane(i); kernels.FirstNonFinite(plane) < 0 {
			continue
		}
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if k := kernels.FirstNonFinite(b.Trace(i, j)); k >= 0 {
				if err := found(i, j, box.Min[2]+k); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// emit gives planes of a result to one target, leaving out what that has
// already: a tally must count each trace once.
func (w *worker) emit(target int, planes volume.Block, buf []byte) error {
	t := w.targets[target]
	if target == 0 {
		w.voxels.Add(planes.Box().Shape().Voxels())
	}
	if t.Kind != planner.Spill && t.input.Source == nil && !t.node.Stage.NonFinite {
		if err := eachNonFinite(planes, func(i, j, k int) error {
			return &volume.DataError{Path: t.input.Position.String(), Err: fmt.Errorf(
				"the result of %s passes the range of float32 at %s; scale the amplitudes down first",
				t.input.Spec.Operator, t.input.Stage.Geometry.Where(i, j, k))}
		}); err != nil {
			return err
		}
	}
	for _, missing := range w.missing[target] {
		box := missing.Intersect(planes.Box())
		if box.Empty() {
			continue
		}
		if t.sink == nil {
			w.count(target, planes.Slice(box))
			continue
		}
		clipped, err := t.sink.Write(t.store, planes.Slice(box), buf)
		if err != nil {
			return t.fail(err)
		}
		if clipped > 0 {
			t.clipped.Add(clipped)
		}
	}
	return nil
}

// count adds the present traces of a block to the worker's tally of a target.
func (w *worker) count(target int, b volume.Block) {
	t, box := w.targets[target], b.Box()
	add, facts := t.sweep().Add, w.facts[t.node]
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if b.Live(i, j) {
				add(w.tallies[target].Tally, i, j, b.Trace(i, j), facts)
			}
		}
	}
}
