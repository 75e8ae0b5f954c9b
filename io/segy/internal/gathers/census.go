package gathers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// A tally follows one key through a file.
type tally struct {
	key         index.Key
	name        string
	set, varies bool
	shared      int64 // by a trace and the one before
	last        int64
}

func (t *tally) add(key int64, first bool) {
	switch t.set = t.set || key != 0; {
	case first:
	case key == t.last:
		t.shared++
	default:
		t.varies = true
	}
	t.last = key
}

// A Census is what the entries of some traces show of how they could be grouped.
type Census struct {
	entries index.Entries
	limits  index.Limits
	traces  int64
	lines   [2]index.Range
	offsets bool // some are not zero
	angular bool

	cmp, record, point, source, receiver tally
}

// TakeCensus goes through some entries, which must have their keys.
func TakeCensus(entries index.Entries, limits index.Limits) (*Census, error) {
	c := &Census{
		entries: entries, limits: limits,
		cmp:    tally{key: ByCMP},
		record: tally{key: byRecord, name: "record number (bytes 9-12)"}, point: tally{key: byPoint, name: "source point (bytes 17-20)"},
		source: tally{key: bySource, name: "source position (bytes 73/77)"}, receiver: tally{key: byReceiver, name: "receiver position (bytes 81/85)"},
	}
	return c, entries(func(e *volume.Entry) error {
		first := c.traces == 0
		c.cmp.add(ByCMP(e), first)
		c.record.add(byRecord(e), first)
		c.point.add(byPoint(e), first)
		c.source.add(bySource(e), first)
		c.receiver.add(byReceiver(e), first)
		for axis, number := range CMP(e) {
			if r := &c.lines[axis]; first {
				*r = index.Range{Min: int(number), Max: int(number)}
			} else if r.Step != 1 || int(number) < r.Min || int(number) > r.Max {
				r.Include(int(number), e.ID)
			}
		}
		c.offsets, c.angular = c.offsets || e.Offset != 0, c.angular || Angular(e)
		c.traces++
		return nil
	})
}

// HasCMPs reports whether some trace's CMP is not zero, and whether they differ.
func (c *Census) HasCMPs() (set, vary bool) { return c.cmp.set, c.cmp.varies }

// InRuns reports whether at least half of the neighbouring traces share their CMP.
func (c *Census) InRuns() bool { return c.mostlyShared(c.cmp) }

func (c *Census) mostlyShared(t tally) bool { return t.set && 2*t.shared >= c.traces-1 }

// Grid returns the lines that the CMPs span.
func (c *Census) Grid() index.Grid { return index.Grid{c.lines[0].Lines(), c.lines[1].Lines()} }

// shot returns the key that tells shots apart.
func (c *Census) shot() tally {
	switch {
	case c.record.varies:
		return c.record
	case c.source.varies:
		return c.source
	case !c.record.set && c.point.set:
		return c.point
	case !c.record.set:
		return c.source
	}
	return c.record
}

// Choose returns the grouping that the order of the traces suggests, given whether
// their sources have spreads of receivers.
func (c *Census) Choose(ctx context.Context, spread bool) (volume.Grouping, error) {
	shot := c.shot()
	if spread && !c.source.varies && !shot.varies {
		return volume.ByShot, nil
	}
	hasCMP := c.cmp.set && (c.cmp.varies || !spread)
	by, key := volume.ByCMP, c.cmp
	switch {
	case hasCMP && c.InRuns():
	case c.mostlyShared(shot):
		by, key = volume.ByShot, shot
	case c.mostlyShared(c.receiver):
		by, key = volume.ByReceiver, c.receiver
	case !hasCMP && shot.set:
		by, key = volume.ByShot, shot
	}
	if key.varies || !c.cmp.varies {
		return by, nil
	}
	repeat, err := c.Repeats(ctx)
	if repeat {
		by = volume.ByCMP
	}
	return by, err
}

// Repeats reports whether any two traces share a CMP.
func (c *Census) Repeats(ctx context.Context) (repeats bool, err error) {
	if c.cmp.shared > 0 {
		return true, nil
	}
	last, first := int64(0), true
	err = index.Sort(ctx, c.entries, c.traces, ByCMP, c.limits, func(e *volume.Entry) error {
		repeats, last, first = repeats || !first && ByCMP(e) == last, ByCMP(e), false
		return nil
	})
	return repeats, err
}

// OffsetsByDistance reports whether the offsets are all zero, and the coordinates give them.
func (c *Census) OffsetsByDistance() bool { return !c.offsets && c.receiver.set && !c.angular }

// Key names what the traces of a gather share, unless that is their CMP.
func (c *Census) Key(by volume.Grouping) string {
	return map[volume.Grouping]string{volume.ByShot: c.shot().name, volume.ByReceiver: c.receiver.name}[by]
}

// Group indexes the traces. Gathers by CMP lie on the grid of their numbers, and any
// others along one line in the order of their keys.
func (c *Census) Group(ctx context.Context, by volume.Grouping) (*Index, error) {
	switch shot := c.shot(); {
	case by == volume.ByShot && !shot.set && c.cmp.varies && !c.receiver.set: // with receivers, the source is at the origin
		return nil, errors.New("no record numbers (bytes 9-12), source positions (73/77) or source points (17-20) tell the shots apart; " +
			"set one with `headers`, and then `sort: shot`")
	case by == volume.ByShot:
		return c.rank(ctx, shot.key)
	case by == volume.ByReceiver && !c.receiver.set:
		return nil, errors.New("the receiver positions (bytes 81/85) are all zero; set receiver_x with `headers`, and then `sort: receiver`")
	case by == volume.ByReceiver:
		return c.rank(ctx, byReceiver)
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
	x, err := c.build(ctx, ByCMP, int64(grid[0].Count)*int64(grid[1].Count), cell)
	if err != nil {
		return nil, err
	}
	x.Grid = grid
	return x.seal()
}

// rank puts a gather on one line for each value of a key.
func (c *Census) rank(ctx context.Context, key index.Key) (*Index, error) {
	cell, last := int64(-1), int64(0)
	x, err := c.build(ctx, key, c.traces, func(e *volume.Entry) int64 {
		if cell < 0 || key(e) != last {
			cell, last = cell+1, key(e)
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
func (c *Census) build(ctx context.Context, key index.Key, cells int64, cell index.Key) (*Index, error) {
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
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = index.Sort(ctx, entries, c.traces, key, c.limits, func(e *volume.Entry) error { return x.add(e, cell(e)) })
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}
