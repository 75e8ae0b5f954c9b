package job

import (
	"context"
	"log/slog"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/calibrate"
	"github.com/seispipe/pipe/pipeline/internal/probe"
	"github.com/seispipe/pipe/planner"
)

// equipPlanner sets memory aside for the process, now that its stages have their
// tables, and readies the planner.
func (j *Job) equipPlanner() {
	indexes := j.held() // which the planner counts itself
	if j.seat.Lanes == 0 && !j.seat.Crowded {
		j.overhead.remeasure(indexes)
	}
	j.overhead.allowFor(j.Graph)
	j.config.Process, j.config.Reserve = j.overhead.expected(), j.overhead.reserved(j.host.config.Budget)
	j.prober = &probe.Prober{
		Held: j.overhead.whileProbing() + indexes, Idle: j.overhead.probe(),
		Room: j.config.Budget - j.config.Reserve, Scratch: j.scratch.Nearby(),
	}
	j.planner = &planner.Planner{Prober: j.prober, ProbeBudget: j.host.config.Budget, Cache: j.host.cache}
	if j.seat.Crowded {
		j.planner.Prober = refusing{j.prober}
	}
	if j.opts.Elsewhere {
		// The probes run here, and the budget that binds them is this machine's.
		j.planner.ProbeBudget = min(j.host.config.Budget, int64(DefaultShare*float64(j.host.limits.Memory)))
	}
}

// Plan returns the job's plan, profiling whatever has no model yet.
func (j *Job) Plan(ctx context.Context) (*planner.Plan, error) {
	defer j.endPlanning(time.Now())
	notes, err := j.presumptions()
	if err != nil {
		return nil, err
	}
	plan, err := j.planner.Plan(ctx, j.Graph, j.costedConfig())
	if err != nil {
		return nil, err
	}
	plan.Notes = append(plan.Notes, notes...)
	j.planSorts(plan)
	// A small job is at its largest as it starts.
	plan.PredictedPeak = max(plan.PredictedPeak, j.overhead.started)
	return plan, nil
}

// Announce logs where a plan departs from what was asked, or is in doubt.
func Announce(log *slog.Logger, plan *planner.Plan) {
	for _, note := range plan.Notes {
		log.Info(note)
	}
	for _, warning := range plan.Warnings {
		log.Warn(warning)
	}
}

// Refit returns a pass with the chunks that suit a part of its region.
func (j *Job) Refit(ctx context.Context, pass planner.Pass, region volume.Box) (planner.Pass, error) {
	defer j.endPlanning(time.Now())
	pass.Region = region
	return j.planner.Refit(ctx, j.Graph, j.costedConfig(), pass)
}

// NodePlanner returns a function that plans the job for another machine, with so
// much memory and so many processors. Probes keep to this machine's budget.
func (j *Job) NodePlanner(ctx context.Context) func(memory int64, cpus int) (*planner.Plan, error) {
	c := j.costedConfig()
	return func(memory int64, cpus int) (*planner.Plan, error) {
		c.Budget, c.Workers, c.CPUs = int64(DefaultShare*float64(memory)), min(cpus, MaxWorkers), cpus
		return j.planner.Plan(ctx, j.Graph, c)
	}
}

// Profile measures each stage on 30 slices.
func (j *Job) Profile(ctx context.Context) ([]planner.Profile, error) {
	defer j.endPlanning(time.Now())
	return j.planner.Profile(ctx, j.Graph)
}

// endPlanning counts the time of planning, and holds its probes to the budget.
func (j *Job) endPlanning(start time.Time) {
	j.planning += time.Since(start)
	j.checkPeak(j.prober.Peak)
}

// costedConfig returns the planner's configuration, with what each volume costs.
func (j *Job) costedConfig() planner.Config {
	defer j.standInForCopies()()
	c, bench := j.config, j.bench()
	c.Volumes = map[int]planner.Storage{}
	for _, n := range j.Graph.Nodes {
		if n.Source != nil {
			c.Volumes[n.Index] = bench.Source(n)
		} else if sink := j.sinks[n]; sink != nil {
			c.Volumes[n.Index] = bench.Sink(n, sink)
		}
	}
	c.Scratch = bench.Scratch(j.scratch.Nearby())
	return c
}

func (j *Job) bench() calibrate.Bench {
	return calibrate.Bench{Cache: j.planner.Cache, Room: j.config.Budget - j.prober.Held, Direct: j.direct, Links: &j.host.links, Homes: j.host.homes}
}
