// Package job takes a workflow, or one of its parts, from its file to its published outputs.
//
// [Open] checks the workflow and settles the budget; [Job.Plan] profiles and
// plans; [Job.Run] prepares the targets, runs each pass on the pool, and publishes
// the outputs. A cluster does the same in three steps, each in a process of its
// own: [Job.Prepare], [Job.RunShard] and [Job.Finish].
package job

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/derived"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/probe"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/sorting"
	"github.com/seispipe/pipe/planner"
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
	KeepGoing    bool              `json:"keep_going,omitempty"`
	Provenance   string            `json:"provenance,omitempty"`
}

// Options say how to open a job.
type Options struct {
	Settings
	// Log takes warnings and notices. It may be nil.
	Log *slog.Logger
	// Progress, if set, is called now and then, one call at a time.
	Progress func(task string, done, total int64)
	// TimeLeft, if set, is told how long the whole run has left, before each call of Progress on a pass.
	TimeLeft func(time.Duration)
	// IndexDir, if set, keeps the scans of the inputs for other processes.
	IndexDir string
	// Elsewhere is set if the budget is for another machine than this one.
	Elsewhere bool
	// Pin, if set, is that of the process that prepared this one's work.
	Pin *recipe.Book
	// Sorted lists the nodes whose outputs that process chose to write sorted.
	Sorted []int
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

	host      *Host
	seat      Seat
	opts      Options
	config    planner.Config
	overhead  overhead
	planner   *planner.Planner
	prober    *probe.Prober
	sinks     map[*workflows.Node]volume.Sink
	drawn     derived.Inputs
	scattered []scattered
	sorts     map[*workflows.Node]*sorting.Sort // of those, as the last plan chose
	book      recipe.Book
	scratch   home.Scratch
	direct    bool // writes may bypass the page cache
	started   time.Time
	planning  time.Duration
	closed    bool
}

// Open opens the whole of a workflow as one job, on a host of its own.
func Open(ctx context.Context, w *workflows.Workflow, opts Options) (*Job, error) {
	h, err := NewHost(w, opts)
	if err != nil {
		return nil, err
	}
	return h.Open(ctx, w, Seat{})
}

func (j *Job) open(ctx context.Context) (err error) {
	j.started, j.scratch = time.Now(), home.Scratch{Home: j.host.homes.Of(j.Workflow.Outputs()[0]), Parent: j.opts.Scratch}
	if j.Graph, err = j.Workflow.Open(ctx, j.readOptions()); err != nil {
		return err
	}
	for _, warning := range j.Graph.Warnings {
		j.opts.Log.Warn(warning)
	}
	for _, n := range j.Graph.Nodes {
		// What is inferred from a borrowed grid is not known to `pipe info`.
		if n.Source != nil && len(n.Stage.Inputs) > 0 && len(n.Source.Info().Inferences) > 0 {
			j.opts.Log.Info(n.Stage.Open.Path + ": " + strings.Join(n.Source.Info().Inferences, "; "))
		}
	}
	if err := j.openVolumes(ctx); err != nil {
		return errors.Join(err, j.Close())
	}
	j.equipPlanner()
	return nil
}

// Log returns the log of the job's warnings and notices.
func (j *Job) Log() *slog.Logger { return j.opts.Log }

// Lanes returns how many jobs share the host with this one, or 0 if it has it all.
func (j *Job) Lanes() int { return j.seat.Lanes }

// openVolumes readies all that the graph reads and writes, besides its sources.
func (j *Job) openVolumes(ctx context.Context) (err error) {
	if err := j.book.StampInputs(j.Graph); err != nil {
		return err
	}
	if j.drawn, err = derived.Open(j.Graph); err != nil {
		return err
	}
	if err := j.layOutSinks(ctx); err != nil {
		return err
	}
	return j.findScattered(ctx)
}

func (j *Job) readOptions() volume.ReadOptions {
	opts := volume.ReadOptions{
		Workers: min(j.config.Workers, j.config.CPUs, maxScanners), Memory: j.indexRoom(),
		Scratch: j.scratch.Nearby(), IndexDir: j.opts.IndexDir, Distant: j.host.links.Distant, Presume: j.seat.Presume,
		Progress: func(done, total int64) { j.opts.Progress("scanning input", done, total) },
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
