package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/workflows"
)

// passSeconds is what it takes to start a pass and make its results durable.
const passSeconds = 0.02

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
	verdicts    map[string]verdict
	held        int64 // bytes of trace indexes and of the stages' tables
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
	for _, n := range p.graph.Nodes {
		if planned(n) {
			m, err := p.model(ctx, stageGroup(n), true)
			if err != nil {
				return nil, err
			}
			p.stageModels[n], p.held = m, p.held+m.Shared
		}
	}
	if !p.NoFuse && !p.Chunking.Cubic {
		plan, err := p.assemble(ctx, p.fuse())
		if refusal := (*FitError)(nil); !errors.As(err, &refusal) {
			return plan, err
		}
	}
	return p.assemble(ctx, p.divide(true))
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
	plan.freeIntermediates()
	return plan, nil
}

// reportBytes returns what a node needs, besides the process, to write its report.
func (p *planning) reportBytes(n *workflows.Node) int64 {
	last := n.Stage.Sweeps[len(n.Stage.Sweeps)-1]
	return p.held + n.Stage.Report.Heap + tallyBytes*int64(last.Sums+last.Maxima)
}

// size fits a pass's model and chooses its chunk.
func (p *planning) size(ctx context.Context, pass *draft) (*sizer, choice, error) {
	model, err := p.model(ctx, pass.group, p.Chunking.Cubic || pass.reach.program)
	if err != nil {
		return nil, choice{}, err
	}
	s := p.sizer(pass, model)
	c, fits := s.choose()
	if !fits {
		return nil, choice{}, s.refusal()
	}
	return s, c, nil
}

// pass returns the plan of a pass that runs by a choice.
func (s *sizer) pass(c choice) Pass {
	counts := s.counts(c.chunk)
	seconds, _ := s.seconds(c, s.CPUs)
	pass := Pass{
		Title: s.title(), Stages: []int{}, Region: s.region, Halo: s.reach.Halo, Chunk: c.chunk, Grain: s.grain, Resident: c.resident,
		Chunks: counts.Voxels(), LimitedBy: c.limit, Workers: c.workers, WorkerBudget: s.workerBudget(c.workers),
		Model: s.model, PredictedSeconds: max(seconds, s.drainSeconds()) + passSeconds,
		Memory: Memory{Process: s.Process, Shared: s.shared(), Busy: s.busy(c)},
	}
	pass.Memory.Chunk, pass.Memory.Buffers = s.memory(c)
	queues := s.queues(c)
	pass.Memory.Buffers += queues / int64(pass.Memory.Busy)
	pass.Needs = s.Reserve + s.shared() + int64(pass.Memory.Busy)*s.needs(c)
	rolls := !c.resident || s.reach.program
	for place, n := range s.Reads {
		read := Read{Node: n.Index, Spilled: s.spilled[n], Batch: 1}
		if rolls {
			read.Batch = batchOf(s.reads[place].Layout, c.batch)
		}
		pass.Reads = append(pass.Reads, read)
	}
	for _, n := range s.Stages {
		pass.Stages = append(pass.Stages, n.Index)
	}
	for _, g := range s.goals {
		target := Target{Kind: g.kind, Node: g.node.Index, Sweep: g.sweep, Batch: 1}
		if rolls && g.kind == Write {
			target.Batch = writeBatchOf(s.Volumes[g.node.Index].Layout, c.batch)
		}
		if queues > 0 && g.kind == Write {
			target.Queue = s.queue(s.Volumes[g.node.Index], c)
		}
		pass.Targets = append(pass.Targets, target)
	}
	return pass
}

// notes says where a pass departs from what the user asked for.
func (s *sizer) notes(c choice, number int) (notes []string) {
	if c.workers < s.Workers {
		notes = append(notes, fmt.Sprintf("pass %d: the budget allows %d of the %d workers", number, c.workers, s.Workers))
	}
	for axis, asked := range s.Chunking.Shape {
		if asked == 0 || c.chunk[axis] <= asked {
			continue
		}
		reason := "a whole number of the output's storage chunks"
		if s.reach.Volume {
			reason = "the whole volume, which its program needs"
		} else if axis == 2 && c.chunk[2] == s.extent[2] {
			reason = "the trace length, since it takes whole traces"
		}
		notes = append(notes, fmt.Sprintf("pass %d: %c is raised from %d to %d, %s", number, "IJK"[axis], asked, c.chunk[axis], reason))
	}
	return notes
}

// addStage lists a node among the plan's stages, with its cube, if a pass runs it.
func (p *planning) addStage(plan *Plan, n *workflows.Node) {
	number := slices.IndexFunc(plan.Passes, func(pass Pass) bool {
		return slices.Contains(pass.Stages, n.Index) || !n.Stage.Computes() &&
			slices.ContainsFunc(pass.Targets, func(t Target) bool { return t.Kind == Sweep && t.Node == n.Index })
	})
	if number < 0 {
		return
	}
	pass, footprint := plan.Passes[number], n.Stage.Footprint()
	stage := Stage{
		Node: n.Index, Operator: n.Spec.Operator, Line: n.Position.Line, Pass: number + 1,
		Halo: footprint.Halo, Trace: footprint.Trace || !n.Stage.Computes(), Model: p.stageModels[n], Chunk: pass.Chunk,
	}
	// The cube is that of the stage between two intermediates.
	alone := &draft{group: stageGroup(n), region: n.Stage.Geometry.Shape().Box(), goals: []goal{{kind: Spill, node: n}}}
	alone.reach = alone.group.reach()
	alone.reach.Trace = stage.Trace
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

// freeIntermediates marks the last reader of each intermediate, and adds up the
// most scratch space that they take at one time.
func (p *Plan) freeIntermediates() {
	last := map[int]int{}
	for number, pass := range p.Passes {
		for _, target := range pass.Targets {
			if target.Kind == Spill {
				last[target.Node] = number
			}
		}
		for _, read := range pass.Reads {
			if read.Spilled {
				last[read.Node] = number
			}
		}
	}
	var held int64
	sizes := map[int]int64{}
	for number := range p.Passes {
		pass := &p.Passes[number]
		for _, target := range pass.Targets {
			if target.Kind == Spill {
				sizes[target.Node] = sampleBytes * pass.Region.Shape().Voxels()
				held += sizes[target.Node]
			}
		}
		p.ScratchBytes = max(p.ScratchBytes, held)
		for node, reader := range last {
			if reader == number {
				pass.Frees, held = append(pass.Frees, node), held-sizes[node]
			}
		}
		slices.Sort(pass.Frees)
	}
}
