package store

import (
	"os"
	"sync"
)

// writeBehind is the bytes after which a writer sends what is dirty to the
// disk, having waited for the batch before. Dirty pages are outside the
// resident size but inside a job's cgroup, where they can get it killed.
const writeBehind = 8 << 20

// A cacheWriter writes through the page cache, and keeps its dirty pages few.
type cacheWriter struct {
	file *os.File
	// keep leaves written pages in the cache, for a file that is about to be read.
	// Otherwise they are dropped once they are on disk, so that a run reuses the
	// same few and pushes out nobody's input.
	keep bool

	mu      sync.Mutex
	dirtied int
	// The whole pages of this batch of writes, and of the one on its way to disk.
	dirty, sent []span
}

type span struct{ start, end int64 }

// WriteAt implements [io.WriterAt].
func (w *cacheWriter) WriteAt(p []byte, offset int64) (int, error) {
	n, err := w.file.WriteAt(p, offset)
	if err != nil {
		return n, err
	}
	clean, due := w.note(offset, n)
	if !due {
		return n, nil
	}
	if err := flush(w.file); err != nil {
		return n, err
	}
	for _, s := range clean {
		drop(w.file, s.start, s.end)
	}
	return n, nil
}

// note records a write, and reports whether it ends a batch. If so, it returns
// the spans of the batch before, which a flush leaves clean.
func (w *cacheWriter) note(offset int64, size int) (clean []span, due bool) {
	page := int64(os.Getpagesize())
	// A page that is shared with a neighbour would have to be read back for it.
	s := span{(offset + page - 1) / page * page, (offset + int64(size)) / page * page}
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.start < s.end && !w.keep {
		w.dirty = append(w.dirty, s)
	}
	// However short a write is, it dirties a whole page.
	if w.dirtied += max(size, int(page)); w.dirtied < writeBehind {
		return nil, false
	}
	clean, w.sent, w.dirty, w.dirtied = w.sent, w.dirty, make([]span, 0, len(w.dirty)), 0
	return clean, true
}
