package gathers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// Group indexes the traces. Gathers by CMP lie on the grid of their numbers, and any
// others along one line in the order of their keys.
func (c *Census) Group(ctx context.Context, by volume.Grouping) (*Index, error) {
	switch shot := c.shot(); {
	case by == volume.ByShot && !shot.set && c.cmp.varies && !c.receiver.set: // with receivers, the source is at the origin
		return nil, errors.New("no record numbers (bytes 9-12), source positions (73/77) or source points (17-20) tell the shots apart; " +
			"set one with `headers`, and then `sort: shot`")
	case by == volume.ByShot:
		return c.rank(ctx, shot)
	case by == volume.ByReceiver && !c.receiver.set:
		return nil, errors.New("the receiver positions (bytes 81/85) are all zero; set receiver_x with `headers`, and then `sort: receiver`")
	case by == volume.ByReceiver:
		return c.rank(ctx, c.receiver)
	case !c.cmp.set && shot.varies:
		return nil, errors.New("the shots have no CDP numbers (bytes 21-24 are zero), so they cannot be grouped by CMP; read them as shots, " +
			"and then use `bin`, or set cdp with `headers` and `sort: cmp`")
	}
	return c.OnGrid(ctx, c.Grid())
}

// OnGrid indexes the traces by CMP, on lines that hold them all.
func (c *Census) OnGrid(ctx context.Context, grid index.Grid) (*Index, error) {
	const fewCells, cellsATrace = 1 << 20, 20
	if cells := float64(grid[0].Count) * float64(grid[1].Count); cells > float64(max(fewCells, cellsATrace*c.traces)) {
		return nil, fmt.Errorf("the CMPs are too sparse: %d traces span inlines %d to %d and crosslines or CDPs %d to %d; "+
			"read them as shots, and `select` those whose headers are sound, or `bin` them more coarsely", c.traces, grid[0].First, grid[0].Last(), grid[1].First, grid[1].Last())
	}
	cell := func(e *volume.Entry) int64 {
		at := CMP(e)
		return int64((int(at[0])-grid[0].First)/grid[0].Step)*int64(grid[1].Count) + int64((int(at[1])-grid[1].First)/grid[1].Step)
	}
	x, err := c.build(ctx, c.cmp, int64(grid[0].Count)*int64(grid[1].Count), cell)
	if err != nil {
		return nil, err
	}
	x.Grid = grid
	return x.seal()
}

// rank puts a gather on one line for each value of a key.
func (c *Census) rank(ctx context.Context, by tally) (*Index, error) {
	cell, last := int64(-1), int64(0)
	x, err := c.build(ctx, by, c.traces, func(e *volume.Entry) int64 {
		if key := by.key(e); cell < 0 || key != last {
			cell, last = cell+1, key
		}
		return cell
	})
	if err != nil {
		return nil, err
	}
	x.Grid = index.Grid{{First: 1, Step: 1, Count: 1}, {First: 1, Step: 1, Count: int(cell + 1)}}
	return x.seal()
}

// build sorts the traces by a key, and asks for the cell of each in that order.
func (c *Census) build(ctx context.Context, by tally, cells int64, cell index.Key) (*Index, error) {
	entries := c.entries
	if c.OffsetsByDistance() {
		entries = func(visit func(*volume.Entry) error) error {
			return c.entries(func(e *volume.Entry) error {
				e.Offset = float32(Distance(e))
				return visit(e)
			})
		}
	}
	x, err := newIndex(c.traces, cells, c.limits)
	switch add := func(e *volume.Entry) error { return x.add(e, cell(e)) }; {
	case err != nil:
	case !by.falls && by.longest < Batch:
		err = sortEach(entries, by.key, add)
	default:
		err = index.Sort(ctx, entries, c.traces, by.key, c.limits, add)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

// sortEach is [index.Sort] for entries whose key never falls. It holds a gather at a time.
func sortEach(entries index.Entries, key index.Key, visit func(*volume.Entry) error) error {
	var gather []volume.Entry
	var last int64
	flush := func() (err error) {
		sortGather(gather)
		for n := 0; n < len(gather) && err == nil; n++ {
			err = visit(&gather[n])
		}
		gather = gather[:0]
		return err
	}
	err := entries(func(e *volume.Entry) (err error) {
		if next := key(e); next != last {
			last, err = next, flush()
		}
		gather = append(gather, *e)
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

// sortGather puts entries in the order of their offsets, and then of their IDs.
func sortGather(entries []volume.Entry) {
	for n := 1; n < len(entries); n++ {
		if entries[n].Offset <= entries[n-1].Offset {
			slices.SortFunc(entries, func(a, b volume.Entry) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.ID, b.ID)) })
			return
		}
	}
}
