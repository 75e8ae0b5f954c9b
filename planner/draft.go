package planner

import (
	"slices"

	"github.com/seispipe/pipe/workflows"
)

// A draft is a pass before it has a chunk.
type draft struct {
	group
	spilled map[*workflows.Node]bool // those of its reads that come from scratch
	targets []target
	region  region
}

// newDraft returns the pass that makes some targets. It runs every stage on the
// way to them from the sources, and from the results that are in scratch.
func newDraft(targets []target, region region, inScratch func(*workflows.Node) bool) *draft {
	pass := &draft{targets: targets, region: region, spilled: map[*workflows.Node]bool{}}
	var reads, stages, results []*workflows.Node
	var add func(n *workflows.Node)
	add = func(n *workflows.Node) {
		switch {
		case inScratch(n) || n.Stored():
			reads, pass.spilled[n] = appendNew(reads, n), inScratch(n)
		case !slices.Contains(stages, n):
			for _, input := range n.Inputs {
				add(input)
			}
			stages = append(stages, n)
		}
	}
	for _, t := range targets {
		for _, input := range t.inputs() {
			results = appendNew(results, input)
			add(input)
		}
	}
	pass.group = newGroup(reads, stages, results)
	return pass
}
