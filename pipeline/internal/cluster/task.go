package cluster

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// An Outcome is a task's own account of how it ended. Slurm forgets a job within
// minutes, so this is what counts.
type Outcome struct {
	Version int       `json:"version"`
	Host    string    `json:"host"`
	Started time.Time `json:"started"`
	// Ended is zero while the task runs, or if it was killed.
	Ended time.Time `json:"ended,omitzero"`
	Code  int       `json:"exit_code"`
	Error string    `json:"error,omitempty"`

	MeasuredPeak  int64 `json:"measured_peak_bytes"`
	OverBudget    int64 `json:"over_budget_bytes,omitempty"`
	ChunksRun     int64 `json:"chunks_run"`
	ChunksResumed int64 `json:"chunks_resumed"`
}

// Run does a task in this process, with the limits that it finds here, and leaves
// its outcome. Of opts, the memory and the workers override the submission's.
func (s *Submission) Run(ctx context.Context, registry stages.Registry, t Task, opts job.Options, exitCode func(error) int) (Outcome, error) {
	if t != s.Last() && (t.Step < 0 || t.Step >= len(s.Steps) || t.Shard < 0 || t.Shard >= len(s.Steps[t.Step].Shards)) {
		return Outcome{}, exit.Usagef("the submission has no shard %d of pass %d; `pipe status` lists what it has", t.Shard, t.Step+1)
	}
	host, _ := os.Hostname() // it is only for people
	o := Outcome{Version: formatVersion, Host: host, Started: time.Now().UTC()}
	if err := jsonfile.Write(s.path(t, ".json"), o); err != nil {
		return o, err
	}
	record, err := s.run(ctx, registry, t, opts)
	if record != nil {
		o.MeasuredPeak, o.OverBudget = record.MeasuredPeak, record.OverBudget
		o.ChunksRun, o.ChunksResumed = record.ChunksRun, record.ChunksResumed
	}
	if o.Ended = time.Now().UTC(); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		o.Code, o.Error = exitCode(err), err.Error()
	}
	return o, errors.Join(err, jsonfile.Write(s.path(t, ".json"), o))
}

func (s *Submission) run(ctx context.Context, registry stages.Registry, t Task, opts job.Options) (*job.Record, error) {
	if err := os.Chdir(s.WorkDir); err != nil {
		return nil, err
	}
	w, err := workflows.Parse(s.Workflow, s.Text, registry, s.Settings.Set)
	if err != nil {
		return nil, err
	}
	own := opts.Settings
	opts.Settings, opts.Pin, opts.Sorted, opts.IndexDir = s.Settings, &s.Pin, s.Sorted, filepath.Join(s.Dir, indexName)
	if asked := cmp.Or(opts.Memory, w.Resources.Memory); asked > 0 {
		// A job asks only for what its pass needs, which may be far below the budget.
		opts.Memory = min(asked, int64(job.DefaultShare*float64(machine.Detect().Hard)))
	}
	opts.Memory, opts.Workers, opts.Unscheduled = cmp.Or(own.Memory, opts.Memory), cmp.Or(own.Workers, opts.Workers), s.Manual
	if s.Version == partsVersion {
		return s.runParts(ctx, w, t, opts)
	}
	j, err := job.Open(ctx, w, opts)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	if t == s.Last() {
		return j.Finish(ctx, s.Plan)
	}
	return j.RunShard(ctx, s.Plan, t.Step, t.Shard, s.Steps[t.Step].Shards[t.Shard].Band)
}

// Outcome returns what a task has said of itself, or nil if it has not started.
func (s *Submission) Outcome(t Task) *Outcome {
	var o Outcome
	if jsonfile.Read(s.path(t, ".json"), &o) != nil {
		return nil
	}
	return &o
}
