// Package derived opens the stages that draw on other results, and gives each of
// those results to them as a source.
package derived

import (
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/finite"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/workflows"
)

// Inputs holds the computed results that derived stages draw on, by node.
type Inputs map[*workflows.Node]*Computed

// Open gives each derived stage of a graph its source, and each source that is like
// another result that one's outline.
func Open(g *workflows.Graph) (Inputs, error) {
	inputs := Inputs{}
	for _, n := range g.Nodes {
		if n.Like != nil && !lineage.Full(n.Like) {
			n.Source = &outlined{n.Source, lineage.Live(n.Like)}
		}
		if n.Stage.Derive == nil || n.Source != nil {
			continue
		}
		var sources []volume.Source
		for _, input := range n.Inputs {
			sources = append(sources, inputs.source(input))
		}
		source, err := n.Stage.Derive.Open(sources)
		if err != nil {
			return nil, fmt.Errorf("%v: %s: %w", n.Position, n.Spec.Operator, err)
		}
		n.Source = source
	}
	return inputs, nil
}

func (in Inputs) source(n *workflows.Node) volume.Source {
	if n.Source != nil {
		return screened{n.Source, n}
	}
	if in[n] == nil {
		in[n] = &Computed{node: n, live: lineage.Live(n)}
	}
	return in[n]
}

// screened is a source without its NaNs and Infs, and without its Close.
type screened struct {
	volume.Source
	node *workflows.Node
}

func (s screened) Read(dst volume.Block, buf []byte) error {
	if err := finite.Read(s.node, dst, buf); err != nil {
		return err
	}
	if !finite.Zeroes(s.node) {
		return finite.Refuse(s.node, dst)
	}
	return finite.Each(s.node.Stage.Geometry, dst, func(_, _ int, trace []float32, _ int) error {
		kernels.ZeroNonFinite(trace)
		return nil
	})
}

func (screened) Close() error { return nil }

// Computed is a result that is read from scratch. Until it is there it reads as
// zeros, which is enough to time the stage that draws on it.
type Computed struct {
	node *workflows.Node
	live lineage.Outline
	read func(dst volume.Block, buf []byte) error
}

// Bind has the result read by read, or as zeros again if that is nil. Nothing may
// be reading it meanwhile.
func (c *Computed) Bind(read func(dst volume.Block, buf []byte) error) { c.read = read }

// Info implements [volume.Source]. It counts no live traces, so that readers ask Live.
func (c *Computed) Info() volume.Info {
	g, layout := c.node.Stage.Geometry, spill.Layout()
	if g.Kind == volume.GatherKind { // Fetch needs room for a trace
		layout.Buffer = max(layout.Buffer, arrow.Float32SizeBytes*g.Shape()[2]/g.Gathers.Fold+bitmapRoom)
	}
	return volume.Info{Geometry: g, Layout: layout}
}

// Read implements [volume.Source].
func (c *Computed) Read(dst volume.Block, buf []byte) error {
	if c.read != nil {
		return c.read(dst, buf)
	}
	box := dst.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			clear(dst.Trace(i, j))
		}
	}
	dst.SetAllLive()
	return nil
}

// Live implements [volume.Source].
func (c *Computed) Live(i, j int, dst []bool) error { return c.live(i, j, dst) }

// Close implements [volume.Source].
func (*Computed) Close() error { return nil }
