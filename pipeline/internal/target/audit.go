package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/receipt"
)

// A DamageError reports unfinished data that something else has changed.
type DamageError struct {
	Target string
	Err    error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s was damaged during the run, so nothing is published: %v; run or submit again to redo what is damaged", e.Target, e.Err)
}

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Err }

// receipts returns this process's log.
func (s *stored) receipts() *receipt.Log {
	if s.ownLog == nil {
		s.ownLog = s.journalledLog(s.writer)
	}
	return s.ownLog
}

func (s *stored) journalledLog(writer string) *receipt.Log {
	var ref receipt.Ref
	if j := s.journals[writer]; j != nil {
		ref = j.Receipts
	}
	return receipt.Open(s.dir, writer, ref)
}

// book returns the receipts of every writer, with all that this process has added.
func (s *stored) book() receipt.Book {
	b := receipt.Book{Data: s.data(), Logs: []*receipt.Log{s.receipts()}}
	for _, writer := range s.writers() {
		if writer != s.writer {
			b.Logs = append(b.Logs, s.journalledLog(writer))
		}
	}
	return b
}

func (l *ledger) writers() []string { return slices.Sorted(maps.Keys(l.journals)) }

func (s *stored) unsound(ctx context.Context) (writers []string, why string, err error) {
	for _, writer := range s.writers() {
		err := s.journalledLog(writer).Each(ctx, func(receipt.Receipt) error { return nil })
		if errors.Is(err, receipt.ErrDamaged) {
			writers, why = append(writers, writer), err.Error()
		} else if err != nil {
			return nil, "", err
		}
	}
	return writers, why, nil
}

// readBack returns an error unless all that was written is still there.
func (s *stored) readBack(ctx context.Context) error {
	s.log.Info(fmt.Sprintf("reading %v back, since something else may have touched it", s))
	return s.book().Audit(ctx, func(r receipt.Receipt) bool { return r.Call != receipt.Finish }, func(r receipt.Receipt) error {
		return &DamageError{s.name, fmt.Errorf("what was written to %s is no longer there", r.Place())}
	})
}

// audit reads back what some writers have done, and strikes from their journals the
// traces that are damaged. They lose the receipts of all that is to be done again.
func (s *stored) audit(ctx context.Context, writers []string) error {
	var first string
	var lost int64
	for _, writer := range writers {
		j, log := *s.journals[writer], s.journalledLog(writer)
		had, kept := j.Done.Traces(), survivors{done: j.Done, region: s.region}
		err := receipt.Book{Data: s.data(), Logs: []*receipt.Log{log}}.Audit(ctx, kept.has, func(r receipt.Receipt) error {
			if kept.strike(r.Traces); first == "" {
				first = r.Place()
			}
			return nil
		})
		if err == nil {
			err = kept.round(ctx, log)
		}
		if err != nil {
			return err
		}
		j.Done, lost = kept.done, lost+had-kept.done.Traces()
		j.Recipe, j.Mark = s.recipe(), cmp.Or(s.left, j.Mark)
		err = log.Keep(ctx, func(r receipt.Receipt) bool { return r.Call == receipt.Begin || kept.has(r) }, func(ref receipt.Ref) error {
			j.Receipts = ref
			return journal.Write(s.dir, writer, &j, nil)
		})
		if err != nil {
			return err
		}
	}
	if lost > 0 {
		s.log.Warn(fmt.Sprintf("%v was damaged after it was written, first in %s: redoing %d traces", s, first, lost))
	}
	return nil
}

// maxBoxes is the most that survivors are kept in, since each costs time for every
// receipt. Past it, more is redone than was damaged.
const maxBoxes = 256

// survivors are the traces of a journal in which no damage has been found.
type survivors struct {
	done   journal.Region
	region volume.Box
	last   volume.Box // known to be among them: a box has many receipts in a row
}

func (s *survivors) has(r receipt.Receipt) bool {
	if r.Call != receipt.Write || r.Traces != s.last && !s.done.Covers(r.Traces) {
		return false
	}
	s.last = r.Traces
	return true
}

func (s *survivors) strike(box volume.Box) {
	if len(s.done) > maxBoxes/2 { // whole inlines from here on
		box.Min[1], box.Max[1] = s.region.Min[1], s.region.Max[1]
	}
	if len(s.done) > maxBoxes { // and now all that follow
		box.Max[0] = s.region.Max[0]
	}
	s.done, s.last = s.done.Without(box), volume.Box{}
}

// round strikes traces until each write is wholly among the survivors or wholly
// outside them, since a receipt cannot be divided.
func (s *survivors) round(ctx context.Context, log *receipt.Log) error {
	for before := int64(-1); before != s.done.Traces(); {
		before = s.done.Traces()
		err := log.Each(ctx, func(r receipt.Receipt) error {
			if r.Call == receipt.Write && !s.has(r) {
				s.done, s.last = s.done.Without(r.Traces), volume.Box{}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// restore sees that what the sink's Begin wrote is there, and reports whether it is.
func (s *stored) restore(ctx context.Context, open func() error) (whole bool, err error) {
	check := func() error {
		whole = s.journals[s.writer] != nil
		return s.book().Audit(ctx, func(r receipt.Receipt) bool { return r.Call == receipt.Begin }, func(receipt.Receipt) error {
			whole = false
			return nil
		})
	}
	if err := check(); err != nil || whole {
		return whole, err
	}
	if err := open(); err != nil {
		return false, err
	}
	if s.journals[s.writer] == nil { // only tasks' journals are left, and they have no receipts of it
		s.dirty = true
		err = s.sink.Begin(s.recorder(receipt.Begin, volume.Box{}))
	} else {
		s.log.Warn(fmt.Sprintf("the headers of %v were damaged after they were written: redoing them", s))
		if err = s.sink.Begin(s.store); err == nil {
			_, err = s.store.Sync()
		}
	}
	if err := errors.Join(err, s.save(), s.close()); err != nil {
		return false, err
	}
	err = check()
	return whole, err
}
