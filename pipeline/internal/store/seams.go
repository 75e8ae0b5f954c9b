package store

import (
	"io"
	"sync"
)

// missesPerPage bounds the seams that are remembered without their bytes.
const missesPerPage = 4

// A scrap is the part of a write between one of its ends and the nearest page
// boundary inside it.
type scrap struct {
	data   []byte
	offset int64
}

// seam returns the offset where s meets the scrap of the neighbouring write.
func (s scrap) seam() int64 {
	if s.offset%page == 0 {
		return s.offset + int64(len(s.data))
	}
	return s.offset
}

// seams holds scraps until their neighbours come to make up whole pages. Through
// the page cache, one such page costs more than dozens that are written directly.
type seams struct {
	cache io.WriterAt
	limit int // on len(open)

	mu sync.Mutex
	// A scrap here with no data went through the cache, so its neighbour must too.
	open map[int64]scrap
	free [][]byte
}

func newSeams(cache io.WriterAt, memory []byte) *seams {
	s := &seams{cache: cache, limit: (1 + missesPerPage) * len(memory) / page, open: map[int64]scrap{}}
	for ; len(memory) >= page; memory = memory[page:] {
		s.free = append(s.free, memory[:page:page])
	}
	return s
}

// join returns the whole page that a scrap completes. buf starts with that page, and has the
// scrap in its place. If there is none it returns nil, having kept the scrap or written it
// through the cache.
func (s *seams) join(next scrap, buf []byte) ([]byte, error) {
	if len(next.data) == 0 {
		return nil, nil
	}
	s.mu.Lock()
	earlier, met := s.open[next.seam()]
	kept := !met && s.keep(next)
	if met {
		delete(s.open, next.seam())
	}
	if earlier.data != nil {
		copy(buf[earlier.offset%page:], earlier.data)
		s.free = append(s.free, earlier.data)
	}
	s.mu.Unlock()

	switch {
	case kept:
		return nil, nil
	case earlier.data != nil:
		return buf[:page], nil
	}
	_, err := s.cache.WriteAt(next.data, next.offset)
	return nil, err
}

// keep opens a seam, and reports whether there was room for its scrap.
func (s *seams) keep(next scrap) bool {
	last := len(s.free) - 1
	if last < 0 {
		if len(s.open) < s.limit {
			s.open[next.seam()] = scrap{}
		}
		return false
	}
	s.open[next.seam()] = scrap{append(s.free[last][:0], next.data...), next.offset}
	s.free = s.free[:last]
	return true
}

// flush writes the scraps that are held through the cache. It forgets those that
// were there already, for their neighbours may never come.
func (s *seams) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for seam, held := range s.open {
		if held.data == nil {
			delete(s.open, seam)
			continue
		}
		if _, err := s.cache.WriteAt(held.data, held.offset); err != nil {
			return err
		}
		s.open[seam], s.free = scrap{}, append(s.free, held.data)
	}
	return nil
}
