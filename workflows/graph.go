package workflows

import (
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A Graph is a checked workflow with its inputs open.
type Graph struct {
	// Nodes holds the stages, each after those that it reads.
	Nodes []*Node
	// Warnings are ready to print, each with its position.
	Warnings []string

	closers []func() // of the listings that stages made
}

// A Node is one stage of a graph.
type Node struct {
	// Index is the node's place in Graph.Nodes.
	Index int
	// Name is what `as` called the result, if anything.
	Name     string
	Position Position
	Spec     stages.Spec
	Stage    *stages.Stage
	// Inputs are the nodes that make the volumes that the stage reads. A stage
	// that only passes its input on, such as write, is never one of them.
	Inputs []*Node
	// Source is the open result of a stage that opens one. That of a derived stage
	// is set by whoever runs the graph.
	Source volume.Source
	// Listing is that of the gathers that the stage gives or writes, if their traces are known.
	Listing *volume.Listing
	// Like is the node whose outline and headers a source borrows, if it does.
	Like *Node
	// Files are all the files and folders that the stage reads, its source's
	// among them. A change to any of them may change the result.
	Files []string
	// Unsure holds those of Files that an undeclared parameter names. For all that
	// pipe knows, the stage itself changes them.
	Unsure []string
}

// Stored reports whether a pass reads the node's result, and does not compute it.
func (n *Node) Stored() bool { return n.Source != nil || n.Stage.Derive != nil }

// Parents returns the nodes that the result depends on directly.
func (n *Node) Parents() []*Node {
	if n.Like != nil {
		return []*Node{n.Like}
	}
	return n.Inputs
}

// Swept returns the nodes whose results one of the stage's sweeps sees.
func (n *Node) Swept(sweep int) (inputs []*Node) {
	fields := n.Stage.Sweeps[sweep].Inputs
	if len(fields) == 0 {
		return n.Inputs[:1]
	}
	for _, input := range fields {
		inputs = append(inputs, n.Inputs[input])
	}
	return inputs
}

// DrawsOn returns the computed results that must be in scratch for a derived
// stage to be read.
func (n *Node) DrawsOn() (computed []*Node) {
	if n.Stage.Derive == nil {
		return nil
	}
	for _, input := range n.Inputs {
		if computed = append(computed, input.DrawsOn()...); !input.Stored() {
			computed = append(computed, input)
		}
	}
	return computed
}

// Label names the node by its file if it has one, and else by its operator.
func (n *Node) Label() string {
	switch s := n.Stage; {
	case s.Open != nil && s.Open.Path != "":
		return s.Open.Path
	case written(s) != "":
		return written(s)
	case s.Segment != nil:
		return fmt.Sprintf("%s (steps %d to %d)", n.Spec.Operator, s.Segment.From+1, s.Segment.To)
	}
	return n.Spec.Operator
}

// A Position is a place in a workflow file, counted from 1.
type Position struct {
	File         string
	Line, Column int
}

// String formats p as file:line:column.
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Close closes the graph's sources.
func (g *Graph) Close() error {
	var errs []error
	for _, closeListing := range g.closers {
		closeListing()
	}
	g.closers = nil
	for _, n := range g.Nodes {
		if n.Source != nil {
			errs = append(errs, n.Source.Close())
		}
	}
	return errors.Join(errs...)
}
