// Package lineage follows a result back along the edges of its graph, to learn
// which traces of its sources lie under its own.
package lineage

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// Of returns a node and all that it depends on, each after its inputs.
func Of(n *workflows.Node) (nodes []*workflows.Node) {
	seen := map[*workflows.Node]bool{}
	var visit func(*workflows.Node)
	visit = func(n *workflows.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, input := range n.Parents() {
			visit(input)
		}
		nodes = append(nodes, n)
	}
	visit(n)
	return nodes
}

// An Ancestor is a node whose traces lie under those of a result, or the result's own.
type Ancestor struct {
	*workflows.Node
	// Under selects those traces.
	Under volume.Selection
}

// Beneath returns a node's ancestors back to the stored results, each after its inputs.
func Beneath(n *workflows.Node) []Ancestor {
	return walk(n, func(n *workflows.Node, _ int) bool { return !n.Stored() })
}

// walk returns the nodes that are reached from n by the edges that follow accepts,
// each after its inputs.
func walk(n *workflows.Node, follow func(n *workflows.Node, input int) bool) (ancestors []Ancestor) {
	// The inputs of a stage share their lines, so every way to an ancestor selects the same traces.
	seen := map[*workflows.Node]bool{}
	var visit func(Ancestor)
	visit = func(a Ancestor) {
		if seen[a.Node] {
			return
		}
		seen[a.Node] = true
		for place, input := range a.Inputs {
			if follow(a.Node, place) {
				visit(Ancestor{input, compose(a.Stage.Mapping(place).Under(), a.Under)})
			}
		}
		ancestors = append(ancestors, a)
	}
	visit(Ancestor{n, volume.Selection{Step: [3]int{1, 1, 1}, Count: n.Stage.Geometry.Shape()}})
	return ancestors
}

// compose returns the selection that has the effect of first and then second.
func compose(first, second volume.Selection) volume.Selection {
	for axis, step := range first.Step {
		second.Origin[axis] = first.Origin[axis] + second.Origin[axis]*step
		second.Step[axis] *= step
	}
	return second
}

// Under selects the part of an ancestor that lies under a node's result, and
// reports whether any does.
func Under(n, ancestor *workflows.Node) (volume.Selection, bool) {
	for _, a := range Beneath(n) {
		if a.Node == ancestor {
			return a.Under, true
		}
	}
	return volume.Selection{}, false
}
