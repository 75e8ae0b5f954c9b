package batch

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// detailedParts is how many parts have their passes in a plan or a record, which
// must not grow with the rest.
const detailedParts = 16

// A total adds up the plans and records of parts, in whatever order they come.
type total struct {
	mu       sync.Mutex
	started  time.Time
	record   job.Record
	plan     planner.Plan
	parts    int
	outputs  map[int][]string
	detailed [detailedParts]detail
}

type detail struct {
	plan     *planner.Plan
	nodes    int
	timeline meter.Timeline
}

// Plan returns the sum of the plans of all the parts. Amend, if set, may add to each.
func (b *Batch) Plan(ctx context.Context, amend func(part int, j *job.Job, plan *planner.Plan)) (*planner.Plan, error) {
	var t total
	err := b.Each(ctx, func(_ context.Context, part int, j *job.Job, plan *planner.Plan) error {
		if amend != nil {
			amend(part, j, plan)
		}
		t.add(part, j, &job.Record{Plan: plan})
		return nil
	})
	return t.sum(b).Plan, err
}

// Run runs every part, and returns the sum of the records of those that succeed.
func (b *Batch) Run(ctx context.Context) (*job.Record, error) {
	t := total{started: time.Now()}
	err := b.Each(ctx, func(ctx context.Context, part int, j *job.Job, plan *planner.Plan) error {
		job.Announce(j.Log(), plan)
		record, err := j.Run(ctx, plan)
		if err == nil {
			t.add(part, j, record)
		}
		return err
	})
	return t.sum(b), err
}

// OpenDetailed opens, as one job, the parts whose passes a summed plan lists. Its graph
// has the nodes that those refer to. Log, if set, takes its warnings.
func (b *Batch) OpenDetailed(ctx context.Context, log *slog.Logger, failures ...Failure) (*job.Job, error) {
	var parts []*workflows.Workflow
	for number, part := range b.Parts[:min(len(b.Parts), detailedParts)] {
		if !slices.ContainsFunc(failures, func(f Failure) bool { return f.number == number }) {
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return nil, Failures(failures)
	}
	return b.host.Open(ctx, workflows.Join(parts), job.Seat{Log: log})
}

func (t *total) add(part int, j *job.Job, r *job.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.parts++; t.outputs == nil {
		t.outputs = map[int][]string{}
	}
	t.outputs[part] = r.Outputs
	if part < detailedParts {
		t.detailed[part] = detail{r.Plan, len(j.Graph.Nodes), r.Timeline.Delayed(time.Since(t.started).Seconds() - r.Seconds)}
	}

	sum := &t.record
	sum.MeasuredPeak, sum.OverBudget, sum.ProbePeak = max(sum.MeasuredPeak, r.MeasuredPeak), max(sum.OverBudget, r.OverBudget), max(sum.ProbePeak, r.ProbePeak)
	sum.ChunksRun, sum.ChunksResumed, sum.Retries = sum.ChunksRun+r.ChunksRun, sum.ChunksResumed+r.ChunksResumed, sum.Retries+r.Retries
	sum.Voxels, sum.Probes, sum.PlanningSeconds, sum.Kernels = sum.Voxels+r.Voxels, sum.Probes+r.Probes, sum.PlanningSeconds+r.PlanningSeconds, r.Kernels
	sum.WorkerSeconds, sum.StorageSeconds = sum.WorkerSeconds+r.WorkerSeconds, sum.StorageSeconds+r.StorageSeconds

	p, lanes := &t.plan, max(j.Lanes(), 1)
	p.Version, p.Safety, p.Chunking = r.Plan.Version, r.Plan.Safety, r.Plan.Chunking
	p.Workers, p.WorkerBudget = max(p.Workers, lanes*r.Plan.Workers), max(p.WorkerBudget, r.Plan.WorkerBudget)
	p.PredictedPeak = max(p.PredictedPeak, r.Plan.PredictedPeak)
	for _, pass := range r.Plan.Passes {
		m := pass.Memory
		p.PredictedPeak = max(p.PredictedPeak, m.Process+int64(lanes)*(m.Peak()-m.Process))
	}
	p.PredictedSeconds, p.OutputBytes = p.PredictedSeconds+r.Plan.PredictedSeconds/float64(lanes), p.OutputBytes+r.Plan.OutputBytes
	p.ScratchBytes = max(p.ScratchBytes, int64(lanes)*r.Plan.ScratchBytes)
}

func (t *total) sum(b *Batch) *job.Record {
	r, p := t.record, t.plan
	r.Version, r.Seconds, r.Plan, r.Outputs = job.RecordVersion, time.Since(t.started).Seconds(), &p, []string{}
	p.Budget, p.Stages, p.Passes = b.host.Budget(), []planner.Stage{}, []planner.Pass{}
	for part := range b.Parts {
		r.Outputs = append(r.Outputs, t.outputs[part]...)
	}
	nodes, listed := 0, 0
	for _, d := range t.detailed {
		if d.plan != nil {
			r.Timeline = r.Timeline.Then(d.timeline, len(p.Passes))
			appendPlan(&p, d.plan, nodes)
			nodes, listed = nodes+d.nodes, listed+1
		}
	}
	if listed < t.parts {
		p.Notes = append(p.Notes, fmt.Sprintf("The totals are of %d parts, of which %d are listed.", t.parts, listed))
	}
	return &r
}

// appendPlan adds the stages and passes of a part, whose nodes come after so many.
func appendPlan(p, part *planner.Plan, nodes int) {
	shifted := func(list []int) (moved []int) {
		moved = slices.Clone(list)
		for n := range moved {
			moved[n] += nodes
		}
		return moved
	}
	for _, s := range part.Stages {
		s.Node, s.Pass = s.Node+nodes, s.Pass+len(p.Passes)
		p.Stages = append(p.Stages, s)
	}
	for _, pass := range part.Passes {
		pass.Stages, pass.Frees, pass.Reads, pass.Targets = shifted(pass.Stages), shifted(pass.Frees), slices.Clone(pass.Reads), slices.Clone(pass.Targets)
		for n := range pass.Reads {
			pass.Reads[n].Node += nodes
		}
		for n := range pass.Targets {
			pass.Targets[n].Node += nodes
		}
		p.Passes = append(p.Passes, pass)
	}
	p.Notes, p.Warnings = appendNew(p.Notes, part.Notes), appendNew(p.Warnings, part.Warnings)
}

func appendNew(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
