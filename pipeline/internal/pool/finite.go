package pool

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/finite"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/workflows"
)

// screen returns what is done to each block of a stored result. A source's NaNs and
// Infs are refused or zeroed.
func (w *worker) screen(place int) func(volume.Block) error {
	read := w.pass.work.Reads[place]
	switch n := read.Node; {
	case read.Intermediate == nil && finite.Zeroes(n):
		return w.zeroNonFinite(place)
	case read.Intermediate == nil && !w.tolerates(n):
		return func(b volume.Block) error { return finite.Refuse(n, b) }
	}
	return func(volume.Block) error { return nil }
}

// tolerates reports whether a source goes only to targets that accept NaN and Inf.
func (w *worker) tolerates(source *workflows.Node) bool {
	return !slices.ContainsFunc(w.pass.work.Stages, func(n *workflows.Node) bool { return slices.Contains(n.Inputs, source) }) &&
		!slices.ContainsFunc(w.intakes, func(in target.Intake) bool { return slices.Contains(in.Nodes, source) && !in.NonFinite })
}

// zeroNonFinite also counts what it zeroes. Halos overlap, so a sample counts only
// for the chunk that it lies under.
func (w *worker) zeroNonFinite(place int) func(volume.Block) error {
	var under volume.Selection
	for _, out := range w.outlets {
		if selection, ok := lineage.Under(out.node, w.pass.work.Reads[place].Node); ok {
			under = selection
		}
	}
	return func(b volume.Block) error {
		return finite.Each(w.pass.work.Reads[place].Node.Stage.Geometry, b, func(i, j int, trace []float32, _ int) error {
			first := b.Box().Min[2]
			box := volume.Box{Min: [3]int{i, j, first}, Max: [3]int{i + 1, j + 1, first + len(trace)}}
			if own := box.Intersect(w.cell(under)); !own.Empty() {
				w.pass.zeroed[place].Add(int64(kernels.ZeroNonFinite(trace[own.Min[2]-first : own.Max[2]-first])))
			}
			kernels.ZeroNonFinite(trace)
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
