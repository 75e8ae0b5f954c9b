package gathers

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"sort"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// EachGather visits the entries of each gather in a box, empty or not, in C order.
func EachGather(ctx context.Context, l *volume.Listing, box volume.Box, visit func(i, j int, entries []volume.Entry) error) (err error) {
	var entries []volume.Entry
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if entries, err = l.List(entries[:0], i, j); err != nil {
				return err
			}
			if err := cmp.Or(ctx.Err(), visit(i, j, entries)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Sequence gives each trace of a listing its position in an output.
type Sequence interface {
	// Traces returns how many the output has.
	Traces() int64
	// Add appends to an order the position of each trace of the gather at (i, j).
	Add(o *Order, i, j int, entries []volume.Entry) error
	// Between counts the traces of gathers that lie from one position to another.
	Between(first, last int64) (int64, error)
	Resident() int64
	Close()
}

// byGather puts one gather after another.
type byGather struct {
	*index.Rows[int64] // the start of each
	width              int
	traces             int64
}

// SequenceByGather returns the sequence that goes gather by gather.
func SequenceByGather(ctx context.Context, g volume.Geometry, l *volume.Listing, limits index.Limits) (Sequence, error) {
	starts, err := index.NewRows[int64](g.Shape().Traces(), limits)
	if err != nil {
		return nil, err
	}
	s := &byGather{Rows: starts, width: g.Crossline.Count}
	err = EachGather(ctx, l, g.Shape().Box(), func(_, _ int, entries []volume.Entry) error {
		start := s.traces
		s.traces += int64(len(entries))
		return starts.Append(&start)
	})
	if err = cmp.Or(err, starts.Seal()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *byGather) Traces() int64 { return s.traces }

func (s *byGather) Add(o *Order, i, j int, entries []volume.Entry) error {
	var start [1]int64
	err := s.Get(start[:], int64(i)*int64(s.width)+int64(j))
	for n := range entries {
		o.Add(start[0] + int64(n))
	}
	return err
}

func (*byGather) Between(first, last int64) (int64, error) { return last - first + 1, nil }

// byID keeps the order of the input, with the traces that were set aside.
type byID struct {
	*index.Rows[marks]
	traces int64
}

// marks says which of 64 IDs the output has, and which of those belong to gathers.
type marks struct {
	all, listed             uint64
	allBefore, listedBefore int64
}

// SequenceByID returns the sequence that keeps the order of the input, and a function
// that gives the position of any ID in it.
func SequenceByID(ctx context.Context, g volume.Geometry, l *volume.Listing, limits index.Limits) (Sequence, func(id int64) (int64, error), error) {
	eachID := func(visit func(id int64, listed bool)) error {
		err := EachGather(ctx, l, g.Shape().Box(), func(_, _ int, entries []volume.Entry) error {
			for n := range entries {
				visit(entries[n].ID, true)
			}
			return nil
		})
		if err != nil || l.Aside.Each == nil {
			return err
		}
		return l.Aside.Each(false, func(id int64, _ []byte, _ []float32) error {
			visit(id, false)
			return nil
		})
	}
	var words, listed int64
	if err := eachID(func(id int64, _ bool) { words = max(words, id/64+1) }); err != nil {
		return nil, nil, err
	}
	rows, err := index.NewRows[marks](words, limits)
	if err != nil {
		return nil, nil, err
	}
	// The IDs are marked a window at a time, so that memory does not grow with them.
	const markBytes, fewest = 32, 1024
	s, window := &byID{Rows: rows}, make([]marks, min(words, max(cmp.Or(limits.Memory, math.MaxInt32)/markBytes/2, fewest)))
	for first := int64(0); first < words && err == nil; first += int64(len(window)) {
		window = window[:min(int64(len(window)), words-first)]
		clear(window)
		err = eachID(func(id int64, inGather bool) {
			if at := id/64 - first; at >= 0 && at < int64(len(window)) {
				if window[at].all |= 1 << (id % 64); inGather {
					window[at].listed |= 1 << (id % 64)
				}
			}
		})
		for _, m := range window {
			m.allBefore, m.listedBefore = s.traces, listed
			s.traces, listed = s.traces+int64(bits.OnesCount64(m.all)), listed+int64(bits.OnesCount64(m.listed))
			err = cmp.Or(err, rows.Append(&m))
		}
	}
	if err = cmp.Or(err, rows.Seal()); err != nil {
		s.Close()
		return nil, nil, err
	}
	return s, func(id int64) (int64, error) {
		var m [1]marks
		err := s.Get(m[:], id/64)
		return m[0].position(id), err
	}, nil
}

func (m marks) position(id int64) int64 {
	return m.allBefore + int64(bits.OnesCount64(m.all&(1<<(id%64)-1)))
}

func (s *byID) Traces() int64 { return s.traces }

func (s *byID) Add(o *Order, _, _ int, entries []volume.Entry) error {
	var m [1]marks
	for n := range entries {
		id := entries[n].ID
		if n == 0 || id/64 != entries[n-1].ID/64 {
			if err := s.Get(m[:], id/64); err != nil {
				return err
			}
		}
		o.Add(m[0].position(id))
	}
	return nil
}

func (s *byID) Between(first, last int64) (int64, error) {
	before, err := s.listedBefore(first)
	through, other := s.listedBefore(last + 1)
	return through - before, cmp.Or(err, other)
}

// listedBefore counts the traces of gathers that come before a position.
func (s *byID) listedBefore(position int64) (_ int64, err error) {
	var m [1]marks
	word := sort.Search(int(s.Len()), func(n int) bool {
		err = cmp.Or(err, s.Get(m[:], int64(n)))
		return m[0].allBefore > position
	})
	err = cmp.Or(err, s.Get(m[:], int64(word-1)))
	later := m[0].all
	for range min(position-m[0].allBefore, 64) {
		later &= later - 1
	}
	return m[0].listedBefore + int64(bits.OnesCount64(m[0].listed&^later)), err
}
