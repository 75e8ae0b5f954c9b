package gathers

import (
	"context"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// A tally follows one key through a file.
type tally struct {
	key          index.Key
	name         string
	set, varies  bool
	falls        bool  // from some trace to the next
	shared       int64 // by a trace and the one before
	run, longest int64 // of such traces in a row
	last         int64
}

func (t *tally) add(key int64, first bool) {
	if key == t.last && !first {
		t.shared, t.run, t.longest = t.shared+1, t.run+1, max(t.longest, t.run+1)
		return
	}
	t.set, t.varies, t.falls = t.set || key != 0, !first, !first && (t.falls || key < t.last)
	t.run, t.last = 0, key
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
		for axis := range c.lines {
			if r, number := &c.lines[axis], CMP(e)[axis]; first {
				*r = index.Range{Min: int(number), Max: int(number)}
			} else if int(number) < r.Min || int(number) > r.Max || r.Step > 1 {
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

// Sorted reports whether the traces come in the order of their CMPs.
func (c *Census) Sorted() bool { return !c.cmp.falls }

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
	if c.cmp.shared > 0 || !c.cmp.falls {
		return c.cmp.shared > 0, nil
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
