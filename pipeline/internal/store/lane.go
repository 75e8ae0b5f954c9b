package store

import (
	"io"
	"slices"

	"github.com/seispipe/pipe/pipeline/internal/store/internal/uring"
)

// A ring runs writes in the background, as a [uring.Ring] does.
type ring interface {
	Queue(fd int, p []byte, offset int64, tag uint64)
	Start() error
	Wait() (uring.Result, error)
	Close() error
}

// A lane is a circular buffer of direct writes that are on their way to the
// disk. One goroutine uses it at a time.
type lane struct {
	ring ring
	fd   int
	// cache takes any write that fails. It has fewer reasons to, and gives them.
	cache   io.WriterAt
	buf     []byte
	next    int // where in buf the next write goes
	pending []pendingWrite
	queued  int // bytes since the last batch
}

// A pendingWrite takes buf[start:end] to an offset. Its tag is start.
type pendingWrite struct {
	start, end int
	offset     int64
}

// reserve returns the memory for the next write, of whole pages, once the disk is done with it.
func (l *lane) reserve(size int) ([]byte, error) {
	if l.next+size > len(l.buf) {
		l.next = 0
	}
	for slices.ContainsFunc(l.pending, func(w pendingWrite) bool { return w.start < l.next+size && l.next < w.end }) {
		if err := l.finishOne(); err != nil {
			return nil, err
		}
	}
	return l.buf[l.next:][:size], nil
}

// write starts to take a range of what was reserved to an offset.
func (l *lane) write(from, to int, offset int64) error {
	w := pendingWrite{l.next + from, l.next + to, offset}
	l.next = w.end
	l.ring.Queue(l.fd, l.buf[w.start:w.end], offset, uint64(w.start))
	l.pending = append(l.pending, w)
	// Rousing the disk costs as much as the rest of a write, so they go in batches.
	if l.queued += to - from; l.queued < batchBytes {
		return nil
	}
	l.queued = 0
	return l.ring.Start()
}

// drain waits for every write, even after one has failed.
func (l *lane) drain() (err error) {
	for range len(l.pending) {
		if failed := l.finishOne(); err == nil {
			err = failed
		}
	}
	return err
}

func (l *lane) finishOne() error {
	result, err := l.ring.Wait()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(l.pending, func(w pendingWrite) bool { return uint64(w.start) == result.Tag })
	w := l.pending[at]
	l.pending = slices.Delete(l.pending, at, at+1)
	if int(result.Written) != w.end-w.start {
		_, err = l.cache.WriteAt(l.buf[w.start:w.end], w.offset)
	}
	return err
}
