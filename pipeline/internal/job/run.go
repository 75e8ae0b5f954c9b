package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/forecast"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/pipeline/internal/pool"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// Run carries out a plan, from wherever an earlier run stopped. If it fails or
// ctx ends, what was done is kept for the next.
func (j *Job) Run(ctx context.Context, plan *planner.Plan) (*Record, error) {
	m := meter.New(j.started)
	published, err := j.run(ctx, plan, m)
	if err != nil {
		return nil, err
	}
	return j.record(plan, m, published), nil
}

func (j *Job) run(ctx context.Context, plan *planner.Plan, m *meter.Meter) (published []string, err error) {
	targets := j.targets(plan, home.SoleWriter)
	if targets.Idle() {
		for _, pass := range plan.Passes {
			m.ChunksResumed.Add(pass.Chunks)
		}
		return nil, nil
	}
	defer func() { err = targets.End(err) }()
	if ctx, err = targets.Prepare(ctx); err != nil {
		return nil, err
	}
	if err := j.sortInputs(ctx, targets); err != nil {
		return nil, err
	}
	workers := j.pool(plan, targets, m, j.forecast(plan, targets))
	for number, pass := range plan.Passes {
		if err := j.runPass(ctx, workers, targets, number, pass); err != nil {
			return nil, err
		}
		if err := targets.Free(pass.Frees); err != nil {
			return nil, err
		}
		workers.Forecast.NextPass(time.Now())
	}
	return targets.Publish(ctx, j.provenance())
}

// runPass makes what is missing of a pass's targets, over its region.
func (j *Job) runPass(ctx context.Context, workers *pool.Pool, targets *target.Set, number int, pass planner.Pass) error {
	work, err := targets.Start(ctx, number, pass)
	if err != nil {
		return err
	}
	defer j.shed()
	err = workers.Run(ctx, number, pass, work)
	// A signal, or an input that has changed, explains any other fault better.
	return cmp.Or(context.Cause(ctx), j.book.CheckFiles(), err, work.Stop())
}

func (j *Job) targets(plan *planner.Plan, writer string) *target.Set {
	return target.NewSet(target.Config{
		Graph: j.Graph, Sinks: j.sinks, Sorts: j.sorts, Drawn: j.drawn, Book: &j.book, Scratch: j.scratch, Force: j.opts.Force, Log: j.opts.Log, Running: j.opts.Running,
		Homes: j.host.homes, Links: &j.host.links, Crowded: j.seat.Lanes > 0,
	}, plan, writer)
}

func (j *Job) pool(plan *planner.Plan, targets *target.Set, m *meter.Meter, f *forecast.Forecast) *pool.Pool {
	return &pool.Pool{
		Budgets: j.config, Scratch: j.scratch.Dir(), Correct: j.planner.Correct,
		Checkpoint: targets.Checkpoint, Interval: j.opts.Checkpoint, Meter: m, Forecast: f, Log: j.opts.Log,
		Progress: func(pass int, done, total int64) {
			if f != nil {
				j.opts.TimeLeft(f.Left(time.Now()))
			}
			j.opts.Progress(fmt.Sprintf("pass %d of %d", pass+1, len(plan.Passes)), done, total)
		},
	}
}

// provenance returns what that of every output has in common.
func (j *Job) provenance() home.Provenance {
	return home.Provenance{Pipe: Version(), Workflow: j.Workflow.Path, Text: string(j.Workflow.Text), Params: j.Workflow.Params}
}

// UpToDate reports whether a run of a plan would find nothing to do.
func (j *Job) UpToDate(plan *planner.Plan) bool { return j.targets(plan, home.SoleWriter).Idle() }

// PartlyDone reports whether a run would find any of its outputs up to date.
func (j *Job) PartlyDone() bool {
	return !j.opts.Force && slices.ContainsFunc(j.Graph.Nodes, func(n *workflows.Node) bool {
		if n.Stage.Write == nil && n.Stage.Report == nil {
			return false
		}
		current, _ := j.host.homes.Of(n.Label()).Current(j.book.Recipe(n))
		return current
	})
}
