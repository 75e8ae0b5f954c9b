package target

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/receipt"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// A ledger follows which traces of a target are done, and keeps their journals.
type ledger struct {
	name   string // for messages
	dir    string
	raw    bool // its data is not yet what will be published
	region volume.Box
	// skipped is the part of the region that nothing needs. It counts as done from the start.
	skipped journal.Region
	recipe  func() journal.Recipe // made afresh, since an output's is as long as its workflow
	writer  string                // this process
	// valid returns an error if this process may no longer vouch for its work.
	valid   func() error
	watcher *store.Watcher

	// wanted is set if an output that is not up to date depends on the target.
	wanted bool
	// journals holds the sound ones that were found, by writer.
	journals map[string]*journal.Journal
	// ownLog holds the receipts of this process, once it has been asked for.
	ownLog *receipt.Log
	// spoilt is set once a write has failed. A later sync might succeed without
	// the lost pages, so nothing more is vouched for.
	spoilt atomic.Bool

	mu    sync.Mutex
	done  journal.Region // by any writer
	own   journal.Region // by this one
	dirty bool           // its journal is behind
}

func (l *ledger) String() string    { return l.name }
func (l *ledger) progress() *ledger { return l }
func (l *ledger) begun() bool       { return len(l.journals) > 0 }
func (l *ledger) complete() bool    { return l.done.Covers(l.region) }

// data returns the file or folder that the journals vouch for.
func (l *ledger) data() string {
	if l.raw {
		return home.Raw(l.dir)
	}
	return home.Data(l.dir)
}

// share returns how much of the target is done, from 0 to 1.
func (l *ledger) share() float64 {
	return float64(l.done.Traces()-l.skipped.Traces()) / float64(l.traces())
}

// traces returns the number that are needed.
func (l *ledger) traces() int64 { return l.region.Shape().Traces() - l.skipped.Traces() }

// confine skips all of the region but some disjoint boxes.
func (l *ledger) confine(boxes journal.Region) {
	l.skipped = journal.Region{}.With(boxes.Missing(l.region)...)
	l.reset()
}

// journalled reports whether any work is safely on disk.
func (l *ledger) journalled() bool {
	for _, j := range l.journals {
		if len(j.Done) > 0 {
			return true
		}
	}
	return false
}

// incomplete returns an error unless every trace has been done. A scheduler can
// start a job whose dependencies never ran.
func (l *ledger) incomplete() error {
	if missing := l.done.Missing(l.region); len(missing) > 0 {
		return fmt.Errorf("%v is not complete: no task has done %v; submit again to do what is missing", l, missing[0])
	}
	return nil
}

// load reads a target's journals. It returns the writers whose work cannot be
// used, and why.
func load(t Target) (unusable []string, why string, err error) {
	l := t.progress()
	writers, err := journal.Writers(l.dir)
	if err != nil {
		return nil, "", err
	}
	l.reset()
	for _, writer := range writers {
		j, err := journal.Read(l.dir, writer, nil)
		if errors.Is(err, journal.ErrDamaged) {
			unusable, why = append(unusable, writer), err.Error()
			continue
		} else if err != nil {
			return nil, "", err
		}
		if change := l.recipe().Change(j.Recipe); change != "" {
			l.reset()
			return writers, change, nil
		}
		j.Recipe = nil
		l.journals[writer], l.done = j, l.done.With(j.Done...)
	}
	if l.begun() && !t.hasData() {
		l.reset()
		return writers, "its unfinished data is gone", nil
	}
	if j := l.journals[l.writer]; j != nil {
		l.own = j.Done
	}
	return unusable, why, nil
}

func (l *ledger) reset() {
	l.journals, l.done, l.own, l.ownLog = map[string]*journal.Journal{}, l.skipped, nil, nil
}

// begin gives a target that has no journal an empty folder, and has the next save
// write one.
func (l *ledger) begin() error {
	if l.begun() {
		return nil
	}
	if err := errors.Join(os.MkdirAll(l.dir, 0o777), os.RemoveAll(home.Data(l.dir)), os.RemoveAll(home.Raw(l.dir))); err != nil {
		return err
	}
	l.dirty = true
	return nil
}

// Missing implements [Target].
func (l *ledger) Missing(column volume.Box) []volume.Box {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.done.Missing(column)
}

func (l *ledger) commit(boxes []volume.Box) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done, l.own, l.dirty = l.done.With(boxes...), l.own.With(boxes...), true
}

// unsaved returns a journal of what this process has done, or nil if the one on
// disk says as much already.
func (l *ledger) unsaved() *journal.Journal {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.dirty {
		return nil
	}
	l.dirty = false
	return &journal.Journal{Recipe: l.recipe(), Traces: l.traces(), Done: l.own}
}

// vouch writes this process's journal, whose traces must be durable by now.
func (l *ledger) vouch(j *journal.Journal, tally []int64) error {
	// A write that failed during the sync may have been the one that was told of lost pages.
	if l.spoilt.Load() {
		return nil
	}
	if err := l.valid(); err != nil {
		l.spoilt.Store(true)
		return err
	}
	err := journal.Write(l.dir, l.writer, j, tally)
	if err == nil {
		j.Recipe, l.journals[l.writer] = nil, j
	}
	return l.fail(err)
}

// fail marks the target as spoilt if err is not nil, and names it in the error.
func (l *ledger) fail(err error) error {
	if err == nil {
		return nil
	}
	l.spoilt.Store(true)
	if errors.Is(err, store.ErrDisturbed) || errors.Is(err, receipt.ErrDamaged) {
		return &DamageError{l.name, err}
	}
	return fmt.Errorf("writing %v: %w", l, err)
}
