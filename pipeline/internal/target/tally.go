package target

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A tally is the state of one sweep. It has no data but its journals, each of
// which holds the numbers of exactly the traces that it lists.
type tally struct {
	*ledger
	node     *workflows.Node
	sweep    stages.Sweep
	swept    []*workflows.Node
	previous *tally // the stage's sweep before this one, if any
	alloc    *volume.Allocator

	// While its pass runs, facts holds what the earlier sweeps found, and counted
	// the numbers of this process. They and its traces change together, under counting.
	facts    []float64
	counting sync.Mutex
	counted  *engine.Tally
}

func (s *Set) newTally(n *workflows.Node, sweep int, region volume.Box) *tally {
	recipe := func() journal.Recipe { return journal.Recipe{s.digests[n.Index]} }
	name := fmt.Sprintf("the statistics of %s (%v)", n.Spec.Operator, n.Position)
	dir := filepath.Join(s.Scratch.Tallies(), fmt.Sprintf("%d-%d-%s", n.Index, sweep, recipe().ID()))
	// A stage's sweeps come in order, each in a later pass.
	s.lastTallies[n] = &tally{
		ledger: s.newLedger(name, dir, region, recipe), node: n, sweep: n.Stage.Sweeps[sweep], swept: n.Swept(sweep),
		previous: s.lastTallies[n], alloc: s.alloc,
	}
	return s.lastTallies[n]
}

// Intake implements [Target].
func (t *tally) Intake() Intake {
	return Intake{Nodes: t.swept, Final: true, NonFinite: t.node.Stage.NonFinite}
}

func (*tally) demand() demand { return demand{} }
func (*tally) hasData() bool  { return true }
func (t *tally) open() error  { return t.begin() }
func (*tally) close() error   { return nil }

// Its journals have checksums of their own.
func (*tally) repair(context.Context) (bool, error)  { return true, nil }
func (*tally) audit(context.Context, []string) error { return nil }

func (t *tally) after() []Target {
	if t.previous == nil {
		return nil
	}
	return []Target{t.previous}
}

func (t *tally) unsound(context.Context) (writers []string, why string, err error) {
	var counted journal.Region
	for _, writer := range t.writers() {
		done := t.journals[writer].Done
		if both := counted.With(done...); both.Traces() == counted.Traces()+done.Traces() {
			counted = both
		} else {
			writers, why = append(writers, writer), "two tasks counted the same traces"
		}
	}
	return writers, why, nil
}

func (t *tally) start(planner.Pass, int64) (err error) {
	if t.facts, err = t.previous.conclude(nil); err == nil {
		t.counted, err = t.merge([]string{t.writer}, t.own)
	}
	return err
}

// stop moves the numbers from memory to the journal.
func (t *tally) stop() error {
	if t.counted == nil {
		return nil
	}
	err := t.save()
	t.counted.Release()
	t.counted = nil
	return err
}

func (t *tally) save() error {
	t.counting.Lock()
	defer t.counting.Unlock()
	switch j := t.unsaved(); {
	case j == nil:
		return nil
	case t.counted == nil:
		return t.vouch(j, nil)
	default:
		return t.vouch(j, t.counted.Numbers)
	}
}

// conclude returns the facts that a complete tally and those before it find. There
// are none if t is nil. If visit is given, it sees them with this tally's numbers.
func (t *tally) conclude(visit func(stages.Tally, []float64) error) ([]float64, error) {
	if t == nil {
		return nil, nil
	}
	facts, err := t.previous.conclude(nil)
	if err = cmp.Or(err, t.incomplete()); err != nil {
		return nil, err
	}
	total, err := t.merge(slices.Collect(maps.Keys(t.journals)), t.done)
	if err != nil {
		return nil, err
	}
	defer total.Release()
	if t.sweep.Conclude != nil {
		facts = append(facts, t.sweep.Conclude(total.Tally, facts)...)
	}
	if visit != nil {
		err = visit(total.Tally, facts)
	}
	return facts, err
}

// merge adds up the numbers of some writers, which between them must have counted
// each trace of a region once.
func (t *tally) merge(writers []string, region journal.Region) (_ *engine.Tally, err error) {
	one, err := engine.NewTally(t.alloc, t.sweep)
	if err != nil {
		return nil, err
	}
	defer one.Release()
	total, err := engine.NewTally(t.alloc, t.sweep)
	if err != nil {
		return nil, err
	}
	var counted int64
	for _, writer := range writers {
		loaded := t.journals[writer]
		if loaded == nil || len(loaded.Done) == 0 {
			continue
		}
		j, err := journal.Read(t.dir, writer, one.Numbers)
		if err == nil && !slices.Equal(j.Done, loaded.Done) {
			err = fmt.Errorf("another process is also working as %s", writer)
		}
		if err != nil {
			total.Release()
			return nil, fmt.Errorf("reading %v: %w", t, err)
		}
		total.Absorb(one)
		counted += j.Done.Traces()
	}
	if counted != region.Traces() {
		total.Release()
		return nil, fmt.Errorf("%v counted %d traces of %d; run or submit again to redo them", t, counted, region.Traces())
	}
	return total, nil
}

// NewFeed implements [Target].
func (t *tally) NewFeed(alloc *volume.Allocator) (Feed, error) {
	c, err := engine.NewCounter(alloc, t.sweep, len(t.swept))
	if err != nil {
		return nil, err
	}
	return &counter{Counter: c, of: t}, nil
}

// A counter is one worker's numbers, of the traces that it has yet to commit.
type counter struct {
	*engine.Counter
	of     *tally
	blocks []volume.Block // that wait for those of the other results
}

func (c *counter) Put(block volume.Block, _ []byte) error {
	if c.blocks = append(c.blocks, block); len(c.blocks) == len(c.Traces) {
		c.Count(c.blocks, c.of.facts)
		c.blocks = c.blocks[:0]
	}
	return nil
}

func (c *counter) Commit(boxes []volume.Box) {
	c.of.counting.Lock()
	defer c.of.counting.Unlock()
	c.of.commit(boxes)
	c.of.counted.Absorb(c.Tally)
}
