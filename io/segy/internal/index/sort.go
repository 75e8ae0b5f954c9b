package index

import (
	"cmp"
	"context"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// Entries visits the entries of some traces. The visitor may change what it is given.
type Entries func(visit func(*volume.Entry) error) error

// A Key says which gather a trace belongs to.
type Key func(*volume.Entry) int64

// ways is the most runs that are merged at once.
const ways = 64

// A tag stands for the nth entry of a run while that is sorted or merged.
type tag struct {
	key, id int64
	offset  float32
	n       int32
}

func tagOf(e *volume.Entry, key Key, n int) tag { return tag{key(e), e.ID, e.Offset, int32(n)} }

func compareTags(a, b tag) int {
	switch {
	case a.key != b.key:
		return cmp.Compare(a.key, b.key)
	case a.offset < b.offset:
		return -1
	case a.offset > b.offset:
		return 1
	}
	return cmp.Compare(a.id, b.id)
}

// Sort visits so many entries by key, then offset, then ID. What does not fit in memory
// goes to scratch in sorted runs, which are merged.
func Sort(ctx context.Context, entries Entries, count int64, key Key, limits Limits, visit func(*volume.Entry) error) (err error) {
	const longest = 1 << 20 // more gains nothing, and misses the caches
	length := min(max(limits.bytes()/int64(sizeOf[volume.Entry]()+sizeOf[tag]()), 4*ways), longest, max(count, 1))
	alloc := volume.NewAllocator(1 << 40)
	s := sorter{key: key, buffer: vector[volume.Entry]{alloc: alloc}, tags: vector[tag]{alloc: alloc}}
	defer s.buffer.free()
	defer s.tags.free()
	if !s.buffer.reserve(int(length)) || !s.tags.reserve(int(length)) {
		return volume.ErrOverBudget
	}
	var runs *Rows[volume.Entry]
	defer func() { runs.Close() }()
	for pass := func(emit emitter) error { return s.makeRuns(entries, emit) }; ; length *= ways {
		if length >= count {
			return pass(visit)
		}
		next, err := NewRows[volume.Entry](count, Limits{Memory: 1, Scratch: limits.Scratch})
		if err != nil {
			return err
		}
		if err = pass(next.Append); err == nil {
			err = next.Seal()
		}
		runs.Close()
		if runs = next; err != nil {
			return err
		}
		made := length
		pass = func(emit emitter) error { return s.mergeAll(ctx, runs, made, emit) }
	}
}

type emitter = func(*volume.Entry) error

type sorter struct {
	key    Key
	buffer vector[volume.Entry]
	tags   vector[tag]
}

// makeRuns sorts the entries a buffer at a time.
func (s *sorter) makeRuns(entries Entries, emit emitter) error {
	held, tags := s.buffer.items[:0], s.tags.items[:0]
	flush := func() error {
		slices.SortFunc(tags, compareTags)
		for _, t := range tags {
			if err := emit(&held[t.n]); err != nil {
				return err
			}
		}
		held, tags = held[:0], tags[:0]
		return nil
	}
	err := entries(func(e *volume.Entry) error {
		if held, tags = append(held, *e), append(tags, tagOf(e, s.key, len(held))); len(held) < cap(held) {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// A cursor reads one run.
type cursor struct {
	buffer, unread []volume.Entry
	next, end      int64
}

// mergeAll merges runs of some length into runs that are [ways] times as long.
func (s *sorter) mergeAll(ctx context.Context, runs *Rows[volume.Entry], length int64, emit emitter) error {
	buffer := s.buffer.items[:cap(s.buffer.items)]
	for first := int64(0); first < runs.Len(); first += ways * length {
		cursors := make([]cursor, min(ways, (runs.Len()-first+length-1)/length))
		for n, share := 0, len(buffer)/len(cursors); n < len(cursors); n++ {
			start := first + int64(n)*length
			cursors[n] = cursor{buffer: buffer[n*share:][:share], next: start, end: min(start+length, runs.Len())}
		}
		if err := s.merge(ctx, runs, cursors, emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) merge(ctx context.Context, runs *Rows[volume.Entry], cursors []cursor, emit emitter) error {
	var heads []tag // the next entry of each run, with the least last
	advance := func(n int) error {
		c := &cursors[n]
		if len(c.unread) == 0 {
			if c.unread = c.buffer[:min(int64(len(c.buffer)), c.end-c.next)]; len(c.unread) == 0 {
				return nil
			}
			if err := cmp.Or(ctx.Err(), runs.Get(c.unread, c.next)); err != nil {
				return err
			}
			c.next += int64(len(c.unread))
		}
		// Neighbours in a file are near on the ground, so one run mostly stays ahead.
		head, at := tagOf(&c.unread[0], s.key, n), len(heads)
		for heads = append(heads, head); at > 0 && compareTags(heads[at-1], head) < 0; at-- {
			heads[at] = heads[at-1]
		}
		heads[at] = head
		return nil
	}
	for n := range cursors {
		if err := advance(n); err != nil {
			return err
		}
	}
	for len(heads) > 0 {
		n := int(heads[len(heads)-1].n)
		if err := emit(&cursors[n].unread[0]); err != nil {
			return err
		}
		heads, cursors[n].unread = heads[:len(heads)-1], cursors[n].unread[1:]
		if err := advance(n); err != nil {
			return err
		}
	}
	return nil
}
