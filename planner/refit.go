package planner

import (
	"context"
	"slices"

	"github.com/seispipe/pipe/workflows"
)

// Refit returns a pass of an earlier plan with its chunk and workers chosen
// afresh, for another machine's budget or another region. What it reads, runs
// and makes stays the same, so other machines can do the rest of the plan.
func (p *Planner) Refit(ctx context.Context, g *workflows.Graph, c Config, pass Pass) (Pass, error) {
	if err := c.check(); err != nil {
		return Pass{}, err
	}
	var targets []target
	for _, listed := range pass.Targets {
		for _, t := range targetsOf(g.Nodes[listed.Node]) {
			if entry := t.entry(); entry.Kind == listed.Kind && entry.Sweep == listed.Sweep {
				targets = append(targets, t)
			}
		}
	}
	inScratch := func(n *workflows.Node) bool {
		return slices.ContainsFunc(pass.Reads, func(r Read) bool { return r.Node == n.Index && r.Spilled })
	}
	s, choice, err := p.begin(g, c).size(ctx, newDraft(targets, region{pass.Region, pass.Boxes}, inScratch))
	if err != nil {
		return Pass{}, err
	}
	refitted := s.pass(choice)
	refitted.Frees = pass.Frees
	return refitted, nil
}
