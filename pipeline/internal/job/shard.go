package job

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/planner"
)

// A Shard is one task's share of the work: a band of whole lines in a pass, or whole parts.
type Shard struct {
	Band volume.Box `json:"band"`
	// Parts names each by its first output.
	Parts []string `json:"parts,omitempty"`
	// Done is set if earlier runs left nothing to do in the band.
	Done bool `json:"done,omitempty"`
}

// Pin returns what the processes of a cluster must agree on with this one.
func (j *Job) Pin() recipe.Book { return j.book }

// Shards divides each pass of a plan among at most so many tasks, and returns
// the bytes that the last job must then copy. It looks at no earlier work.
func (j *Job) Shards(plan *planner.Plan, tasks int) (shards [][]Shard, edgeBytes int64) {
	targets := j.targets(plan, home.SoleWriter)
	shards = make([][]Shard, len(plan.Passes))
	for number := range plan.Passes {
		bands, bytes := targets.Bands(number, tasks)
		for _, band := range bands {
			shards[number] = append(shards[number], Shard{Band: band})
		}
		edgeBytes += bytes
	}
	return shards, edgeBytes
}

func bandsOf(shards [][]Shard) (bands [][]volume.Box) {
	for number, pass := range shards {
		bands = append(bands, nil)
		for _, shard := range pass {
			bands[number] = append(bands[number], shard.Band)
		}
	}
	return bands
}

// ForeseeDisk adds a warning to a plan if a disk is too small for it. The shards
// are nil for a run on one machine.
func (j *Job) ForeseeDisk(plan *planner.Plan, shards [][]Shard) {
	targets := j.targets(plan, home.SoleWriter)
	targets.Log = slog.New(slog.DiscardHandler)
	if err := targets.ForeseeDisk(bandsOf(shards)); err != nil {
		plan.Warnings = append(plan.Warnings, err.Error())
	}
}

// Folders returns, for each pass of a plan, the folder of each target's journals.
func (j *Job) Folders(plan *planner.Plan) [][]string {
	return j.targets(plan, home.SoleWriter).Folders()
}

// Prepare readies the outputs for other processes, marks the shards that are
// already done, and calls submit, unless every output is up to date. Submit may
// hand the outputs to a scheduler's jobs, which then hold them.
func (j *Job) Prepare(ctx context.Context, plan *planner.Plan, shards [][]Shard, submit func(hand func(jobs []string) error) error) (err error) {
	targets := j.targets(plan, home.SoleWriter)
	if targets.Idle() {
		return nil
	}
	defer func() { err = targets.End(err) }()
	if needed, err := targets.PrepareShared(ctx, bandsOf(shards)); err != nil || !needed {
		return err
	}
	for number, pass := range shards {
		for n, shard := range pass {
			pass[n].Done = targets.Done(number, shard.Band)
		}
	}
	return submit(targets.Hand)
}

// RunShard does one task's part of a pass that [Job.Prepare] readied, in chunks
// that suit this machine. The record is valid even with an error.
func (j *Job) RunShard(ctx context.Context, plan *planner.Plan, number, shard int, band volume.Box) (record *Record, err error) {
	targets, m := j.targets(plan, fmt.Sprintf("shard-%d", shard)), meter.New(j.started)
	defer func() { record, err = j.record(plan, m, nil), targets.End(err) }()
	if ctx, err = targets.Join(ctx, !j.opts.Unscheduled); err != nil {
		return nil, err
	}
	if shard == 0 {
		if err := targets.FreeUnwanted(); err != nil {
			return nil, err
		}
	}
	pass, err := j.Refit(ctx, plan.Passes[number], band)
	if err != nil {
		return nil, err
	}
	j.opts.Log.Info(fmt.Sprintf("pass %d, shard %d: %v in chunks of %v, with %d workers and a budget of %s",
		number+1, shard, band, pass.Chunk, pass.Workers, planner.FormatSize(j.config.Budget)))
	if err := j.runPass(ctx, j.pool(plan, targets, m, nil), targets, number, pass); err != nil {
		return nil, err
	}
	return nil, targets.Checkpoint()
}

// Finish checks that all of every output is there, and publishes them. The record
// is valid even with an error.
func (j *Job) Finish(ctx context.Context, plan *planner.Plan) (record *Record, err error) {
	targets := j.targets(plan, home.SoleWriter)
	var published []string
	defer func() { record, err = j.record(plan, meter.New(j.started), published), targets.End(err) }()
	if ctx, err = targets.JoinLast(ctx, !j.opts.Unscheduled); err != nil {
		return nil, err
	}
	if published, err = targets.Publish(ctx, j.provenance()); err != nil || j.opts.Unscheduled {
		return nil, err
	}
	return nil, targets.Vacate()
}
