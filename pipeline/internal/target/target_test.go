package target

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/stages"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func inlines(from, to int) volume.Box {
	return volume.Box{Min: [3]int{from, 0, 0}, Max: [3]int{to, 1, 1}}
}

func tenTraces(t *testing.T) *ledger {
	l := &ledger{dir: t.TempDir(), region: inlines(0, 10), writer: home.SoleWriter, valid: func() error { return nil }}
	l.recipe = func() journal.Recipe { return nil }
	l.reset()
	return l
}

func TestATallyCountsEachTraceOnce(t *testing.T) {
	alloc, writers := volume.NewAllocator(math.MaxInt64), []string{"a", "b"}
	countedBy := func(bands ...volume.Box) *tally {
		counted := &tally{ledger: tenTraces(t), sweep: stages.Sweep{Sums: 1}, alloc: alloc}
		for n, band := range bands {
			succeed(t, journal.Write(counted.dir, writers[n], &journal.Journal{Done: journal.Region{band}}, []int64{band.Shape().Traces()}))
		}
		_, _, err := load(counted)
		succeed(t, err)
		return counted
	}
	counted := countedBy(inlines(0, 4), inlines(4, 10))
	total, err := counted.merge(writers, counted.done)
	if succeed(t, err); total.Sums[0] != 10 {
		t.Errorf("counted %d", total.Sums[0])
	}
	total.Release()

	succeed(t, journal.Write(counted.dir, "a", &journal.Journal{Done: journal.Region{inlines(1, 5)}}, []int64{4}))
	if _, err := counted.merge(writers, counted.done); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("with a journal replaced since it was loaded: %v", err)
	}

	counted = countedBy(inlines(0, 6), inlines(4, 10))
	if _, err := counted.merge(writers, counted.done); err == nil || !strings.Contains(err.Error(), "counted 12 traces of 10") {
		t.Errorf("with bands that overlap: %v", err)
	}
	if redo, _, err := counted.unsound(t.Context()); !slices.Equal(redo, []string{"b"}) {
		t.Errorf("the writers to redo are %v, %v", redo, err)
	}
	if alloc.Used() != 0 {
		t.Errorf("%d bytes leaked", alloc.Used())
	}
}

// A syncer is a store whose Sync is a test's.
type syncer struct {
	store.Store
	sync func() error
}

func (s syncer) Sync() (store.Edges, error) { return store.Edges{}, s.sync() }

func TestNothingIsVouchedForAfterAFault(t *testing.T) {
	fault := errors.New("input/output error")
	for name, c := range map[string]struct {
		sync  func(s *stored) error
		valid error
		saved bool
	}{
		"no fault":                       {sync: func(*stored) error { return nil }, saved: true},
		"a failed sync":                  {sync: func(*stored) error { return fault }},
		"a failed write during the sync": {sync: func(s *stored) error { _ = s.fail(fault); return nil }},
		"a changed input":                {sync: func(*stored) error { return nil }, valid: fault},
	} {
		s := &stored{ledger: tenTraces(t)}
		s.store, s.valid = syncer{sync: func() error { return c.sync(s) }}, func() error { return c.valid }
		s.Commit([]volume.Box{inlines(0, 1)})
		_ = s.save()

		// The fault passes, but what it lost stays lost.
		s.store, s.valid = syncer{sync: func() error { return nil }}, func() error { return nil }
		s.Commit([]volume.Box{inlines(1, 2)})
		succeed(t, s.save())
		if _, saved := journal.Share(s.dir); saved != c.saved {
			t.Errorf("%s: journalled: %v", name, saved)
		}
	}
}
