package planner

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A target is something that a pass makes: an [output], a [tally] or an
// [intermediate]. Targets are compared, and used as keys.
type target interface {
	// inputs returns the nodes whose results the target is made from. They have one shape.
	inputs() []*workflows.Node
	// place says when and where a division makes the target.
	place(d division, needed regions) placement
	// demand returns what the target asks of its pass.
	demand(p *planning) demand
	// entry returns the target as a plan lists it, but for how it is written.
	entry() Target
	// label names the target in the title of its pass.
	label() string
}

// A placement decides which pass makes a target.
type placement struct {
	region region // of its inputs; empty if nothing needs the target
	delay  int    // rounds after the first in which its inputs can be computed
}

// A demand is what a target adds to the memory and time of a pass.
type demand struct {
	storage     *Storage // that it is written to, if any
	wholeTraces bool     // no chunk may cut a trace
	bytes       int64    // held by each worker, and once more when theirs are merged
	seconds     float64  // for each voxel, besides writing it
}

// targetsOf returns every target that a plan might make for a node.
func targetsOf(n *workflows.Node) (targets []target) {
	if n.Stage.Write != nil {
		targets = append(targets, output{n})
	}
	for sweep := range n.Stage.Sweeps {
		targets = append(targets, tally{n, sweep})
	}
	return append(targets, intermediate{n})
}

// wholeOf returns the box of all of a node's result.
func wholeOf(n *workflows.Node) volume.Box { return n.Stage.Geometry.Shape().Box() }
