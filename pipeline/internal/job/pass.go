package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

const (
	tick = 100 * time.Millisecond
	// checkpointEvery, with the columns in flight, is the most that a kill loses.
	checkpointEvery = 5 * time.Second
)

// A pool runs one pass. Its unit of work is a column: the chunks that share
// their traces, of which there is just one unless traces are cut. So each trace
// has one writer, and a journal need only record traces. The last few columns are
// split between inlines, so that the workers end together.
type pool struct {
	*run
	planner.Pass
	number  int
	targets []*result
	reads   []planner.Read
	stages  []*workflows.Node

	voxels atomic.Int64   // done, for the progress bar
	zeroed []atomic.Int64 // NaNs and Infs, for each read

	mu   sync.Mutex
	next func() (volume.Box, bool)
	// rolling holds the claims that a worker with no column left may split.
	rolling map[*engine.Claim]bool
	// programChunk is the chunk of a program, which shrinks if it outgrows its share.
	programChunk volume.Shape
}

// runPass makes what is missing of a pass's targets, over its region.
func (r *run) runPass(ctx context.Context, number int, pass planner.Pass) (err error) {
	p := &pool{run: r, Pass: pass, number: number, targets: r.pending(number), rolling: map[*engine.Claim]bool{}, programChunk: pass.Chunk}
	if len(p.targets) == 0 {
		r.meter.chunksResumed.Add(pass.Chunks)
		return nil
	}
	p.stages, p.reads = r.computed(pass, p.targets)
	p.zeroed = make([]atomic.Int64, len(p.reads))
	defer func() { err = cmp.Or(err, p.finish()) }()
	if err := p.start(); err != nil {
		return err
	}

	machine.Shed()
	stopDirect := p.writeDirectly()
	next, stop := iter.Pull(pass.Region.Tiles(volume.Shape{pass.Chunk[0], pass.Chunk[1], pass.Region.Shape()[2]}))
	defer stop()
	p.next = next
	workers := make([]*worker, pass.Memory.Busy)
	group, working := errgroup.WithContext(ctx)
	var busy sync.WaitGroup
	for n := range workers {
		workers[n] = p.newWorker(n)
		busy.Add(1)
		group.Go(func() error {
			defer busy.Done()
			return workers[n].work(working)
		})
	}
	finished := make(chan struct{})
	group.Go(func() error { return p.watch(finished) })
	busy.Wait()
	close(finished)
	err = group.Wait()

	r.meter.endPass(workers)
	for _, w := range workers {
		w.release()
	}
	if lost := stopDirect(); lost != nil {
		return lost
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A fault in reading is better explained by the input having changed.
	if changed := r.checkInputs(false); changed != nil {
		return changed
	}
	return err
}

// start finds the facts that the pass needs, and opens what it reads and makes.
func (p *pool) start() (err error) {
	for _, n := range p.stages {
		if p.facts[n], err = p.conclude(n, len(n.Stage.Sweeps), nil); err != nil {
			return err
		}
	}
	for _, read := range p.reads {
		if read.Spilled {
			t := p.find(planner.Spill, read.Node, 0)
			if err := cmp.Or(t.incomplete(), t.open()); err != nil {
				return err
			}
		}
	}
	for _, t := range p.targets {
		if err := t.open(); err != nil {
			return err
		}
		if t.Kind == planner.Sweep {
			if p.facts[t.node], err = p.conclude(t.node, t.Sweep, nil); err == nil {
				t.tally, err = t.gather(p.shared, []string{p.part}, t.own)
			}
		} else if p.part != localPart {
			err = t.share(p.part, p.Region)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finish moves the pass's tallies from memory to their journals, and reports
// the samples that it changed.
func (p *pool) finish() error {
	var errs []error
	for _, t := range p.targets {
		if t.tally != nil {
			errs = append(errs, p.save(t))
			t.tally.Release()
			t.tally, t.dirty = nil, false
		}
		if clipped := t.clipped.Load(); clipped > 0 {
			p.opts.Log.Warn(fmt.Sprintf("%v: %d samples were clipped to the range of the sample format", t, clipped))
		}
	}
	for n, read := range p.reads {
		if zeroed := p.zeroed[n].Load(); zeroed > 0 {
			p.opts.Log.Warn(fmt.Sprintf("%s: %d NaN or Inf samples were read as zero", p.Graph.Nodes[read.Node].Label(), zeroed))
		}
	}
	return errors.Join(errs...)
}

// watch shows progress and makes checkpoints until the workers have finished.
func (p *pool) watch(finished <-chan struct{}) error {
	task, total := fmt.Sprintf("pass %d of %d", p.number+1, len(p.plan.Passes)), p.Region.Shape().Voxels()
	interval := cmp.Or(p.opts.Checkpoint, checkpointEvery)
	ticker := time.NewTicker(min(tick, interval))
	defer ticker.Stop()
	for over := false; !over; {
		select {
		case <-finished:
			over = true
		case <-ticker.C:
		}
		p.opts.Progress(task, p.voxels.Load(), total)
		p.meter.sample()
		if time.Since(p.saved) >= interval {
			if err := p.checkpoint(); err != nil {
				return err
			}
		}
	}
	return nil
}

// take returns the next column that no worker has had, with the number of its
// chunks. After the last, it returns the far ends of those that are under way.
func (p *pool) take() (column volume.Box, chunks int64, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if column, ok = p.next(); ok {
		return column, int64((column.Shape()[2] + p.Chunk[2] - 1) / p.Chunk[2]), true
	}
	var longest *engine.Claim
	for claim := range p.rolling {
		if longest == nil || claim.Left() > longest.Left() {
			longest = claim
		}
	}
	if longest != nil {
		column, ok = longest.Split(p.Grain[0])
	}
	return column, 0, ok
}

// offer lets other workers split a claim, until withdraw is called.
func (p *pool) offer(claim *engine.Claim) (withdraw func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rolling[claim] = true
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.rolling, claim)
	}
}

// program returns the node of the user's program that the pass runs, or nil.
func (p *pool) program() *workflows.Node {
	if at := slices.IndexFunc(p.stages, func(n *workflows.Node) bool { return n.Stage.Program != nil }); at >= 0 {
		return p.stages[at]
	}
	return nil
}

// halve returns a chunk that needs about half the memory, and whether there is one.
func (p *pool) halve(chunk volume.Shape) (volume.Shape, bool) {
	axis := -1
	for a, n := range chunk {
		// The height of a rolling chunk costs nothing, and traces are cut last.
		if n > p.Grain[a] && (p.Resident && (axis < 0 || n > chunk[axis]) || !p.Resident && a > 0 && axis < 0) {
			axis = a
		}
	}
	if axis < 0 {
		return chunk, false
	}
	grains := (chunk[axis] + p.Grain[axis] - 1) / p.Grain[axis]
	chunk[axis] = (grains + 1) / 2 * p.Grain[axis]
	p.meter.retries.Add(1)
	return chunk, true
}

// tooLarge returns the error for a chunk that cannot be halved. It names each
// budget that would keep a worker from getting a good deal more.
func (p *pool) tooLarge(cause error) error {
	refusal := &planner.FitError{What: fmt.Sprintf("pass %d (%s)", p.number+1, p.Title)}
	c, wanted := p.config, 4*p.WorkerBudget
	if c.WorkerBudget > 0 && c.WorkerBudget < wanted {
		refusal.WorkerBudget.Given = c.WorkerBudget
	}
	if c.WorkerBudget != p.WorkerBudget || c.Budget < c.Reserve+p.Memory.Shared+wanted {
		refusal.Budget.Given = c.Budget
	}
	return fmt.Errorf("%w (%v)", refusal, cause) //nolint:errorlint // the cause is no longer one to retry on
}
