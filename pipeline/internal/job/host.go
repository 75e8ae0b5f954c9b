package job

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// leastLane is the memory below which a job is not worth running beside others.
const leastLane = 8 * mebibyte

// ErrUnprofiled is the cause when a job that runs beside others lacks a model.
var ErrUnprofiled = errors.New("a stage must be profiled first")

// A Host is the budget and the machine on which the parts of a workflow run.
type Host struct {
	opts     Options
	config   planner.Config
	limits   machine.Limits
	overhead overhead
	cache    planner.Cache
	book     recipe.Book
	homes    home.Layout
	links    link.Links
	direct   bool
	excess   atomic.Int64 // the most by which a measured peak has passed the budget
}

// NewHost settles the budget of a workflow. It opens none of its files.
func NewHost(w *workflows.Workflow, opts Options) (_ *Host, err error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	if opts.Progress == nil {
		opts.Progress = func(string, int64, int64) {}
	}
	if err := stages.CheckPath(opts.Scratch); err != nil {
		return nil, exit.Usagef("--scratch: %w", err)
	}
	h := &Host{opts: opts}
	if h.homes, err = home.NewLayout(opts.Provenance, opts.Scratch, w.Outputs()); err != nil {
		return nil, exit.Usagef("--provenance: %w", err)
	}
	if h.book.Kernels, err = kernels.Family(); err != nil {
		return nil, &exit.UsageError{Err: err}
	}
	if h.direct, err = directAllowed(opts); err != nil {
		return nil, err
	}
	if h.book.Build, err = machine.Build(); err != nil {
		return nil, err
	}
	h.cache = modelCache(h.book) // of this machine's own kernels, whatever the pin's
	if opts.Pin != nil {
		if err := h.book.Adopt(*opts.Pin); err != nil {
			return nil, err
		}
	}
	h.overhead, h.limits = measureOverhead(), machine.Detect()
	h.overhead.allowForCode(w)
	h.config, err = configure(opts, w.Resources, h.limits)
	return h, err
}

// Lanes returns how many of so many jobs can run side by side.
func (h *Host) Lanes(jobs int) int {
	return max(min(jobs, h.config.Workers, int(h.spare()/leastLane)), 1)
}

// spare returns the bytes that lanes share. The tables of a job that runs beside
// others cannot be measured, so a quarter is left for them.
func (h *Host) spare() int64 { return (h.config.Budget - h.overhead.reserved(h.config.Budget)) * 3 / 4 }

// A Seat is where on a host a job runs.
type Seat struct {
	// Lanes is how many jobs share the host. If it is 0 the job has it all.
	Lanes int
	// Crowded is set if others may be at work meanwhile. There is then no room for a
	// probe, and planning fails with [ErrUnprofiled] where it needs one.
	Crowded bool
	// Presume lets large inputs be opened without a scan. Planning or running may
	// then fail with [volume.ErrPresumed].
	Presume bool
	// Log and Progress replace those of the host's options, if they are set.
	Log      *slog.Logger
	Progress func(task string, done, total int64)
}

// Open opens the inputs of a part of the host's workflow, and lays out its outputs.
// It writes nothing.
func (h *Host) Open(ctx context.Context, part *workflows.Workflow, seat Seat) (*Job, error) {
	j := &Job{Workflow: part, host: h, seat: seat, opts: h.opts, config: h.config, overhead: h.overhead, book: h.book, direct: h.direct}
	if j.opts.Log = cmp.Or(seat.Log, h.opts.Log); seat.Progress != nil {
		j.opts.Progress = seat.Progress
	}
	if c := &j.config; seat.Lanes > 0 {
		c.Budget = h.overhead.reserved(h.config.Budget) + h.spare()/int64(seat.Lanes)
		c.Workers, c.CPUs = max(c.Workers/seat.Lanes, 1), max(c.CPUs/seat.Lanes, 1)
		j.opts.TimeLeft = nil
		j.direct = false // which costs a small file more than it saves
	}
	if err := j.open(ctx); err != nil {
		return nil, err
	}
	return j, nil
}

// Budget returns the memory that all the host's jobs share.
func (h *Host) Budget() int64 { return h.config.Budget }

// refusing is a prober that measures nothing.
type refusing struct{ planner.Prober }

func (refusing) Measure(context.Context, planner.Slice, int64) (planner.Measurement, error) {
	return planner.Measurement{}, ErrUnprofiled
}
