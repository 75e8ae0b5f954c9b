package target

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// An intermediate is a result that waits in scratch for a later pass.
type intermediate struct {
	stored
	node   *workflows.Node
	volume spill.Intermediate
}

func (s *Set) newIntermediate(n *workflows.Node, pass planner.Pass) *intermediate {
	region, boxes := pass.Region, pass.Needed()
	part := region.String()
	if pass.Boxes != nil {
		part = fmt.Sprintf("%d boxes of %v, with the digest %.8x", len(boxes), region, sha256.Sum256(fmt.Append(nil, boxes)))
	}
	recipe := func() journal.Recipe {
		return journal.Recipe{s.digests[n.Index], {Name: "the part of it that is needed", Value: part}}
	}
	name := fmt.Sprintf("the intermediate of %s (%v)", n.Spec.Operator, n.Position)
	dir := filepath.Join(s.Scratch.Dir(), fmt.Sprintf("%d-%s", n.Index, recipe().ID()))
	v := spill.New(n.Stage.Geometry, region)
	s.intermediates[n.Index] = &intermediate{stored{ledger: s.newLedger(name, dir, region, recipe), sink: v, log: s.Log, links: s.Links}, n, v}
	s.intermediates[n.Index].confine(boxes)
	return s.intermediates[n.Index]
}

// Intake implements [Target].
func (t *intermediate) Intake() Intake {
	return Intake{Nodes: []*workflows.Node{t.node}, Layout: spill.Layout()}
}

// Tasks can divide it only where a block starts. What is not needed stays a hole in its file.
func (t *intermediate) demand() demand {
	share := float64(t.traces()) / float64(t.region.Shape().Traces())
	d := demand{disk: int64(share * float64(t.volume.Taken())), held: allocated(t.data()), temporary: true, files: 1, cuts: [2]cut{free, impossible}}
	if t.volume.Divisible() {
		d.cuts[1] = free
	}
	return d
}

func (t *intermediate) open() error { return t.openFile(true) }

func (t *intermediate) start(pass planner.Pass, queue int64) error {
	t.watch()
	return t.stored.start(pass, queue)
}

func (t *intermediate) stop() error { return t.leave(t.stored.stop) }

// reader opens a complete intermediate for a later pass.
func (t *intermediate) reader(ctx context.Context) (func(dst volume.Block, buf []byte) error, error) {
	file, err := t.rely(ctx, t.open)
	if err != nil {
		return nil, err
	}
	return func(dst volume.Block, buf []byte) error { return t.volume.Read(file, dst, buf) }, nil
}

func (t *intermediate) repair(ctx context.Context) (bool, error) { return t.repairFile(ctx, t.open) }

// checkIntermediates returns an error if one, or a sorted copy, was damaged after a pass began
// to read it. What was made from it since the last checkpoint cannot then be vouched for.
func (s *Set) checkIntermediates() (err error) {
	for _, t := range s.intermediates {
		err = cmp.Or(err, t.stillSound())
	}
	for _, c := range s.copies {
		err = cmp.Or(err, c.stillSound())
	}
	return err
}

// Free deletes the intermediates of some nodes, once what was made from them is safe.
func (s *Set) Free(nodes []int) error {
	if len(nodes) == 0 {
		return nil
	}
	for _, node := range nodes {
		s.intermediates[node].dirty, s.intermediates[node].wanted = false, false
	}
	if err := s.Checkpoint(); err != nil {
		return err
	}
	for _, node := range nodes {
		t := s.intermediates[node]
		if err := errors.Join(t.close(), journal.Remove(t.dir, t.writer), os.RemoveAll(t.dir)); err != nil {
			return err
		}
	}
	return nil
}

// FreeUnwanted deletes the intermediates that no pass has yet to read.
func (s *Set) FreeUnwanted() error {
	for _, t := range s.intermediates {
		if t.wanted {
			continue
		}
		if err := store.Discard(t.dir); err != nil {
			return err
		}
	}
	return nil
}
