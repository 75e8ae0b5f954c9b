// Package batch takes the parts of a workflow through a host, each as a job of its
// own. A part is opened when its turn comes, and nothing of it is kept once it is
// published. Small ones run side by side, and a large one has the host to itself.
package batch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// smallVoxels is the most that a part may read and still run beside others. More
// keeps all the workers busy by itself.
const smallVoxels = 1 << 24

var errLarge = errors.New("the part is too large to run beside others")

// A Batch is the parts of a workflow, with the host that they share.
type Batch struct {
	// Parts may be cut down before the batch is used.
	Parts []*workflows.Workflow
	// Check, if set, may refuse each part once it is open.
	Check func(*job.Job) error

	host     *job.Host
	opts     job.Options
	warnings repeats
	// turn is held for reading by each part that runs beside others.
	turn    sync.RWMutex
	stopped atomic.Bool
}

// New settles the budget of a workflow. It opens none of its files.
func New(w *workflows.Workflow, opts job.Options) (*Batch, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	if opts.Progress == nil {
		opts.Progress = func(string, int64, int64) {}
	}
	host, err := job.NewHost(w, opts)
	return &Batch{Parts: w.Parts(), host: host, opts: opts}, err
}

// Name returns what a part is called: by its first input, or else its first output.
func Name(part *workflows.Workflow) string { return append(part.Inputs(), part.Outputs()[0])[0] }

// A Use does something with the plan of a part. Parts in other lanes may be used at the same time.
type Use func(ctx context.Context, part int, j *job.Job, plan *planner.Plan) error

// Each plans every part and uses it. It starts no more of them after a failure,
// unless the options say to keep going; the error is then a [Failures].
func (b *Batch) Each(ctx context.Context, use Use) error {
	if len(b.Parts) == 1 && !b.opts.KeepGoing {
		return b.attempt(ctx, 0, job.Seat{}, use)
	}
	var (
		mu         sync.Mutex
		next, done int
		failures   Failures
		running    sync.WaitGroup
	)
	b.stopped.Store(false)
	lanes := b.host.Lanes(len(b.Parts))
	for range lanes {
		running.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for next < len(b.Parts) && ctx.Err() == nil && !b.stopped.Load() {
				part := next
				next++
				mu.Unlock()
				err := b.take(ctx, part, lanes, use)
				mu.Lock()
				if done++; err != nil {
					failures = failures.with(Failure{part, Name(b.Parts[part]), b.Parts[part].Outputs(), err})
				}
				// A part that has the host to itself reports its own progress.
				if b.turn.TryRLock() {
					b.opts.Progress("parts", int64(done), int64(len(b.Parts)))
					b.turn.RUnlock()
				}
			}
		})
	}
	running.Wait()
	switch {
	case ctx.Err() != nil && (done < len(b.Parts) || len(failures) > 0):
		return context.Cause(ctx)
	case len(failures) == 0:
		return nil
	case b.opts.KeepGoing:
		return failures
	}
	b.opts.Log.Info("stopped at " + failures[0].Part + "; --keep-going goes on to the other parts")
	return failures[0].Err
}

// take gives a part the least of the host with which it can be done.
func (b *Batch) take(ctx context.Context, part, lanes int, use Use) error {
	name := Name(b.Parts[part])
	seat := job.Seat{Lanes: lanes, Crowded: true, Log: b.warnings.logger(b.opts.Log, name), Progress: func(string, int64, int64) {}}
	err := errLarge
	if len(b.Parts) > 1 && looksSmall(b.Parts[part]) {
		b.turn.RLock()
		err = b.attempt(ctx, part, seat, use)
		b.turn.RUnlock()
	}
	if !needsMore(err) {
		return err
	}
	b.turn.Lock()
	defer b.turn.Unlock()
	if b.stopped.Load() {
		return nil // another failed while this one waited
	}
	if seat.Crowded = false; errors.Is(err, job.ErrUnprofiled) {
		if err = b.attempt(ctx, part, seat, use); !errors.Is(err, errLarge) {
			return err
		}
	}
	seat.Lanes, seat.Progress = 0, func(task string, done, total int64) { b.opts.Progress(name+": "+task, done, total) }
	return b.attempt(ctx, part, seat, use)
}

func needsMore(err error) bool { return errors.Is(err, job.ErrUnprofiled) || errors.Is(err, errLarge) }

func (b *Batch) attempt(ctx context.Context, part int, seat job.Seat, use Use) (err error) {
	defer func() {
		if err != nil && !needsMore(err) && !b.opts.KeepGoing {
			b.stopped.Store(true)
		}
	}()
	seat.Presume = true
	if err = b.try(ctx, part, seat, use); !errors.Is(err, volume.ErrPresumed) {
		return err
	}
	cmp.Or(seat.Log, b.opts.Log).Info(err.Error() + "; starting again")
	seat.Presume = false
	return b.try(ctx, part, seat, use)
}

func (b *Batch) try(ctx context.Context, part int, seat job.Seat, use Use) error {
	j, err := b.open(ctx, b.Parts[part], seat)
	if err != nil {
		return err
	}
	defer j.Close()
	if seat.Lanes > 0 && !small(j.Graph) {
		return errLarge
	}
	plan, err := j.Plan(ctx)
	if seat.Lanes > 0 && errors.As(err, new(*planner.FitError)) {
		return errLarge
	} else if err != nil {
		return err
	}
	return use(ctx, part, j, plan)
}

func (b *Batch) open(ctx context.Context, part *workflows.Workflow, seat job.Seat) (*job.Job, error) {
	j, err := b.host.Open(ctx, part, seat)
	if err == nil && b.Check != nil {
		if err = b.Check(j); err != nil {
			return nil, errors.Join(err, j.Close())
		}
	}
	return j, err
}

// looksSmall spares a large file the scan by which it would be found so.
func looksSmall(part *workflows.Workflow) bool {
	var bytes int64
	for _, path := range part.Inputs() {
		if info, err := s3.Stat(path); err == nil { // opening it says what is wrong
			bytes += info.Size()
		}
	}
	return bytes <= 4*smallVoxels
}

// small reports whether a graph is little work, and all done in this process.
func small(g *workflows.Graph) bool {
	for _, n := range g.Nodes {
		if n.Stage.Program != nil || n.Stage.Geometry.Shape().Voxels() > smallVoxels {
			return false
		}
	}
	return true
}

// Validate opens every part, and returns the faults of them all. It also counts their stages.
func (b *Batch) Validate(ctx context.Context) (stages int, err error) {
	var faults workflows.Errors
	for _, part := range b.Parts {
		var seat job.Seat
		if len(b.Parts) > 1 {
			seat = job.Seat{Crowded: true, Log: b.warnings.logger(b.opts.Log, Name(part))}
		}
		j, err := b.open(ctx, part, seat)
		if more, ok := errors.AsType[workflows.Errors](err); ok {
			faults = faults.With(more)
			continue
		} else if err != nil {
			return 0, err
		}
		stages += len(j.Graph.Nodes)
		_ = j.Close() // nothing was written
	}
	if faults != nil {
		return 0, faults
	}
	return stages, nil
}
