package target

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// stored is the common ground of the targets that a sink encodes into a store.
type stored struct {
	*ledger
	sink    volume.Sink
	store   store.Store // while it is open
	log     *slog.Logger
	clipped atomic.Int64
}

func (*stored) after() []Target { return nil }

// NewFeed implements [Target]. Workers write straight to the store, so they share one.
func (s *stored) NewFeed(*volume.Allocator) (Feed, error) { return s, nil }

// Put implements [Feed].
func (s *stored) Put(block volume.Block, buf []byte) error {
	clipped, err := s.sink.Write(s.store, block, buf)
	if clipped > 0 {
		s.clipped.Add(clipped)
	}
	return s.fail(err)
}

// Commit implements [Feed].
func (s *stored) Commit(boxes []volume.Box) { s.commit(boxes) }

// Release implements [Feed].
func (*stored) Release() {}

func (s *stored) hasData() bool {
	info, err := os.Stat(s.data())
	return err == nil && (info.IsDir() || info.Size() == s.sink.Info().Bytes)
}

func (*stored) unsound(context.Context) ([]string, string, error) { return nil, "", nil }

// openWith opens the store with reopen if it has been begun, and else with create.
func (s *stored) openWith(create, reopen func() (store.Store, error)) error {
	if s.store != nil {
		return nil
	}
	if err := s.begin(); err != nil {
		return err
	}
	open := create
	if s.begun() {
		open = reopen
	}
	opened, err := open()
	if err != nil {
		return s.fail(err)
	}
	if s.store = opened; s.begun() {
		return nil
	}
	return s.fail(s.sink.Begin(s.store))
}

// openFile opens a store that is a single file.
func (s *stored) openFile(temporary bool) error {
	size := s.sink.Info().Bytes
	return s.openWith(
		func() (store.Store, error) { return store.CreateFile(s.data(), size, temporary) },
		func() (store.Store, error) { return store.OpenFile(s.data(), size) })
}

func (*stored) start(planner.Pass, int64) error { return nil }

func (s *stored) stop() error {
	if clipped := s.clipped.Load(); clipped > 0 {
		s.log.Warn(fmt.Sprintf("%v: %d samples were clipped to the range of the sample format", s, clipped))
	}
	return nil
}

func (s *stored) save() (err error) {
	j := s.unsaved()
	if j == nil {
		return nil
	}
	if s.store != nil {
		if j.Edges, err = s.store.Sync(); err != nil {
			return s.fail(err)
		}
	}
	return s.vouch(j, nil)
}

// finishStore writes the format's last words.
func (s *stored) finishStore() error {
	err := s.sink.Finish(s.store)
	if err == nil {
		_, err = s.store.Sync()
	}
	return s.fail(err)
}

func (s *stored) close() error {
	opened := s.store
	if s.store = nil; opened == nil {
		return nil
	}
	return opened.Close()
}

// written is the common ground of the outputs of write stages.
type written struct {
	stored
	at place
}

func (s *Set) newWritten(n *workflows.Node, region volume.Box) *written {
	h := home.Of(n.Stage.Write.Path)
	recipe := func() journal.Recipe { return s.Book.Recipe(n) }
	return &written{stored{ledger: s.newLedger(h.Output, h.Dir, region, recipe), sink: s.Sinks[n], log: s.Log}, place{h, n}}
}

func (w *written) place() place { return w.at }

// Intake implements [Target].
func (w *written) Intake() Intake {
	return Intake{Nodes: w.at.node.Inputs[:1], Layout: w.sink.Info().Layout, Final: true, NonFinite: w.at.node.Stage.NonFinite}
}
