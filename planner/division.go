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
//
// Passes run in rounds: those of one round need only what earlier rounds made.
type division struct {
	graph   *workflows.Graph
	unfused bool
	// chunked reports whether a node writes a volume in storage chunks.
	chunked func(*workflows.Node) bool
	// spilled holds the nodes whose results go to scratch.
	spilled map[*workflows.Node]bool
	// apart keeps targets with different values in different passes.
	apart map[target]int
	// ready is set while targets are placed.
	ready rounds
}

// divide returns the division with the fewest cuts: those around each stage that
// cannot fuse, or around every stage if unfused is set.
func (p *planning) divide(unfused bool) division {
	d := division{graph: p.graph, chunked: p.chunked, unfused: unfused, spilled: map[*workflows.Node]bool{}, apart: map[target]int{}}
	for _, n := range p.graph.Nodes {
		for _, input := range n.DrawsOn() {
			d.spilled[input] = true
		}
		for _, input := range n.Inputs {
			if (d.alone(n) || d.alone(input)) && planned(n) && input.Stage.Computes() {
				d.spilled[input] = true
			}
			// A stage that cannot fuse may have its chunk halved as it runs, which
			// would cut a storage chunk.
			if !executorOf(input).fuses() && n.Stage.Write != nil && p.chunked(n) {
				d.spilled[input] = true
			}
		}
	}
	return d
}

// finest returns the division that needs the least memory: a pass for each target.
func (p *planning) finest() division {
	d := p.divide(true)
	for _, n := range p.graph.Nodes {
		for _, t := range targetsOf(n) {
			d.apart[t] = len(d.apart)
		}
	}
	return d
}

// alone reports whether a stage may not share its pass with another.
func (d division) alone(n *workflows.Node) bool { return d.unfused || !executorOf(n).fuses() }

// spilling returns d with one more result spilled.
func (d division) spilling(n *workflows.Node) division {
	d.spilled = maps.Clone(d.spilled)
	d.spilled[n] = true
	return d
}

// parting returns d with some targets moved to a pass of their own.
func (d division) parting(targets []target) division {
	d.apart = maps.Clone(d.apart)
	part := 1
	for _, other := range d.apart {
		part = max(part, other+1)
	}
	for _, t := range targets {
		d.apart[t] = part
	}
	return d
}

// A passKey is what targets must have in common to share a pass.
type passKey struct {
	round, apart int
	alone        *workflows.Node // the stage that has the pass to itself, if any
	grid         volume.Geometry
	region       volume.Box
	sparse       *workflows.Node // whose boxes of the region are all that is computed, if any
}

// drafts returns the passes of the division, in an order in which they can run.
func (d division) drafts() (drafts []*draft) {
	rounds, needed := d.rounds(), d.regions()
	d.ready = rounds
	var keys []passKey
	targets, placed := map[passKey][]target{}, map[passKey]region{}
	for _, n := range d.graph.Nodes {
		for _, t := range targetsOf(n) {
			input, at := t.inputs()[0], t.place(d, needed)
			if at.region.box.Empty() {
				continue
			}
			k := passKey{round: rounds.latest(t.inputs()) + at.delay, apart: d.apart[t], grid: input.Stage.Geometry, region: at.region.box}
			if at.region.boxes != nil {
				k.sparse = input
			}
			k.grid.Map, k.grid.LengthUnit, k.grid.Samples.Assumed = volume.Map{}, "", false
			if k.grid.Kind == volume.MapKind {
				k.grid = k.grid.AsMap("")
			}
			// A delayed target does not run a stage that cannot fuse: it reads scratch.
			if input.Stage.Computes() && d.alone(input) && (d.unfused || at.delay == 0) {
				k.alone = firstOfRun(d.graph, input)
			}
			if targets[k] == nil {
				keys = append(keys, k)
			}
			targets[k], placed[k] = append(targets[k], t), at.region
		}
	}
	slices.SortStableFunc(keys, func(a, b passKey) int { return cmp.Compare(a.round, b.round) })
	for _, k := range keys {
		drafts = append(drafts, newDraft(targets[k], placed[k], func(n *workflows.Node) bool { return d.spilled[n] && rounds[n] < k.round }))
	}
	return drafts
}

// firstOfRun returns the first node whose result comes from the same run of a program
// as that of n, or else n.
func firstOfRun(g *workflows.Graph, n *workflows.Node) *workflows.Node {
	if !n.SharesRun(n) {
		return n
	}
	return g.Nodes[slices.IndexFunc(g.Nodes, n.SharesRun)]
}

// sweepRound returns the round of one of a stage's sweeps. Each needs the facts of
// those before it, so each takes a round.
func (d division) sweepRound(r rounds, n *workflows.Node, sweep int) int {
	inputs := n.Swept(sweep)
	round := r.latest(inputs)
	// A sweep takes whole traces, and a stage that is alone in its pass should stay
	// free to cut them. So the sweep waits for its result to reach scratch.
	if slices.ContainsFunc(inputs, func(input *workflows.Node) bool { return d.spilled[input] && d.alone(input) }) {
		round++
	}
	if sweep > 0 {
		return max(round, d.sweepRound(r, n, sweep-1)+1)
	}
	// Files can be swept ahead of all else, and then do not hold back a sweep of other
	// inputs from the pass that computes those anyway.
	if len(n.Stage.Sweeps) > 1 && !slices.ContainsFunc(inputs, func(input *workflows.Node) bool {
		return input.Source == nil || input.Stage.Derive != nil || slices.Contains(n.Swept(1), input)
	}) {
		return -1
	}
	return round
}

// rounds holds the first round in which each node can be computed.
type rounds map[*workflows.Node]int

func (r rounds) latest(nodes []*workflows.Node) (round int) {
	for _, n := range nodes {
		round = max(round, r[n])
	}
	return round
}

// Each spill and each sweep on the way to a node takes a round.
func (d division) rounds() rounds {
	r := rounds{}
	for _, n := range d.graph.Nodes {
		if sweeps := len(n.Stage.Sweeps); sweeps > 0 {
			r[n] = d.sweepRound(r, n, sweeps-1) + 1
		}
		for _, input := range n.Inputs {
			if r[n] = max(r[n], r[input]); d.spilled[input] {
				r[n] = max(r[n], r[input]+1)
			}
		}
	}
	return r
}
