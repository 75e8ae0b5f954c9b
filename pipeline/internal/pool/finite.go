package pool

import (
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/workflows"
)

// reader returns how the worker reads one of the pass's stored results. One NaN
// would spread through every filter, so a source's are refused or zeroed.
func (w *worker) reader(place int) func(dst volume.Block, buf []byte) error {
	read := w.pass.work.Reads[place]
	if read.Intermediate != nil {
		return read.Intermediate
	}
	n, screen := read.Node, refuseNonFinite(read.Node)
	if n.Stage.Open.ZeroNonFinite {
		screen = w.zeroNonFinite(place)
	} else if w.tolerates(n) {
		screen = func(volume.Block) error { return nil }
	}
	return func(dst volume.Block, buf []byte) error {
		switch err := n.Source.Read(dst, buf); {
		case errors.As(err, new(*volume.DataError)):
			return err
		case err != nil:
			return fmt.Errorf("%s: %w", n.Label(), err)
		}
		return screen(dst)
	}
}

// tolerates reports whether a source goes only to targets that accept NaN and Inf.
func (w *worker) tolerates(source *workflows.Node) bool {
	return !slices.ContainsFunc(w.pass.work.Stages, func(n *workflows.Node) bool { return slices.Contains(n.Inputs, source) }) &&
		!slices.ContainsFunc(w.intakes, func(in target.Intake) bool { return in.Node == source && !in.NonFinite })
}

func refuseNonFinite(source *workflows.Node) func(volume.Block) error {
	return func(b volume.Block) error {
		return eachNonFinite(b, func(i, j, k int) error {
			return volume.BadData(source.Label(), "%v at %s; give read the option `nonfinite: zero` to zero such samples",
				b.Trace(i, j)[k-b.Box().Min[2]], source.Stage.Geometry.Where(i, j, k))
		})
	}
}

// zeroNonFinite also counts what it zeroes. Halos overlap, so a sample counts only
// for the chunk that it lies under.
func (w *worker) zeroNonFinite(place int) func(volume.Block) error {
	var under volume.Selection
	for _, intake := range w.intakes {
		if selection, ok := lineage.Under(intake.Node, w.pass.work.Reads[place].Node); ok {
			under = selection
		}
	}
	return func(b volume.Block) error {
		return eachNonFinite(b, func(i, j, _ int) error {
			trace := volume.Box{Min: [3]int{i, j, 0}, Max: [3]int{i + 1, j + 1, volume.MaxSamples}}
			if own := trace.Intersect(b.Box()).Intersect(w.cell(under)); !own.Empty() {
				w.pass.zeroed[place].Add(int64(kernels.ZeroNonFinite(b.Slice(own).Trace(i, j))))
			}
			kernels.ZeroNonFinite(b.Trace(i, j))
			return nil
		})
	}
}

// cell returns the part of a source that belongs to the box being computed and to no
// other: what lies under it, with the lines that the selection skips.
func (w *worker) cell(under volume.Selection) volume.Box {
	box := w.runner.computing()
	cell := under.Source(box)
	for axis, step := range under.Step {
		cell.Max[axis] += step - 1
	}
	if box.Shape()[2] == w.pass.Region.Shape()[2] {
		cell.Min[2], cell.Max[2] = 0, volume.MaxSamples // whatever became of the sample axis
	}
	return cell
}

// checkRange refuses a computed result that has overflowed, on its way out of the workflow.
func checkRange(in target.Intake, planes volume.Block) error {
	if !in.Final || in.NonFinite || in.Node.Source != nil {
		return nil
	}
	return eachNonFinite(planes, func(i, j, k int) error {
		return volume.BadData(in.Node.Position.String(), "the result of %s passes the range of float32 at %s; scale the amplitudes down first",
			in.Node.Spec.Operator, in.Node.Stage.Geometry.Where(i, j, k))
	})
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
