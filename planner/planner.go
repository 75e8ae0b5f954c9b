package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/workflows"
)

// A Planner plans graphs, and keeps the models that it fits on the way. It is
// not safe for concurrent use.
type Planner struct {
	Prober Prober
	// ProbeBudget bounds this process and a probe together. It is the run's
	// budget, unless the plans are for another machine.
	ProbeBudget int64
	Cache       Cache

	models map[string]Model // by their modelKey
}

// A planning is the making of one plan.
type planning struct {
	*Planner
	Config
	graph       *workflows.Graph
	stageModels map[*workflows.Node]Model // of each stage on its own, for cubes
	verdicts    map[string]verdict        // on the passes that the search has weighed
	held        int64                     // bytes of trace indexes and of the stages' tables
}

func (p *Planner) begin(g *workflows.Graph, c Config) *planning {
	var held int64
	for _, storage := range c.Volumes {
		held += storage.Resident
	}
	return &planning{Planner: p, Config: c, graph: g, stageModels: map[*workflows.Node]Model{}, verdicts: map[string]verdict{}, held: held}
}

// Plan plans a graph. If the work cannot fit, the error is a [*FitError].
func (p *Planner) Plan(ctx context.Context, g *workflows.Graph, c Config) (*Plan, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	planning := p.begin(g, c)
	plan, err := planning.plan(ctx)
	if refusal := (*FitError)(nil); errors.As(err, &refusal) && refusal.known() {
		return nil, planning.refuse(ctx, refusal)
	}
	return plan, err
}

func (p *planning) plan(ctx context.Context) (*Plan, error) {
	if err := p.modelStages(ctx); err != nil {
		return nil, err
	}
	// The search goes by estimates, so what it finds may not fit once it is measured.
	d := p.division()
	plan, err := p.assemble(ctx, d)
	if !d.unfused && errors.As(err, new(*FitError)) {
		plan, err = p.assemble(ctx, p.divide(true))
	}
	if errors.As(err, new(*FitError)) {
		return p.assemble(ctx, p.finest())
	}
	return plan, err
}

// division returns the one to try first.
func (p *planning) division() division {
	if p.NoFuse || p.Chunking.Cubic {
		return p.divide(true)
	}
	return p.fuse()
}

// assemble gives each pass of a division its model and its chunk.
func (p *planning) assemble(ctx context.Context, d division) (*Plan, error) {
	plan := &Plan{Version: planVersion, Budget: p.Budget, Safety: p.Safety, Chunking: p.Chunking.String(), Stages: []Stage{}}
	for _, pass := range d.drafts() {
		s, c, err := p.size(ctx, pass)
		if err != nil {
			return nil, err
		}
		plan.Passes = append(plan.Passes, s.pass(c))
		plan.Notes = append(plan.Notes, s.notes(c, len(plan.Passes))...)
		last := plan.Passes[len(plan.Passes)-1]
		if last.Workers > plan.Workers {
			plan.Workers, plan.WorkerBudget = last.Workers, last.WorkerBudget
		}
		plan.PredictedPeak = max(plan.PredictedPeak, last.Memory.Peak())
		plan.PredictedSeconds += last.PredictedSeconds
	}
	for _, n := range p.graph.Nodes {
		plan.OutputBytes += p.Volumes[n.Index].Bytes
		if n.Stage.Report != nil {
			if refusal := p.reportRefusal(n); refusal.known() {
				return nil, refusal
			}
			plan.PredictedPeak = max(plan.PredictedPeak, p.Process+p.reportBytes(n))
		}
		p.addStage(plan, n)
	}
	plan.freeIntermediates(p.graph)
	return plan, nil
}

// reportBytes returns what a node needs, besides the process, to write its report.
func (p *planning) reportBytes(n *workflows.Node) int64 {
	last := n.Stage.Sweeps[len(n.Stage.Sweeps)-1]
	return p.held + n.Stage.Report.Heap + tallyBytes(last)
}

// addStage lists a node among the plan's stages, with its cube, if a pass runs it.
func (p *planning) addStage(plan *Plan, n *workflows.Node) {
	number := slices.IndexFunc(plan.Passes, func(pass Pass) bool {
		if n.Stage.Computes() {
			return slices.Contains(pass.Stages, n.Index)
		}
		return planned(n) && slices.ContainsFunc(pass.Targets, func(t Target) bool { return t.Node == n.Index })
	})
	if number < 0 {
		return
	}
	pass, footprint := plan.Passes[number], n.Stage.Footprint()
	stage := Stage{
		Node: n.Index, Operator: n.Spec.Operator, Line: n.Position.Line, Pass: number + 1,
		Halo: footprint.Halo, Trace: footprint.Trace || !n.Stage.Computes(), Model: p.stageModels[n], Chunk: pass.Chunk,
	}
	// The cube is the one that the stage would have in a pass of its own.
	alone := &draft{group: stageGroup(n), region: region{box: wholeOf(n)}, targets: []target{intermediate{n}}}
	alone.reach.whole[2] = alone.reach.whole[2] || stage.Trace
	s := p.sizer(alone, stage.Model)
	if p.Chunking.Cubic {
		s.grain, s.extent, s.buffers = pass.Grain, pass.Region.Shape(), pass.Memory.Buffers
	}
	if c, edge, fits := s.cube(pass.Workers); fits {
		stage.CubeEdge, stage.Cube = edge, c.chunk
	}
	plan.Stages = append(plan.Stages, stage)
	if stage.Model.Class == Unclear {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("the memory of %s grows in no clear way (R² %.2f), so it gets a wider margin",
			describe(n), stage.Model.R2))
	}
}
