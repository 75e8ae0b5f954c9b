package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// partSeconds is a cautious time for opening and publishing one part on shared storage.
const partSeconds = 0.5

// PartsOutput returns the name, never that of a file, in whose home a workflow that is
// shared out by parts keeps its submission. Those of its outputs belong to the tasks.
func PartsOutput(outputs []string) string { return outputs[0] + ".parts" }

// byParts reports whether each task should do whole parts, and not bands of them all.
func byParts(w *workflows.Workflow, opts Options) bool {
	parts := len(w.Parts())
	return parts > 1 && (parts >= opts.Nodes || opts.KeepGoing)
}

// Forget removes a submission by parts that has ended, once other work supersedes it.
func Forget(ctx context.Context, outputs []string, scratch string, running home.Running) {
	_, _ = home.Layout{Scratch: scratch}.Clean(ctx, []string{PartsOutput(outputs)}, running) // one that is alive stays
}

// submitParts gives each task some parts, which it runs and publishes by itself.
func (s *Submission) submitParts(ctx context.Context, w *workflows.Workflow, opts Options) (*Submission, error) {
	s.Version, s.Settings.Force = partsVersion, opts.Force
	b, err := batch.New(w, opts.Options)
	if err != nil {
		return nil, err
	}
	seconds, bytes, current := make([]float64, len(b.Parts)), make([]int64, len(b.Parts)), make([]bool, len(b.Parts))
	s.Plan, err = b.Plan(ctx, func(part int, j *job.Job, plan *planner.Plan) {
		seconds[part], current[part] = plan.PredictedSeconds/float64(max(j.Lanes(), 1)), j.UpToDate(plan)
		for _, pass := range plan.Passes {
			bytes[part] = max(bytes[part], pass.Needs*int64(max(j.Lanes(), 1)))
		}
	})
	if failures, ok := errors.AsType[batch.Failures](err); ok && len(failures) < len(b.Parts) {
		opts.Log.Warn(fmt.Sprintf("%d of the parts cannot be planned, such as %s; their tasks will try again, and say why", len(failures), failures[0].Part))
	} else if err != nil {
		return nil, err
	}
	step, longest := shareParts(b.Parts, seconds, current, opts.Nodes)
	if len(step.Shards) == 0 {
		return nil, nil
	}
	step.CPUs = max(s.Plan.Workers, 1)
	last := Step{Title: "see that every task has ended", CPUs: 1}
	if err := cmp.Or(s.site.size(&step, min(s.Plan.Budget, slices.Max(bytes)), longest), s.site.size(&last, leastBudget, 0)); err != nil {
		return nil, err
	}
	if s.Steps = []Step{step, last}; opts.DryRun {
		return s, nil
	}

	// The hold's own context would end with the first job that is handed the lock.
	_, hold, err := home.Layout{Scratch: opts.Scratch}.Take(ctx, []string{PartsOutput(w.Outputs())}, home.SoleWriter, opts.Running)
	if err != nil {
		return nil, err
	}
	if err = s.begin(); err == nil && !opts.Manual {
		err = s.queue(ctx, opts, hold.Hand)
	}
	return s, errors.Join(err, hold.Release())
}

// shareParts gives each part that is not up to date, from the longest down, to the
// task that has least. It also returns the seconds of the longest task.
func shareParts(parts []*workflows.Workflow, seconds []float64, current []bool, nodes int) (step Step, longest float64) {
	var left []int
	for part := range parts {
		if !current[part] {
			left = append(left, part)
		}
	}
	slices.SortStableFunc(left, func(a, b int) int { return cmp.Compare(seconds[b], seconds[a]) })
	loads := make([]float64, min(nodes, len(left)))
	step = Step{Title: fmt.Sprintf("%d of %d parts", len(left), len(parts)), Shards: make([]job.Shard, len(loads))}
	for _, part := range left {
		task := slices.Index(loads, slices.Min(loads))
		loads[task] += seconds[part] + partSeconds
		step.Shards[task].Parts, longest = append(step.Shards[task].Parts, parts[part].Outputs()[0]), max(longest, loads[task])
	}
	return step, longest
}

// runParts does a task of a submission by parts.
func (s *Submission) runParts(ctx context.Context, w *workflows.Workflow, t Task, opts job.Options) (*job.Record, error) {
	if t == s.Last() {
		for _, task := range s.tasks(0) {
			if !s.succeeded(task) && s.Manual { // Slurm starts this job only after them
				return nil, fmt.Errorf("shard %d has not succeeded; run it again", task.Shard)
			}
		}
		return nil, nil
	}
	// A task that is run again must keep what it has done.
	begun := s.path(t, ".begun")
	if opts.Force = opts.Force && !store.Exists(begun); opts.Force {
		if err := os.WriteFile(begun, nil, 0o666); err != nil {
			return nil, err
		}
	}
	opts.Pin, opts.IndexDir = nil, ""
	b, err := batch.New(w, opts)
	if err != nil {
		return nil, err
	}
	own := s.Steps[t.Step].Shards[t.Shard].Parts
	b.Parts = slices.DeleteFunc(b.Parts, func(part *workflows.Workflow) bool { return !slices.Contains(own, part.Outputs()[0]) })
	if len(b.Parts) < len(own) {
		return nil, fmt.Errorf("%s has fewer parts than when it was submitted; if its inputs have moved, submit it again", filepath.Base(s.Workflow))
	}
	return b.Run(ctx)
}
