package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// Ranks sets dst[n] to a number that orders cell (i, j+n) among the others, or
// to a negative one if the cell is to have no trace.
type Ranks func(i, j int, dst []int64) error

// Follow returns the index of a file that holds the ranked cells of a grid of
// some shape, in the order of their ranks.
func Follow(ctx context.Context, shape Cell, ranks Ranks, limits Limits) (*Index, error) {
	f := follower{shape: shape, ranks: ranks, limits: limits, log: NewLog(limits)}
	defer f.log.Discard()
	err := f.logLines(ctx, 1)
	if errors.Is(err, errNeedsTable) {
		err = f.logLines(ctx, 0)
	}
	if errors.Is(err, errNeedsTable) {
		err = f.logUnsorted(ctx)
	}
	if err := cmp.Or(err, f.log.End()); err != nil {
		return nil, err
	}
	grid := Grid{{Step: 1, Count: shape[0]}, {Step: 1, Count: shape[1]}}
	return Build(ctx, f.log.Record(), grid, limits, nil) // each cell is logged once
}

type follower struct {
	shape  Cell
	ranks  Ranks
	limits Limits
	log    *Log
}

// each calls visit with every ranked cell, inline by inline.
func (f follower) each(ctx context.Context, visit func(cell Cell, rank int64) error) error {
	buffer := make([]int64, min(f.shape[1], 8*piece))
	for i := range f.shape[0] {
		for j := 0; j < f.shape[1]; j += len(buffer) {
			ranks := buffer[:min(len(buffer), f.shape[1]-j)]
			if err := cmp.Or(ctx.Err(), f.ranks(i, j, ranks)); err != nil {
				return err
			}
			for n, rank := range ranks {
				if rank < 0 {
					continue
				}
				if err := visit(Cell{i, j + n}, rank); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// A segment is adjacent cells of a line whose ranks only rise or only fall.
type segment struct {
	first, last       int64 // ranks
	line, from, count int32
}

func (s *segment) extend(line, cell int, rank int64) bool {
	if s.count == 0 || int(s.line) != line || int(s.from+s.count) != cell || rank == s.last ||
		s.count > 1 && (rank > s.last) != (s.last > s.first) {
		return false
	}
	s.last = rank
	s.count++
	return true
}

// segments collects the segments that lie along an axis.
func (f follower) segments(ctx context.Context, along int, all *vector[segment]) error {
	open := vector[segment]{alloc: all.alloc}
	width := 1
	if along == 0 { // a segment is open on every crossline at once
		width = f.shape[1]
	}
	if !open.reserve(width) {
		return errNeedsTable
	}
	defer open.free()
	open.items = open.items[:width]
	most := max(f.shape[0]*f.shape[1]/4, 128)
	keep := func(s segment) error {
		if s.count > 0 && (len(all.items) == most || !all.push(s)) {
			return errNeedsTable
		}
		return nil
	}
	err := f.each(ctx, func(cell Cell, rank int64) error {
		s := &open.items[cell[1]*(1-along)]
		if s.extend(cell[1-along], cell[along], rank) {
			return nil
		}
		done := *s
		*s = segment{rank, rank, int32(cell[1-along]), int32(cell[along]), 1}
		return keep(done)
	})
	for _, s := range open.items {
		err = cmp.Or(err, keep(s))
	}
	return err
}

// logLines logs the cells if the file is made of segments along an axis, one
// after another, and otherwise logs nothing and returns errNeedsTable.
func (f follower) logLines(ctx context.Context, along int) error {
	all := vector[segment]{alloc: volume.NewAllocator(f.limits.bytes())}
	defer all.free()
	if err := f.segments(ctx, along, &all); err != nil {
		return err
	}
	slices.SortFunc(all.items, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	for n := 1; n < len(all.items); n++ {
		if a, b := all.items[n-1], all.items[n]; max(a.first, a.last) >= min(b.first, b.last) {
			return errNeedsTable
		}
	}
	for _, s := range all.items {
		var cell Cell
		cell[1-along] = int(s.line)
		for n := range s.count {
			if s.last < s.first {
				n = s.count - 1 - n
			}
			cell[along] = int(s.from + n)
			if err := f.log.Add(cell[0], cell[1], false); err != nil {
				return err
			}
		}
	}
	return nil
}

// logUnsorted sorts the cells by way of a table that has an entry for each rank.
func (f follower) logUnsorted(ctx context.Context) error {
	var highest int64
	if err := f.each(ctx, func(_ Cell, rank int64) error { highest = max(highest, rank); return nil }); err != nil {
		return err
	}
	if highest >= volume.MaxTraces {
		return fmt.Errorf("a trace's position of %d is past the limit of %d", highest, int64(volume.MaxTraces))
	}
	cells, err := newTable(highest+1, volume.NewAllocator(f.limits.bytes()), f.limits)
	if err != nil {
		return err
	}
	defer cells.close()
	buffer, missing := make([]int64, 8*piece), 0
	err = f.each(ctx, func(cell Cell, rank int64) error {
		buffer[0] = int64(cell[0]*f.shape[1] + cell[1] + 1)
		missing++
		return cells.put(rank, buffer[:1])
	})
	for rank := int64(0); rank <= highest && err == nil; rank += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), highest+1-rank)]
		err = cmp.Or(ctx.Err(), cells.get(rank, buffer))
		for _, slot := range buffer {
			if slot != 0 && err == nil {
				err = f.log.Add(int(slot-1)/f.shape[1], int(slot-1)%f.shape[1], false)
				missing--
			}
		}
	}
	if err == nil && missing > 0 {
		return fmt.Errorf("%d traces have the same position as another", missing)
	}
	return err
}
