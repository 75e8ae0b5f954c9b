package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

const (
	// MaxNodes keeps an array within Slurm's default MaxArraySize.
	MaxNodes = 1000
	mebibyte = 1 << 20
	// edgeRate is a cautious rate, in bytes a second, for the last job's copying.
	edgeRate = 50e6
	// manyEdgeBytes is more than the bands of sorted files ever leave over.
	manyEdgeBytes = 1 << 30
)

// Options say how to submit a workflow.
type Options struct {
	job.Options
	Nodes     int
	Partition string
	// Sbatch holds further options of sbatch, which override those in the scripts.
	Sbatch []string
	// DryRun plans and changes nothing. Manual readies the work for another
	// scheduler. Neither needs Slurm.
	DryRun, Manual bool
	// Trial, if set, is called with the submission's folder just before it is
	// submitted, and returns its [Submission.Trial].
	Trial func(dir string) (string, error)
}

// sbatch returns all the options that the user has for sbatch.
func (o Options) sbatch() []string {
	if o.Partition == "" {
		return o.Sbatch
	}
	return append([]string{"--partition=" + o.Partition}, o.Sbatch...)
}

// Submit plans a workflow and submits what is left of it. It returns nil if every
// output is up to date.
func Submit(ctx context.Context, w *workflows.Workflow, opts Options) (submitted *Submission, err error) {
	if opts.Nodes < 1 || opts.Nodes > MaxNodes {
		return nil, exit.Usagef("--nodes must be from 1 to %d, not %d", MaxNodes, opts.Nodes)
	}
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &Submission{Version: formatVersion, Created: time.Now().UTC(), Workflow: w.Path, Text: w.Text, Settings: opts.Settings, Manual: opts.Manual}
	s.Settings.Force = false // the tasks must keep each other's work
	if s.WorkDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	owner, parts := w.Outputs()[0], byParts(w, opts)
	if parts {
		owner = PartsOutput(w.Outputs())
	} else if !opts.DryRun {
		Forget(ctx, w.Outputs(), opts.Scratch, opts.Running)
	}
	if s.Dir, err = filepath.Abs(home.Layout{Scratch: opts.Scratch}.Of(owner).Cluster()); err != nil {
		return nil, err
	}

	if !opts.Manual && strings.Contains(s.Dir, `\`) {
		return nil, exit.Usagef("Slurm cannot keep logs in %s, which has a backslash in it; write elsewhere", s.Dir)
	}
	for _, text := range slices.AppendSeq([]string{s.WorkDir, s.Dir, opts.Scratch, opts.Provenance}, maps.Values(opts.Set)) {
		if !utf8.ValidString(text) {
			return nil, exit.Usagef("a submission cannot hold %q, which is not UTF-8; rename it, or link to it", text)
		}
	}

	// Unless told otherwise, plan for the least node of the partition.
	if s.site, err = findSite(ctx, opts); err != nil {
		return nil, err
	}
	opts.Workers = cmp.Or(opts.Workers, w.Resources.Workers, s.site.CPUs)
	opts.Memory = cmp.Or(opts.Memory, w.Resources.Memory, s.site.budget())
	if s.site.asked.Constraint != "" && !s.site.countsNoMemory() && opts.Memory > s.site.Memory {
		s.site.Memory = math.MaxInt64 // the constraint picks a larger node than the least
	}
	if opts.Elsewhere = true; parts {
		return s.submitParts(ctx, w, opts)
	}
	if !opts.DryRun {
		opts.IndexDir = filepath.Join(s.Dir, indexName)
		_, err := os.Stat(filepath.Dir(s.Dir))
		if fresh := err != nil; fresh {
			defer func() { s.removeUnused(submitted) }()
		}
	}
	j, err := job.Open(ctx, w, opts.Options)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	if s.Plan, err = j.Plan(ctx); err != nil {
		return nil, err
	}
	s.Pin = j.Pin()
	shards, edgeBytes := j.Shards(s.Plan, opts.Nodes)
	if edgeBytes > manyEdgeBytes {
		opts.Log.Warn("the last job must copy " + planner.FormatSize(edgeBytes) +
			", since an output's traces are not in the order of the tasks' bands; .zarr avoids that")
	}
	if opts.DryRun {
		j.ForeseeDisk(s.Plan, shards)
	}
	if err := s.addSteps(ctx, j, shards, edgeBytes); err != nil || opts.DryRun {
		return s, err
	}

	err = j.Prepare(ctx, s.Plan, shards, func(hand func([]string) error) (err error) {
		if opts.Trial != nil {
			if s.Trial, err = opts.Trial(s.Dir); err != nil {
				return err
			}
		}
		if err := s.begin(); err != nil {
			return err
		}
		if submitted = s; opts.Manual {
			return nil
		}
		return s.queue(ctx, opts, hand)
	})
	return submitted, err
}

// removeUnused removes the scans that were kept for tasks that will never run.
func (s *Submission) removeUnused(submitted *Submission) {
	if _, err := os.Stat(filepath.Join(s.Dir, submissionName)); submitted == nil && err != nil {
		_ = os.RemoveAll(s.Dir) // they are only a cache
		_ = os.Remove(filepath.Dir(s.Dir))
	}
}

// addSteps sizes each job from the models.
func (s *Submission) addSteps(ctx context.Context, j *job.Job, shards [][]job.Shard, edgeBytes int64) error {
	for number, folders := range j.Folders(s.Plan) {
		widest := slices.MaxFunc(shards[number], func(a, b job.Shard) int { return cmp.Compare(a.Band.Shape().Traces(), b.Band.Shape().Traces()) })
		pass, err := j.Refit(ctx, s.Plan.Passes[number], widest.Band)
		if err != nil {
			return err
		}
		step := Step{Title: pass.Title, Shards: shards[number], Folders: folders, CPUs: pass.Memory.Busy}
		if err := s.site.size(&step, pass.Needs, pass.PredictedSeconds); err != nil {
			return err
		}
		s.Steps = append(s.Steps, step)
	}
	last := Step{Title: "check every part, and publish", CPUs: 1}
	sorted, sortBudget, sortBytes := j.Sorted()
	s.Sorted = sorted
	err := s.site.size(&last, leastBudget+s.Plan.Passes[0].Memory.Shared+max(reportBytes(j), sortBudget), float64(edgeBytes+sortBytes)/edgeRate)
	s.Steps = append(s.Steps, last)
	return err
}

func reportBytes(j *job.Job) (most int64) {
	for _, n := range j.Graph.Nodes {
		if report := n.Stage.Report; report != nil {
			most = max(most, report.Heap)
		}
	}
	return most
}

// begin replaces an earlier submission's files, short of its scans, with these.
func (s *Submission) begin() error {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if entry.Name() != indexName {
			err = errors.Join(err, store.Discard(filepath.Join(s.Dir, entry.Name())))
		}
	}
	return cmp.Or(err, s.save())
}

// queue submits the steps that have work, each after the one before. If one is
// refused, it cancels the rest.
func (s *Submission) queue(ctx context.Context, opts Options, hand func(jobs []string) error) (err error) {
	defer func() {
		if err != nil && len(s.Jobs()) > 0 {
			err = errors.Join(err, slurm.Cancel(context.WithoutCancel(ctx), s.Jobs()))
		}
	}()
	previous := ""
	for number := range s.Steps {
		if len(s.tasks(number)) == 0 {
			continue
		}
		script, err := s.Script(number)
		if err != nil {
			return err
		}
		if s.Steps[number].Job, err = slurm.Submit(ctx, script, s.SbatchOptions(number, opts, previous)); err != nil {
			return fmt.Errorf("submitting %s: %w", s.stepName(number), err)
		}
		previous = slurm.Number(s.Steps[number].Job)
		if err := errors.Join(hand(s.Jobs()), s.save(), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// Summary says in a line for each step what it asks for.
func (s *Submission) Summary() (text string) {
	for number, step := range s.Steps {
		text += fmt.Sprintf("%s: %s\n", s.stepName(number), step.Title)
		if tasks := len(s.tasks(number)); tasks == 0 {
			text += "  already done\n"
			continue
		} else if step.Job != "" {
			text += fmt.Sprintf("  job %s: ", step.Job)
		} else {
			text += "  "
		}
		text += fmt.Sprintf("%d x (%s)\n", len(s.tasks(number)), s.site.describe(step))
	}
	return text
}
