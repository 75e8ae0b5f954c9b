package planner

import "github.com/seispipe/pipe/workflows"

// An output is the file that a write stage asks for.
type output struct{ node *workflows.Node }

func (o output) inputs() []*workflows.Node { return o.node.Inputs[:1] }

// An output in storage chunks would force their shape on the chunks of its pass.
// If its input goes to scratch anyway, it is copied from there a round later.
func (o output) place(d division, _ regions) placement {
	p := placement{region: region{box: wholeOf(o.node.Inputs[0])}}
	if d.spilled[o.node.Inputs[0]] && d.chunked(o.node) {
		p.delay = 1
	}
	return p
}

func (o output) demand(p *planning) demand {
	storage := p.Volumes[o.node.Index]
	return demand{storage: &storage}
}

func (o output) entry() Target { return Target{Kind: Write, Node: o.node.Index} }

func (o output) label() string { return o.node.Label() }
