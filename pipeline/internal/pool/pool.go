// Package pool runs a pass on a bounded number of workers.
//
// The unit of work is a column: the chunks that share their traces, of which there
// is just one unless traces are cut. So each trace has one worker, and a journal
// need only record traces. A worker commits them as it rolls, so a column may take
// any time.
package pool

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/forecast"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

const (
	tick = 100 * time.Millisecond
	// DefaultInterval is about the most that a kill loses.
	DefaultInterval = 5 * time.Second
	// A long pass gathers pages of code that it ran only once. So near the budget, they are shed.
	codeHeadroom = 3 << 20
)

// A Pool runs passes, one at a time.
type Pool struct {
	// Budgets are those that the passes were planned for.
	Budgets planner.Config
	// Scratch is the folder for the files of users' programs.
	Scratch string
	// Correct is told of a program that was stopped for its memory.
	Correct func(program *workflows.Node, chunk volume.Shape, peak int64)
	// Checkpoint is called every Interval, or every few seconds if that is zero.
	Checkpoint func() error
	Interval   time.Duration

	Meter    *meter.Meter
	Forecast *forecast.Forecast // or nil
	Log      *slog.Logger
	Progress func(pass int, done, total int64)

	saved time.Time // of the last checkpoint
}

// A pass is the state that the workers of one pass share.
type pass struct {
	planner.Pass
	number   int
	work     *target.Work
	columns  *columns
	splitter splitter
	meter    *meter.Meter
	forecast *forecast.Forecast

	ticks  atomic.Int64   // at each of which the workers commit what they have finished
	voxels atomic.Int64   // done, for the progress bar
	zeroed []atomic.Int64 // NaNs and Infs, for each read
}

// Run does the work that is left of a pass, over its region.
func (p *Pool) Run(ctx context.Context, number int, plan planner.Pass, work *target.Work) error {
	if len(work.Targets) == 0 {
		p.Meter.ChunksResumed.Add(plan.Chunks)
		return nil
	}
	shared := &pass{
		Pass: plan, number: number, work: work, columns: newColumns(plan), meter: p.Meter, forecast: p.Forecast,
		splitter: splitter{plan, number, p.Budgets, p.Meter}, zeroed: make([]atomic.Int64, len(work.Reads)),
	}
	defer shared.columns.close()
	executor := p.executorOf(shared)
	if waitsAside(plan) {
		machine.AllowWaiting(plan.Memory.Busy)
	}

	workers := make([]*worker, plan.Memory.Busy)
	group, working := errgroup.WithContext(ctx)
	var busy sync.WaitGroup
	for id := range workers {
		workers[id] = newWorker(shared, id)
		busy.Add(1)
		group.Go(func() error {
			defer busy.Done()
			return workers[id].run(working, executor)
		})
	}
	finished := make(chan struct{})
	group.Go(func() error { return p.watch(shared, finished) })
	busy.Wait()
	close(finished)
	err := group.Wait()

	p.dismiss(workers)
	for place, read := range work.Reads {
		if zeroed := shared.zeroed[place].Load(); zeroed > 0 {
			p.Log.Warn(fmt.Sprintf("%s: %d NaN or Inf samples were read as zero", read.Node.Label(), zeroed))
		}
	}
	return err
}

// waitsAside reports whether other goroutines make the workers' requests to distant storage.
func waitsAside(plan planner.Pass) bool {
	return plan.Traffic.Latency > 0 && (slices.ContainsFunc(plan.Reads, func(r planner.Read) bool { return r.Ahead > 0 }) ||
		slices.ContainsFunc(plan.Targets, func(t planner.Target) bool { return t.Queue > 0 }))
}

// watch shows progress and makes checkpoints until the workers have finished.
func (p *Pool) watch(shared *pass, finished <-chan struct{}) error {
	interval := cmp.Or(p.Interval, DefaultInterval)
	ticker := time.NewTicker(min(tick, interval))
	defer ticker.Stop()
	total := shared.Voxels()
	if p.saved.IsZero() {
		p.saved = time.Now()
	}
	for over := false; !over; {
		select {
		case <-finished:
			over = true
		case <-ticker.C:
		}
		shared.ticks.Add(1)
		p.Progress(shared.number, shared.voxels.Load(), total)
		p.Meter.Sample()
		if machine.RSS() > p.Budgets.Budget-codeHeadroom {
			machine.ShedCode()
		}
		if time.Since(p.saved) >= interval {
			p.saved = time.Now()
			if err := p.Checkpoint(); err != nil {
				return err
			}
		}
	}
	return nil
}

// dismiss measures the workers' memory, and then frees it.
func (p *Pool) dismiss(workers []*worker) {
	var programs int64
	for _, w := range workers {
		if w.runner != nil {
			programs += w.runner.outsidePeak()
		}
	}
	p.Meter.EndPass(programs)
	for _, w := range workers {
		w.release()
	}
}
