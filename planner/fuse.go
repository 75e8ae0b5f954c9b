package planner

import (
	"cmp"
	"maps"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A division says where a graph is cut into passes. Whatever it does not cut
// is fused, and branches share their reads.
type division struct {
	graph   *workflows.Graph
	unfused bool
	// chunked reports whether a node writes a volume in storage chunks.
	chunked func(*workflows.Node) bool
	// spilled holds the nodes whose results go to scratch.
	spilled map[*workflows.Node]bool
	// apart keeps targets with different values in different passes.
	apart map[goal]int
}

// A goal is a target before it has a pass.
type goal struct {
	kind  TargetKind
	node  *workflows.Node
	sweep int
}

// input returns the node whose result the goal takes.
func (g goal) input() *workflows.Node {
	if g.kind == Spill {
		return g.node
	}
	return g.node.Inputs[0]
}

// A draft is a pass before it has a chunk.
type draft struct {
	group
	reach   reach
	spilled map[*workflows.Node]bool // those of Reads that come from scratch
	goals   []goal
	region  volume.Box
}

// divide returns the least division of a graph: a program is always cut off
// from the stages around it, and so is every stage if unfused is set.
func (p *planning) divide(unfused bool) division {
	g := p.graph
	d := division{graph: g, chunked: p.chunked, unfused: unfused, spilled: map[*workflows.Node]bool{}, apart: map[goal]int{}}
	for _, n := range g.Nodes {
		for _, input := range n.Inputs {
			cut := unfused || n.Stage.Program != nil || input.Stage.Program != nil
			if cut && planned(n) && input.Stage.Computes() {
				d.spilled[input] = true
			}
			// A program's chunk may have to be halved, and a storage chunk cannot be.
			if input.Stage.Program != nil && n.Stage.Write != nil && p.chunked(n) {
				d.spilled[input] = true
			}
		}
	}
	return d
}

// spilling returns d with one more result spilled.
func (d division) spilling(n *workflows.Node) division {
	d.spilled = maps.Clone(d.spilled)
	d.spilled[n] = true
	return d
}

// parting returns d with some goals moved to a pass of their own.
func (d division) parting(goals []goal) division {
	d.apart = maps.Clone(d.apart)
	part := 1
	for _, other := range d.apart {
		part = max(part, other+1)
	}
	for _, g := range goals {
		d.apart[g] = part
	}
	return d
}

// drafts returns the passes of the division, in an order in which they can run.
func (d division) drafts() []*draft {
	type key struct {
		round, apart, alone int
		grid                volume.Geometry
		region              volume.Box
	}
	rounds, regions := d.rounds(), d.regions()
	var keys []key
	passes := map[key]*draft{}
	add := func(g goal) {
		input := g.input()
		k := key{round: rounds[input], apart: d.apart[g], grid: input.Stage.Geometry, region: input.Stage.Geometry.Shape().Box()}
		k.grid.Map, k.grid.Samples.Assumed = volume.Map{}, false
		// A goal shares the pass that spills its input, unless it would bind
		// that pass's chunk.
		later := g.kind == Sweep && d.sweepsLater(input) || g.kind == Write && d.spilled[input] && d.chunked(g.node)
		if later {
			k.round++
		}
		k.round += g.sweep
		if g.kind == Spill {
			k.region = regions[input]
		}
		if d.unfused && input.Stage.Computes() || input.Stage.Program != nil && !later {
			k.alone = input.Index + 1
		}
		if passes[k] == nil {
			passes[k] = &draft{region: k.region, spilled: map[*workflows.Node]bool{}}
			keys = append(keys, k)
		}
		pass := passes[k]
		pass.goals = append(pass.goals, g)
		pass.Results = appendNew(pass.Results, input)
		pass.gather(input, func(n *workflows.Node) bool { return d.spilled[n] && rounds[n] < k.round })
	}
	for _, n := range d.graph.Nodes {
		if n.Stage.Write != nil {
			add(goal{kind: Write, node: n})
		}
		if n.Stage.Report != nil || !regions[n].Empty() {
			for sweep := range n.Stage.Sweeps {
				add(goal{kind: Sweep, node: n, sweep: sweep})
			}
		}
		if d.spilled[n] && !regions[n].Empty() {
			add(goal{kind: Spill, node: n})
		}
	}

	slices.SortStableFunc(keys, func(a, b key) int { return cmp.Compare(a.round, b.round) })
	var drafts []*draft
	for _, k := range keys {
		passes[k].reach = passes[k].group.reach()
		drafts = append(drafts, passes[k])
	}
	return drafts
}

// gather adds a node to the pass, after all that it needs back to stored results.
func (p *draft) gather(n *workflows.Node, spilled func(*workflows.Node) bool) {
	switch {
	case spilled(n) || n.Source != nil:
		p.Reads, p.spilled[n] = appendNew(p.Reads, n), spilled(n)
	case !slices.Contains(p.Stages, n):
		for _, input := range n.Inputs {
			p.gather(input, spilled)
		}
		p.Stages = append(p.Stages, n)
	}
}

// sweepsLater reports whether the first sweep of a result reads it from scratch.
// In the pass that makes it, the sweep would rule out chunks that cut traces.
func (d division) sweepsLater(n *workflows.Node) bool {
	return d.spilled[n] && (d.unfused || n.Stage.Program != nil)
}

// rounds returns, for each node, how many passes must run one after another
// before it can be computed: one for each spill and each sweep on its way.
func (d division) rounds() map[*workflows.Node]int {
	rounds := map[*workflows.Node]int{}
	for _, n := range d.graph.Nodes {
		for place, input := range n.Inputs {
			if rounds[n] = max(rounds[n], rounds[input]); d.spilled[input] {
				rounds[n] = max(rounds[n], rounds[input]+1)
			}
			if sweeps := len(n.Stage.Sweeps); place == 0 && sweeps > 0 {
				if d.sweepsLater(input) {
					sweeps++
				}
				rounds[n] = max(rounds[n], rounds[input]+sweeps)
			}
		}
	}
	return rounds
}

// regions returns the part of each node's result that the outputs depend on.
func (d division) regions() map[*workflows.Node]volume.Box {
	regions := map[*workflows.Node]volume.Box{}
	for _, n := range slices.Backward(d.graph.Nodes) {
		wanted := !regions[n].Empty()
		for place, input := range n.Inputs {
			if n.Stage.Write != nil || n.Stage.Report != nil || wanted && place == 0 && len(n.Stage.Sweeps) > 0 {
				regions[input] = input.Stage.Geometry.Shape().Box()
			} else if wanted {
				regions[input] = regions[input].Union(n.Stage.Needs(regions[n]))
			}
		}
	}
	return regions
}
