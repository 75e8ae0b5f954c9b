package store

import (
	"sync"
	"sync/atomic"
)

// A Settler syncs a distant store every few MiB. A server would otherwise keep all the
// writes in its own memory, and the run would end with a wait for its disk.
type Settler struct {
	Sync func() error

	unsynced atomic.Int64 // bytes
	busy     sync.Mutex
}

// Wrote notes a write of so many bytes. It syncs if that is due, and no other caller is at it.
func (s *Settler) Wrote(bytes int) error {
	if s.unsynced.Add(int64(bytes)) < writeBehind || !s.busy.TryLock() {
		return nil
	}
	defer s.busy.Unlock()
	s.unsynced.Store(0)
	return s.Sync()
}
