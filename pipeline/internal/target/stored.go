package target

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/pipeline/internal/receipt"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// stored is the common ground of the targets that a sink encodes into a store.
type stored struct {
	*ledger
	sink  volume.Sink
	store store.Store // while it is open
	bytes int64       // as its sink gave them, once it has been open
	log   *slog.Logger
	links *link.Links
	// temporary is set if the store is only read by this run, and then deleted.
	temporary bool
	// behind holds the writes of a pass to distant storage, in memory that free gives back.
	behind *store.Behind
	free   func()
	// syncing keeps a checkpoint from vouching for what another sync is still at work on.
	syncing sync.Mutex
	clipped atomic.Int64
	// left is the mark of a single file when this process last finished with it.
	left store.Mark
	// endWatch is set while a single file is watched, and reports any other's write.
	endWatch func() bool
	// recheck is set once a single file is relied on.
	recheck func() error
}

func (*stored) after() []Target { return nil }

// NewFeed implements [Target]. Workers write straight to the store, so they share one.
func (s *stored) NewFeed(*volume.Allocator) (Feed, error) { return s, nil }

// Put implements [Feed].
func (s *stored) Put(block volume.Block, buf []byte) error {
	clipped, err := s.sink.Write(s.behind.Over(s.recorder(receipt.Write, block.Box())), block, buf)
	if clipped > 0 {
		s.clipped.Add(clipped)
	}
	return s.fail(err)
}

// recorder returns the open store, for one call of the sink.
func (s *stored) recorder(call receipt.Call, traces volume.Box) volume.Store {
	return &receipt.Recorder{Store: s.store, Bytes: s.bytes, Log: s.receipts(), Call: call, Traces: traces}
}

// Commit implements [Feed].
func (s *stored) Commit(boxes []volume.Box) { s.commit(boxes) }

// Release implements [Feed].
func (*stored) Release() {}

func (s *stored) hasData() bool {
	info, err := os.Stat(s.data())
	return err == nil && info.Mode().IsRegular()
}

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
	s.store, s.bytes = opened, s.sink.Info().Bytes
	if s.receipts(); s.begun() { // before workers ask for them at once
		return nil
	}
	return s.fail(s.writeBeginning())
}

// writeBeginning calls the sink's Begin. A distant folder's many small files go side by side.
func (s *stored) writeBeginning() error {
	var behind *store.Behind
	if _, ok := s.store.(*store.Folder); ok && s.links.Into(s.dir).Distant() {
		const files, fileBytes = 16, 16 << 10
		behind = store.NewBehind(make([]byte, files*fileBytes), fileBytes, s.settle)
	}
	err := s.sink.Begin(behind.Over(s.recorder(receipt.Begin, volume.Box{})))
	return cmp.Or(err, behind.Drain())
}

// start has a pass's writes made behind the workers, if the store is distant.
func (s *stored) start(_ planner.Pass, queue int64) error {
	s.notice() // what is left is of the writes by which the format was timed
	if queue == 0 || !s.links.Into(s.dir).Distant() {
		return nil
	}
	alloc := volume.NewAllocator(math.MaxInt64)
	memory, err := alloc.Bytes(int(queue))
	if err == nil {
		s.behind, s.free = store.NewBehind(memory, store.SlotBytes(s.sink.Info().Layout), s.settle), func() { alloc.Free(memory) }
	}
	return err
}

// settle syncs an output early. An intermediate may be gone before any checkpoint.
func (s *stored) settle() (err error) {
	if !s.temporary {
		_, err = s.sync()
	}
	return err
}

// sync spoils the target if it fails, since the next might succeed without the lost pages.
func (s *stored) sync() (store.Edges, error) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	edges, err := s.store.Sync()
	if err != nil {
		s.spoilt.Store(true)
	}
	return edges, err
}

func (s *stored) notice() string {
	if n, ok := s.sink.(volume.Noticer); ok {
		return n.Notice()
	}
	return ""
}

// catchUp ends the writing behind. What was lost stays a fault of every later save.
func (s *stored) catchUp() error {
	err := s.behind.Drain()
	if s.free != nil {
		s.free()
	}
	if s.free = nil; err == nil {
		s.behind = nil
	}
	return s.fail(err)
}

func (s *stored) stop() (err error) {
	if err := s.catchUp(); err != nil {
		return err
	}
	if notice := s.notice(); notice != "" {
		s.log.Info(fmt.Sprintf("%v: %s", s, notice))
	}
	if clipped := s.clipped.Load(); clipped > 0 {
		s.log.Warn(fmt.Sprintf("%v: %d samples were clipped to the range of the sample format", s, clipped))
	}
	_, err = s.receipts().Flush()
	return s.fail(err)
}

func (s *stored) save() (err error) {
	j := s.unsaved()
	if j == nil {
		return nil
	}
	if err = s.behind.Drain(); err == nil && s.store != nil {
		j.Edges, err = s.sync()
	}
	if err == nil {
		j.Receipts, err = s.receipts().Sync()
	}
	if err == nil {
		j.Mark, err = s.mark()
	}
	if err != nil {
		return s.fail(err)
	}
	j.Mark = cmp.Or(s.left, j.Mark) // any later change was not this process's
	return s.vouch(j, nil)
}

// finishStore writes the format's last words.
func (s *stored) finishStore() error {
	err := s.sink.Finish(s.recorder(receipt.Finish, volume.Box{}))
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
	h := s.Homes.Of(n.Stage.Write.Path)
	recipe := func() journal.Recipe { return s.Book.Recipe(n) }
	return &written{stored{ledger: s.newLedger(h.Output, h.Dir, region, recipe), sink: s.Sinks[n], log: s.Log, links: s.Links}, place{h, n}}
}

func (w *written) place() place { return w.at }

// Intake implements [Target].
func (w *written) Intake() Intake {
	return Intake{Nodes: w.at.node.Inputs[:1], Layout: w.sink.Info().Layout, Final: true, NonFinite: w.at.node.Stage.NonFinite}
}
