package cli

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// dotOf returns a graph in Graphviz's language, with each stage's pass and chunk.
func dotOf(p *planner.Plan, g *workflows.Graph) ([]byte, error) {
	nodes := make([]dotNode, len(g.Nodes))
	for index, n := range g.Nodes {
		nodes[index] = dotNode{id: int64(index), label: n.Label(), shape: "cylinder"}
	}
	for _, stage := range p.Stages {
		nodes[stage.Node].label += fmt.Sprintf("\npass %d, chunk %v", stage.Pass, stage.Chunk)
		nodes[stage.Node].shape = "box"
	}
	drawn := simple.NewDirectedGraph()
	for index, n := range g.Nodes {
		drawn.AddNode(nodes[index])
		for _, input := range n.Inputs {
			drawn.SetEdge(drawn.NewEdge(nodes[input.Index], nodes[index]))
		}
	}
	return dot.Marshal(drawn, "workflow", "", "  ")
}

type dotNode struct {
	id           int64
	label, shape string
}

func (n dotNode) ID() int64 { return n.id }

func (n dotNode) Attributes() []encoding.Attribute {
	return []encoding.Attribute{{Key: "label", Value: strconv.Quote(n.label)}, {Key: "shape", Value: n.shape}}
}
