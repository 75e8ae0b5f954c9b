// Package job takes a workflow from its file to its published outputs.
//
// [Open] checks the workflow and settles the budget; [Job.Plan] profiles and
// plans; [Job.Run] prepares the targets, runs each pass on the pool, and publishes
// the outputs. A cluster does the same in three steps, each in a process of its
// own: [Job.Prepare], [Job.RunShard] and [Job.Finish].
package job

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/derived"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/probe"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// Settings are the shared flags. Zero values were not given.
type Settings struct {
	Set          map[string]string `json:"set,omitempty"`
	Memory       int64             `json:"memory,omitempty"`
	WorkerMemory int64             `json:"worker_memory,omitempty"`
	Workers      int               `json:"workers,omitempty"`
	Safety       float64           `json:"safety,omitempty"`
	Chunking     string            `json:"chunking,omitempty"`
	NoFuse       bool              `json:"no_fuse,omitempty"`
	Scratch      string            `json:"scratch,omitempty"`
	Force        bool              `json:"force,omitempty"`
}

// Options say how to open a job.
type Options struct {
	Settings
	// Log takes warnings and notices. It may be nil.
	Log *slog.Logger
	// Progress, if set, is called now and then, one call at a time.
	Progress func(task string, done, total int64)
	// IndexDir, if set, keeps the scans of the inputs for other processes.
	IndexDir string
	// Elsewhere is set if the budget is for another machine than this one.
	Elsewhere bool
	// Pin, if set, is that of the process that prepared this one's work.
	Pin *recipe.Book
	// Checkpoint, if set, replaces the default time between checkpoints.
	Checkpoint time.Duration
	// Unscheduled is set for a task that no Slurm job holds the outputs for.
	Unscheduled bool
	Running     home.Running
}

// A Job is a workflow with its inputs open and its budget settled.
type Job struct {
	Workflow *workflows.Workflow
	Graph    *workflows.Graph

	opts     Options
	config   planner.Config
	overhead overhead
	planner  *planner.Planner
	prober   *probe.Prober
	sinks    map[*workflows.Node]volume.Sink
	drawn    derived.Inputs
	book     recipe.Book
	scratch  home.Scratch
	direct   bool // writes may bypass the page cache
	started  time.Time
	planning time.Duration
	excess   int64 // the most by which a measured peak has passed the budget
	closed   bool
}

// Open opens a workflow's inputs and lays out its outputs. It writes nothing.
func Open(ctx context.Context, w *workflows.Workflow, opts Options) (_ *Job, err error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	if opts.Progress == nil {
		opts.Progress = func(string, int64, int64) {}
	}
	if err := stages.CheckPath(opts.Scratch); err != nil {
		return nil, exit.Usagef("--scratch: %w", err)
	}
	j := &Job{Workflow: w, opts: opts, started: time.Now()}
	j.scratch = home.Scratch{Home: home.Of(w.Outputs()[0]), Parent: opts.Scratch}
	if j.book.Kernels, err = kernels.Family(); err != nil {
		return nil, &exit.UsageError{Err: err}
	}
	if j.direct, err = directAllowed(opts); err != nil {
		return nil, err
	}
	if j.book.Build, err = machine.Build(); err != nil {
		return nil, err
	}
	cache := j.modelCache() // of this machine's own kernels, whatever the pin's
	if opts.Pin != nil {
		if err := j.book.Adopt(*opts.Pin); err != nil {
			return nil, err
		}
	}
	j.overhead = measureOverhead()
	limits := machine.Detect()
	if j.config, err = configure(opts, w.Resources, limits); err != nil {
		return nil, err
	}
	if j.Graph, err = w.Open(ctx, j.readOptions()); err != nil {
		return nil, err
	}
	for _, warning := range j.Graph.Warnings {
		opts.Log.Warn(warning)
	}
	for _, n := range j.Graph.Nodes {
		// What is inferred from a borrowed grid is not known to `pipe info`.
		if n.Source != nil && len(n.Stage.Inputs) > 0 && len(n.Source.Info().Inferences) > 0 {
			opts.Log.Info(n.Stage.Open.Path + ": " + strings.Join(n.Source.Info().Inferences, "; "))
		}
	}
	if err := j.openVolumes(ctx); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	j.equipPlanner(limits, cache)
	return j, nil
}

// openVolumes readies all that the graph reads and writes, besides its sources.
func (j *Job) openVolumes(ctx context.Context) (err error) {
	if err := j.book.StampInputs(j.Graph); err != nil {
		return err
	}
	if j.drawn, err = derived.Open(j.Graph); err != nil {
		return err
	}
	return j.layOutSinks(ctx)
}

func (j *Job) readOptions() volume.ReadOptions {
	opts := volume.ReadOptions{
		Workers: min(j.config.Workers, j.config.CPUs, maxScanners), Memory: j.indexRoom(),
		Scratch: j.scratch.Nearby(), IndexDir: j.opts.IndexDir,
		Progress: func(done, total int64) { j.opts.Progress("scanning headers", done, total) },
	}
	if opts.IndexDir != "" {
		return opts
	}
	if opts = KeepScans(opts); j.opts.Force {
		// As a reader like no other, it replaces a scan that it must not trust.
		opts.IndexReader += j.started.String()
	}
	return opts
}

// Close closes the job's inputs, unless it has done so already.
func (j *Job) Close() error {
	if j.closed {
		return nil
	}
	j.closed = true
	var errs []error
	for _, sink := range j.sinks {
		errs = append(errs, sink.Close())
	}
	return errors.Join(append(errs, j.Graph.Close())...)
}

// Files returns the workflow's own file, and all that it reads and writes.
func (j *Job) Files() []string {
	return slices.Concat([]string{j.Workflow.Path}, slices.Sorted(maps.Keys(j.book.Stamps)), j.Workflow.Outputs())
}
