package advise

import (
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// sampleOf builds a graph again on a window of each of its sources: so many
// whole traces, from the middle of the part that the workflow keeps.
func sampleOf(g *workflows.Graph, r stages.Registry, traces [2]int) (*workflows.Graph, error) {
	sample, boxes := &workflows.Graph{}, kept(g).middles(g, traces)
	for _, original := range g.Nodes {
		n := *original
		n.Inputs, n.Like = nil, nil
		var geometries []volume.Geometry
		for _, input := range original.Inputs {
			n.Inputs = append(n.Inputs, sample.Nodes[input.Index])
			geometries = append(geometries, sample.Nodes[input.Index].Stage.Geometry)
		}
		var err error
		if n.Source != nil {
			// A derived stage counts as a source like any other.
			n.Inputs, n.Source = nil, window{original.Source, boxes[original]}
			n.Stage = &stages.Stage{Geometry: n.Source.Info().Geometry, Open: original.Stage.Open}
		} else if n.Stage, err = r.Build(n.Spec, geometries...); err != nil {
			return nil, fmt.Errorf("%v: %w", n.Position, err)
		}
		sample.Nodes = append(sample.Nodes, &n)
	}
	return sample, storeDrawn(sample, g, r)
}

// storeDrawn has a sample write the computed results that derived stages draw on.
// Nothing else in it reads them, so the stages that make them would go unmeasured.
func storeDrawn(sample, g *workflows.Graph, r stages.Registry) error {
	stored := map[*workflows.Node]bool{}
	for _, n := range g.Nodes {
		for _, drawn := range n.DrawsOn() {
			if stored[drawn] {
				continue
			}
			input, spec := sample.Nodes[drawn.Index], stages.Spec{Operator: "write", Args: map[string]any{"path": "drawn.npy"}}
			write, err := r.Build(spec, input.Stage.Geometry)
			if err != nil {
				return fmt.Errorf("%v: %w", n.Position, err)
			}
			stored[drawn], sample.Nodes = true, append(sample.Nodes, &workflows.Node{
				Index: len(sample.Nodes), Position: n.Position, Spec: spec, Stage: write, Inputs: []*workflows.Node{input},
			})
		}
	}
	return nil
}

// A window is a box of a source as a volume of its own, without headers.
type window struct {
	source volume.Source
	box    volume.Box
}

func (w window) Info() volume.Info {
	whole := w.source.Info()
	info := volume.Info{
		Geometry: whole.Geometry.Select(volume.Selection{Origin: w.box.Min, Step: [3]int{1, 1, 1}, Count: w.box.Shape()}),
		Layout:   whole.Layout, Resident: whole.Resident,
	}
	// For a ragged survey the count stays zero, so that readers ask Live.
	if whole.LiveTraces == whole.Geometry.Shape().Traces() {
		info.LiveTraces = w.box.Shape().Traces()
	}
	return info
}

func (w window) Read(dst volume.Block, buf []byte) error {
	return w.source.Read(dst.From([3]int{-w.box.Min[0], -w.box.Min[1], 0}), buf)
}

func (w window) Live(i, j int, dst []bool) error {
	return w.source.Live(w.box.Min[0]+i, w.box.Min[1]+j, dst)
}

// Close leaves the source open for its own graph.
func (window) Close() error { return nil }

// takesWhole reports whether a node needs all of its input in memory at once.
func takesWhole(n *workflows.Node) bool { return n.Stage.Footprint().Volume }

// inputBytes returns the size of a graph's sources as float32s.
func inputBytes(g *workflows.Graph) (bytes int64) {
	for _, n := range g.Nodes {
		if n.Source != nil {
			bytes += volumeBytes(n)
		}
	}
	return bytes
}

// drivingBytes returns the size that a graph's memory would grow with: that of
// the largest volume that it takes whole, or else that of its input.
func drivingBytes(g *workflows.Graph) (bytes int64) {
	if !slices.ContainsFunc(g.Nodes, takesWhole) {
		return inputBytes(g)
	}
	for _, n := range g.Nodes {
		if takesWhole(n) {
			bytes = max(bytes, volumeBytes(n))
		}
	}
	return bytes
}

func volumeBytes(n *workflows.Node) int64 { return 4 * n.Stage.Geometry.Shape().Voxels() }
