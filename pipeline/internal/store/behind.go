package store

import (
	"sync"
	"sync/atomic"

	"github.com/seispipe/pipe/io/volume"
)

// A Behind makes writes after their callers have moved on, many at once, so that on
// distant storage their waits overlap each other and the work. They may be made in
// any order, so no two may be of the same bytes.
type Behind struct {
	slots chan []byte // the idle ones
	size  int
	// busy is held for reading by each write that is on its way.
	busy sync.RWMutex
	// failure is the first write that was lost. Its caller may have returned long before.
	failure atomic.Pointer[error]
	settler Settler
}

// SlotBytes returns the buffer that a format is lent for distant storage, which is
// about the most that it writes in one request.
func SlotBytes(l volume.Layout) int { return max(l.Buffer, 1<<20) }

// NewBehind returns a Behind that cuts its memory into slots of some size, and syncs
// its stores early with settle.
func NewBehind(memory []byte, size int, settle func() error) *Behind {
	b := &Behind{slots: make(chan []byte, len(memory)/size), size: size, settler: Settler{Sync: settle}}
	for n := range cap(b.slots) {
		b.slots <- memory[n*size:][:size]
	}
	return b
}

// Over returns a store whose writes reach another later. A nil Behind returns that one.
func (b *Behind) Over(s volume.Store) volume.Store {
	if b == nil || cap(b.slots) == 0 {
		return s
	}
	return delayed{b, s}
}

// Drain waits for every earlier write, and returns the first that ever failed.
func (b *Behind) Drain() error {
	if b == nil {
		return nil
	}
	b.busy.Lock()
	defer b.busy.Unlock()
	return b.failed()
}

func (b *Behind) failed() error {
	if first := b.failure.Load(); first != nil {
		return *first
	}
	return nil
}

// start has write called with a copy of data, which fits in a slot.
func (b *Behind) start(data []byte, write func([]byte) error) {
	slot := <-b.slots
	size := copy(slot, data)
	b.busy.RLock()
	go func() {
		defer b.busy.RUnlock()
		b.note(write(slot[:size]))
		b.slots <- slot
		b.note(b.settler.Wrote(size))
	}()
}

func (b *Behind) note(err error) {
	if err != nil {
		b.failure.CompareAndSwap(nil, &err)
	}
}

type delayed struct {
	*Behind
	store volume.Store
}

func (d delayed) WriteAt(p []byte, offset int64) (int, error) {
	for done := 0; done < len(p); done += d.size {
		d.start(p[done:min(done+d.size, len(p))], func(piece []byte) error {
			_, err := d.store.WriteAt(piece, offset+int64(done))
			return err
		})
	}
	return len(p), d.failed()
}

func (d delayed) Put(name string, data []byte) error {
	if len(data) > d.size {
		return d.store.Put(name, data)
	}
	d.start(data, func(copied []byte) error { return d.store.Put(name, copied) })
	return d.failed()
}
