package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A group is stages that are measured together: one stage, or those of a pass.
type group struct {
	reads   []*workflows.Node // whose results come from outside the group
	stages  []*workflows.Node // each after those that it reads
	results []*workflows.Node // whose results leave the group

	executor executor
	reach    reach
}

func newGroup(reads, stages, results []*workflows.Node) group {
	g := group{reads: reads, stages: stages, results: results, reach: reachOf(reads, stages, results)}
	// Stages that fuse share their executor. The engine runs a pass that only copies.
	if len(stages) > 0 {
		g.executor = executorOf(stages[0])
	} else {
		g.executor = steps{}
	}
	return g
}

// stageGroup returns the group of one stage.
func stageGroup(n *workflows.Node) group {
	var reads []*workflows.Node
	for _, input := range n.Inputs {
		reads = appendNew(reads, input)
	}
	if !n.Stage.Computes() {
		// Its last sweep is the one that needs what the others found.
		return newGroup(reads, []*workflows.Node{n}, n.Swept(len(n.Stage.Sweeps)-1))
	}
	return newGroup(reads, []*workflows.Node{n}, []*workflows.Node{n})
}

// slice returns the group on one chunk.
func (g group) slice(chunk volume.Shape, resident bool) Slice {
	return Slice{Reads: g.reads, Stages: g.stages, Results: g.results, Chunk: chunk, Resident: resident, Thin: g.reach.thin()}
}

// String names the group's stages for a message.
func (g group) String() string {
	switch len(g.stages) {
	case 0:
		return "the pass over " + describe(g.reads[0])
	case 1:
		return describe(g.stages[0])
	}
	var names []string
	for _, n := range g.stages {
		names = append(names, n.Spec.Operator)
	}
	return "the pass of " + strings.Join(names, ", ")
}

func describe(n *workflows.Node) string {
	return fmt.Sprintf("%s (%v)", n.Spec.Operator, n.Position)
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
