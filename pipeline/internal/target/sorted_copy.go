package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/receipt"
	"github.com/seispipe/pipe/pipeline/internal/sorting"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// A sortedCopy keeps the traces of an unsorted input in scratch, inline by inline. It
// is made before any pass. To its journal, the traces are one line.
type sortedCopy struct {
	stored
	node   *workflows.Node
	source sorting.Source
	sort   *sorting.Sort
}

func (s *Set) newSortedCopy(n *workflows.Node, sort *sorting.Sort) *sortedCopy {
	recipe := func() journal.Recipe { return journal.Recipe{s.digests[n.Index]} }
	dir := filepath.Join(s.Scratch.Dir(), fmt.Sprintf("%d-sorted-%s", n.Index, recipe().ID()))
	l := s.newLedger("the sorted copy of "+n.Label(), dir, traceRange(0, sort.Count), recipe)
	return &sortedCopy{stored{ledger: l, sink: plainFile(sort.Bytes()), log: s.Log, links: s.Links}, n, n.Source.(sorting.Source), sort}
}

func traceRange(first, end int) volume.Box {
	return volume.Box{Min: [3]int{0, first, 0}, Max: [3]int{1, end, 1}}
}

// Intake implements [Target]. No pass feeds it.
func (*sortedCopy) Intake() Intake { return Intake{} }

func (c *sortedCopy) demand() demand {
	_, writes := c.sort.Traffic()
	return demand{disk: int64(writes) * c.sort.Bytes(), held: allocated(c.data()), temporary: true, files: writes}
}

func (c *sortedCopy) open() error { return c.openFile(true) }

func (c *sortedCopy) start(planner.Pass, int64) error {
	c.watch()
	return nil
}

func (c *sortedCopy) stop() error { return c.leave(c.stored.stop) }

func (c *sortedCopy) repair(ctx context.Context) (bool, error) { return c.repairFile(ctx, c.open) }

func (c *sortedCopy) close() error {
	c.source.ReadSorted(nil)
	return c.stored.close()
}

// serves reports whether a target takes samples or headers from the input.
func (c *sortedCopy) serves(t Target) bool {
	return slices.ContainsFunc(t.Intake().Nodes, func(n *workflows.Node) bool { return slices.Contains(lineage.Of(n), c.node) })
}

// fill writes what the copy lacks. It calls advanced whenever more is done.
func (c *sortedCopy) fill(ctx context.Context, advanced func(done, total int64) error) error {
	if err := cmp.Or(c.open(), c.start(planner.Pass{}, 0)); err != nil {
		return err
	}
	size := c.sort.Size
	move := sorting.Move{
		From: io.NewSectionReader(c.source.Bytes(), c.sort.Start, math.MaxInt64), Scratch: c.dir,
		Write: func(first int, traces []byte) error {
			_, err := c.recorder(receipt.Write, traceRange(first, first+len(traces)/size)).WriteAt(traces, int64(first)*int64(size))
			return c.fail(err)
		},
		Done: func(first int, traces []byte) error {
			c.commit([]volume.Box{traceRange(first, first+len(traces)/size)})
			return advanced(c.done.Traces(), c.traces())
		},
	}
	for _, missing := range c.Missing(c.region) {
		if err := c.sort.Gather(ctx, move, missing.Min[1], missing.Max[1]); err != nil {
			return cmp.Or(fmt.Errorf("sorting %s: %w", c.node.Label(), err), c.stop())
		}
	}
	return c.stop()
}

// SortInputs completes the sorted copies that are wanted, and has their inputs read
// from them. It calls advanced whenever more is done, which may make a checkpoint.
func (s *Set) SortInputs(ctx context.Context, advanced func(done, total int64) error) error {
	for _, c := range s.copies {
		if isPending(c) {
			if err := c.fill(ctx, advanced); err != nil {
				return cmp.Or(context.Cause(ctx), s.Book.CheckFiles(), err)
			}
		}
		if c.wanted {
			file, err := c.rely(ctx, c.open)
			if err != nil {
				return err
			}
			c.source.ReadSorted(file)
		}
	}
	return nil
}

// A plainFile is the sink of so many bytes, which its target writes for itself.
type plainFile int64

func (f plainFile) Info() volume.SinkInfo              { return volume.SinkInfo{Bytes: int64(f)} }
func (plainFile) Begin(volume.Store) error             { return nil }
func (plainFile) Finish(volume.Store) error            { return nil }
func (plainFile) Extent(volume.Box) (start, end int64) { return 0, 0 }
func (plainFile) Close() error                         { return nil }

func (plainFile) Write(volume.Store, volume.Block, []byte) (int64, error) {
	return 0, errors.ErrUnsupported
}
