package gathers

import (
	"cmp"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
)

// A Trace is one of an output. Samples is nil if its gather came without it.
type Trace struct {
	I, J     int
	Position int64
	Header   []byte
	Samples  []float32
}

// Write visits the traces of a block in the order of a sequence, in runs of neighbours
// of at most some length. It calls put with each trace and its place in its run, and
// then flush with the run's start and length.
func Write(s Sequence, g volume.Geometry, l *volume.Listing, src volume.Block, most int, put func(n int, t Trace) error, flush func(first int64, count int) error) (err error) {
	b, order := batches.Get().(*batch), orders.Get().(*Order)
	defer batches.Put(b)
	defer orders.Put(order)
	writeRun := func(run Order) error {
		for n := range run {
			position, item := run.At(n)
			at := b.places[item]
			gather := &b.gathers[at.gather]
			t := Trace{I: gather.i, J: gather.j, Position: position}
			if at.trace >= 0 {
				t.Header, t.Samples = gather.Header(int(at.trace)), gather.Trace(int(at.trace))
			} else {
				t.Header = make([]byte, g.Gathers.Headers.TraceBytes)
				if err := l.Headers(t.Header, b.entries[item:item+1]); err != nil {
					return err
				}
			}
			if err := put(n, t); err != nil {
				return err
			}
		}
		first, _ := run.At(0)
		return flush(first, len(run))
	}
	defer b.reset()
	*order = (*order)[:0]
	box := src.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			had := len(b.entries)
			if b.entries, err = l.List(b.entries, i, j); err != nil {
				return err
			}
			if err := cmp.Or(s.Add(order, i, j, b.entries[had:]), b.match(g, src, i, j, b.entries[had:])); err != nil {
				return err
			}
			if len(b.entries) < Batch {
				continue
			}
			if err := order.Runs(int64(most), 0, writeRun); err != nil {
				return err
			}
			b.reset()
			*order = (*order)[:0]
		}
	}
	return order.Runs(int64(most), 0, writeRun)
}

// match notes which trace of the gather at (i, j) is that of each entry, or -1.
func (b *batch) match(g volume.Geometry, src volume.Block, i, j int, entries []volume.Entry) error {
	gather, fold, next := g.Gather(src.Trace(i, j)), 0, 0
	if src.Live(i, j) {
		fold = gather.Fold()
	}
	for n := range entries {
		at := place{int32(len(b.gathers)), -1}
		if next < fold && gather.ID(next) == entries[n].ID {
			at.trace, next = int32(next), next+1
		}
		b.places = append(b.places, at)
	}
	if len(entries) > 0 {
		b.gathers = append(b.gathers, cell{gather, i, j})
	}
	if next < fold {
		return fmt.Errorf("the gather at inline %d, crossline %d has traces that were not listed; an operator that adds or reorders traces must set Relist",
			g.Inline.At(i), g.Crossline.At(j))
	}
	return nil
}
