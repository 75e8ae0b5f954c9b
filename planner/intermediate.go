package planner

import (
	"cmp"
	"slices"

	"github.com/seispipe/pipe/workflows"
)

// An intermediate is a stage's result, kept in scratch for later passes.
type intermediate struct{ node *workflows.Node }

func (i intermediate) inputs() []*workflows.Node { return []*workflows.Node{i.node} }

func (i intermediate) place(d division, needed regions) placement {
	if !d.spilled[i.node] {
		return placement{}
	}
	return placement{region: needed[i.node]}
}

func (intermediate) demand(p *planning) demand { return demand{storage: &p.Scratch} }

func (i intermediate) entry() Target { return Target{Kind: Spill, Node: i.node.Index} }

func (intermediate) label() string { return "scratch" }

// freeIntermediates marks the last pass that uses each intermediate, and adds up
// the most scratch space that they take at one time.
func (p *Plan) freeIntermediates(g *workflows.Graph) {
	last, sizes := map[int]int{}, map[int]int64{} // by node
	made := make([]int64, len(p.Passes))
	for number, pass := range p.Passes {
		for _, target := range pass.Targets {
			if target.Kind == Spill {
				fill := cmp.Or(g.Nodes[target.Node].Stage.Geometry.Gathers.Fill, 1)
				last[target.Node], sizes[target.Node] = number, int64(fill*float64(sampleBytes*pass.Voxels()))
				made[number] += sizes[target.Node]
			}
		}
		for _, read := range pass.Reads {
			if read.Spilled {
				last[read.Node] = number
				continue
			}
			for _, n := range g.Nodes[read.Node].DrawsOn() {
				// The pass may draw on none of it, and then it was never made.
				if _, made := last[n.Index]; made {
					last[n.Index] = number
				}
			}
		}
	}
	for node, number := range last {
		p.Passes[number].Frees = append(p.Passes[number].Frees, node)
	}
	var held int64
	for number, pass := range p.Passes {
		held += made[number]
		p.ScratchBytes = max(p.ScratchBytes, held)
		slices.Sort(pass.Frees)
		for _, node := range pass.Frees {
			held -= sizes[node]
		}
	}
}
