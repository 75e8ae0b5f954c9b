// Package pipeline runs workflows. It is the entry point for a Go program that
// embeds pipe, or that adds operators or formats of its own.
package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/cli"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/probe"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A Pipeline runs workflows with the operators and formats of one registry.
type Pipeline struct {
	registry stages.Registry
}

// Start returns the pipeline of a registry. Call it first thing in main, or in
// TestMain: pipe measures operators by running the current executable again,
// and in such a probe Start does that work and exits.
func Start(r stages.Registry) *Pipeline {
	probe.Serve(r)
	return &Pipeline{registry: r}
}

// Main runs pipe's command line, as given in os.Args, and returns the exit code.
func (p *Pipeline) Main() int { return cli.Main(p.registry, os.Args, os.Stdout, os.Stderr) }

// Options are the command line's shared flags. Zero values give their defaults.
type Options struct {
	Set map[string]string
	// Memory is the budget, in bytes. What the calling program already has
	// resident counts against it.
	Memory       int64
	WorkerMemory int64
	Workers      int
	Safety       float64
	Chunking     string // auto, cubic or IxJxK
	NoFuse       bool
	Scratch      string
	Force        bool
	// KeepGoing goes on with the other parts of a workflow when one fails. Run then
	// returns what was done along with the error, which wraps that of the first.
	KeepGoing bool
	// Provenance is the folder for the side files, if they are not to lie beside the outputs.
	Provenance string

	// Log takes warnings and notices.
	Log *slog.Logger
	// Progress is called now and then during a long task, one call at a time.
	Progress func(task string, done, total int64)
}

// A Result says what a run did.
type Result struct {
	Plan *planner.Plan
	// Outputs lists the files that were written. The rest were up to date.
	Outputs       []string
	MeasuredPeak  int64 // in bytes
	OverBudget    int64 // the bytes by which a measured peak passed the budget, if any did
	Elapsed       time.Duration
	ChunksRun     int64
	ChunksResumed int64
}

// Plan plans the workflow in a file, and writes no output. A plan prints as
// `pipe plan` shows it.
//
// The error is a [workflows.Errors] if the workflow is faulty, wraps a
// *volume.DataError if an input is, and is a [*planner.FitError] if the work
// cannot fit in the budget.
func (p *Pipeline) Plan(ctx context.Context, path string, opts Options) (*planner.Plan, error) {
	b, err := p.open(path, opts)
	if err != nil {
		return nil, err
	}
	plan, err := b.Plan(ctx, nil)
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// Run plans and runs the workflow in a file. If it fails or ctx ends, the work
// so far is kept, and the next call continues from it. Errors are as for
// [Pipeline.Plan].
func (p *Pipeline) Run(ctx context.Context, path string, opts Options) (*Result, error) {
	b, err := p.open(path, opts)
	if err != nil {
		return nil, err
	}
	r, err := b.Run(ctx)
	if err != nil && !errors.As(err, new(batch.Failures)) {
		return nil, err
	}
	return &Result{
		Plan: r.Plan, Outputs: r.Outputs, MeasuredPeak: r.MeasuredPeak, OverBudget: r.OverBudget,
		Elapsed:   time.Duration(r.Seconds * float64(time.Second)),
		ChunksRun: r.ChunksRun, ChunksResumed: r.ChunksResumed,
	}, err
}

func (p *Pipeline) open(path string, o Options) (*batch.Batch, error) {
	w, err := workflows.Load(path, p.registry, o.Set)
	if err != nil {
		return nil, err
	}
	return batch.New(w, job.Options{Log: o.Log, Progress: o.Progress, Running: slurm.Running, Settings: job.Settings{
		Set: o.Set, Memory: o.Memory, WorkerMemory: o.WorkerMemory, Workers: o.Workers, Safety: o.Safety,
		Chunking: o.Chunking, NoFuse: o.NoFuse, Scratch: o.Scratch, Force: o.Force, KeepGoing: o.KeepGoing, Provenance: o.Provenance,
	}})
}
