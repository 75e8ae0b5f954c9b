package planner

import (
	"context"

	"github.com/seispipe/pipe/workflows"
)

// Refit returns a pass of an earlier plan with its chunk and workers chosen
// afresh, for another machine's budget or another region. What it reads, runs
// and makes stays the same, so other machines can do the rest of the plan.
func (p *Planner) Refit(ctx context.Context, g *workflows.Graph, c Config, pass Pass) (Pass, error) {
	if err := c.check(); err != nil {
		return Pass{}, err
	}
	d := &draft{region: pass.Region, spilled: map[*workflows.Node]bool{}}
	for _, read := range pass.Reads {
		n := g.Nodes[read.Node]
		d.Reads, d.spilled[n] = append(d.Reads, n), read.Spilled
	}
	for _, index := range pass.Stages {
		d.Stages = append(d.Stages, g.Nodes[index])
	}
	for _, target := range pass.Targets {
		goal := goal{kind: target.Kind, node: g.Nodes[target.Node], sweep: target.Sweep}
		d.goals, d.Results = append(d.goals, goal), appendNew(d.Results, goal.input())
	}
	d.reach = d.group.reach()
	planning := p.begin(g, c)
	planning.held += pass.Model.Shared
	s, choice, err := planning.size(ctx, d)
	if err != nil {
		return Pass{}, err
	}
	refitted := s.pass(choice)
	refitted.Frees = pass.Frees
	return refitted, nil
}
