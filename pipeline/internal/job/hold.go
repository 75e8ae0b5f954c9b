package job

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

// A hold is a run's locks on its outputs. It has none if Slurm's jobs hold them.
type hold struct {
	locks []*store.Lock
	// prepared is set once the homes have been looked through.
	prepared bool

	stop     context.CancelCauseFunc
	renewing sync.WaitGroup

	mu   sync.Mutex
	loss error
}

// claim locks the homes of some outputs, for one part or, if that is localPart,
// against all parts. The context that it returns ends if another run takes one.
func claim(ctx context.Context, outputs []string, part string, running func([]string) bool) (context.Context, *hold, error) {
	if running == nil {
		running = func([]string) bool { return true }
	}
	h := &hold{}
	ctx, h.stop = context.WithCancelCause(ctx)
	for _, output := range outputs {
		err := h.lock(Home(output), part, running)
		if held := (*store.HeldError)(nil); errors.As(err, &held) {
			err = fmt.Errorf("%s is %w; %s", output, err, remedy(held.Holder, Home(output)))
		} else if err != nil {
			err = fmt.Errorf("cannot write %s: %w", output, err)
		}
		if err != nil {
			return ctx, nil, errors.Join(err, h.release())
		}
	}
	h.renewing.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(renewal):
				_ = h.renew() // a loss ends the context
			}
		}
	})
	return ctx, h, nil
}

// lock takes a part's own lock before it looks at those of its rivals, so of two
// that start together at least one sees the other.
func (h *hold) lock(home, part string, running func([]string) bool) error {
	own, rivals := filepath.Join(home, tasksName, part), []string{home}
	if part == localPart {
		own = home
	}
	lock, err := store.Acquire(own, running)
	if err != nil {
		return err
	}
	if h.locks = append(h.locks, lock); part == localPart {
		rivals = taskLocks(home)
	}
	return heldAmong(rivals, running)
}

func taskLocks(home string) (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(home, tasksName)) // most homes have none
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(home, tasksName, entry.Name()))
	}
	return dirs
}

// heldAmong returns a [*store.HeldError] if anyone holds one of the folders.
func heldAmong(dirs []string, running func([]string) bool) error {
	for _, dir := range dirs {
		if holder, held := store.HolderOf(dir, running); held {
			return &store.HeldError{Holder: holder}
		}
	}
	return nil
}

// remedy says what to do about an output that is held.
func remedy(holder store.Holder, home string) string {
	const wait = "wait for that run or stop it, or write elsewhere"
	switch host, _ := os.Hostname(); {
	case len(holder.Jobs) > 0:
		return wait + "; if the jobs are gone and squeue cannot say so, remove " + filepath.Join(home, store.LockName)
	case holder.Host != "" && holder.Host != host:
		return wait + "; if it is dead, its hold lapses within a minute"
	}
	return wait
}

// renew shows other hosts that the run is alive, and returns [hold.lost].
func (h *hold) renew() error {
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

// lost returns an error if another run has taken an output, which this one must
// then leave alone.
func (h *hold) lost() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.loss
}

// hand passes the locks on to a scheduler's jobs.
func (h *hold) hand(jobs []string) error {
	h.quiet()
	var errs []error
	for _, lock := range h.locks {
		errs = append(errs, lock.Hand(jobs))
	}
	return errors.Join(errs...)
}

func (h *hold) quiet() {
	h.stop(nil)
	h.renewing.Wait()
}

func (h *hold) release() error {
	h.quiet()
	var errs []error
	for _, lock := range h.locks {
		errs = append(errs, lock.Release())
	}
	return errors.Join(errs...)
}
