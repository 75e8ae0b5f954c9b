package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/store"
)

// renewal is how often a holder shows other hosts that it is alive.
const renewal = 10 * time.Second

// SoleWriter names a process that has the outputs to itself. Any other writer is
// one of a cluster's tasks.
const SoleWriter = "local"

// Running reports whether any of a scheduler's jobs is alive. If it is nil, they all are.
type Running func(jobs []string) bool

func (r Running) any(jobs []string) bool { return r == nil || r(jobs) }

// A Hold is a run's locks on its outputs. It has none if Slurm's jobs hold them.
type Hold struct {
	locks []*store.Lock

	stop     context.CancelCauseFunc
	renewing sync.WaitGroup

	mu   sync.Mutex
	loss error
}

// Take locks the homes of some outputs for a writer. Tasks may share them with each
// other, but not with a [SoleWriter]. The context ends if another run takes one over.
func (l Layout) Take(ctx context.Context, outputs []string, writer string, running Running) (context.Context, *Hold, error) {
	h := &Hold{}
	ctx, h.stop = context.WithCancelCause(ctx)
	for _, output := range outputs {
		err := h.lock(l.Of(output), writer, running)
		if held := (*store.HeldError)(nil); errors.As(err, &held) {
			err = fmt.Errorf("%s is %w; %s", output, err, remedy(held.Holder, l.Of(output)))
		} else if err != nil {
			err = fmt.Errorf("cannot write %s: %w", output, err)
		}
		if err != nil {
			return ctx, nil, errors.Join(err, h.Release())
		}
	}
	h.renewing.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(renewal):
				_ = h.Renew() // a loss ends the context
			}
		}
	})
	return ctx, h, nil
}

// Seize is [Layout.Take] for a [SoleWriter] that is about to discard all earlier work. If
// the disk has no room for a lock, it first discards the work that nobody holds.
func (l Layout) Seize(ctx context.Context, outputs []string, running Running) (context.Context, *Hold, error) {
	held, h, err := l.Take(ctx, outputs, SoleWriter, running)
	if !store.Full(err) {
		return held, h, err
	}
	for _, output := range outputs {
		if home := l.Of(output); heldAmong(append(home.taskLocks(), home.Dir), running) != nil {
			return ctx, nil, err
		}
	}
	for _, output := range outputs {
		if err := l.Of(output).discard(); err != nil {
			return ctx, nil, err
		}
	}
	return l.Take(ctx, outputs, SoleWriter, running)
}

// lock takes a writer's own lock before it looks at those of its rivals, so of two
// that start together at least one sees the other.
func (h *Hold) lock(home Home, writer string, running Running) error {
	own, rivals := filepath.Join(home.Dir, tasksName, writer), []string{home.Dir}
	if writer == SoleWriter {
		own = home.Dir
	}
	lock, err := store.Acquire(own, running.any)
	if err != nil {
		return err
	}
	if h.locks = append(h.locks, lock); writer == SoleWriter {
		rivals = home.taskLocks()
	}
	return heldAmong(rivals, running)
}

func (h Home) taskLocks() (dirs []string) {
	entries, _ := os.ReadDir(h.path(tasksName)) // most homes have none
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(h.Dir, tasksName, entry.Name()))
	}
	return dirs
}

// heldAmong returns a [*store.HeldError] if anyone holds one of the folders.
func heldAmong(dirs []string, running Running) error {
	for _, dir := range dirs {
		if holder, held := store.HolderOf(dir, running.any); held {
			return &store.HeldError{Holder: holder}
		}
	}
	return nil
}

// remedy says what to do about an output that is held.
func remedy(holder store.Holder, home Home) string {
	const wait = "wait for that run or stop it, or write elsewhere"
	switch host, _ := os.Hostname(); {
	case len(holder.Jobs) > 0:
		return wait + "; if the jobs are gone and squeue cannot say so, remove " + home.path(store.LockName)
	case holder.Host != "" && holder.Host != host:
		return wait + "; if it is dead, its hold lapses within a minute"
	}
	return wait
}

// Renew shows other hosts that the run is alive, and returns [Hold.Lost].
func (h *Hold) Renew() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, lock := range h.locks {
		// Any other fault will show in the run's own writes.
		if err := lock.Renew(); errors.As(err, new(*store.HeldError)) {
			h.loss = fmt.Errorf("this run was silent for too long, and its output is now %w", err)
		} else if errors.Is(err, fs.ErrNotExist) {
			h.loss = fmt.Errorf("this run's unfinished work was removed, or taken over by another: %w", err)
		}
	}
	if h.loss != nil {
		h.stop(h.loss)
	}
	return h.loss
}

// Lost returns an error if another run has taken an output, which this one must
// then leave alone.
func (h *Hold) Lost() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.loss
}

// Hand passes the locks on to a scheduler's jobs.
func (h *Hold) Hand(jobs []string) error {
	h.quiet()
	var errs []error
	for _, lock := range h.locks {
		errs = append(errs, lock.Hand(jobs))
	}
	return errors.Join(errs...)
}

func (h *Hold) quiet() {
	h.stop(nil)
	h.renewing.Wait()
}

// Release lets go of the locks that were not handed on.
func (h *Hold) Release() error {
	h.quiet()
	var errs []error
	for _, lock := range h.locks {
		errs = append(errs, lock.Release())
	}
	return errors.Join(errs...)
}
