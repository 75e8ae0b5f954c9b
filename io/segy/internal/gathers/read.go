package gathers

import (
	"slices"
	"sync"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// Batch is about the most traces that are put into the file's order at once. It spans
// enough CMPs for each shot to give a long run.
const Batch = 4096

const bufferBytes = 64 << 10

// buffers and batches hold the working space of each concurrent call.
var (
	buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}
	batches = sync.Pool{New: func() any { return new(batch) }}
	orders  = sync.Pool{New: func() any { return new(Order) }}
)

// Heap returns what a call holds that reads or writes gathers of some fold.
func Heap(fold int) int64 {
	const perTrace = 160 // an entry, its place, its turn and at worst its gather, in slices that have grown
	return int64((Batch+fold)*perTrace + 2*bufferBytes)
}

type batch struct {
	entries []volume.Entry
	places  []place // of each entry
	gathers []cell
}

// A place is a trace of one of a batch's gathers, or -1 for none.
type place struct{ gather, trace int32 }

type cell struct {
	volume.Gather
	i, j int
}

func (b *batch) reset() {
	clear(b.gathers) // they point into the caller's block
	b.entries, b.places, b.gathers = b.entries[:0], b.places[:0], b.gathers[:0]
}

// Read fills a block with the traces that an index lists, as [volume.Source.Read] does.
func (x *Index) Read(g volume.Geometry, from volume.Fetcher, dst volume.Block, buf []byte) (err error) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	defer b.reset()
	into := func(n int) volume.Gather { return b.gathers[b.places[n].gather].From(int(b.places[n].trace)) }
	box := dst.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			had := len(b.entries)
			if b.entries, err = x.List(b.entries, i, j); err != nil {
				return err
			}
			gather := g.Gather(dst.Trace(i, j))
			gather.SetFold(len(b.entries) - had)
			dst.SetLive(i, j, gather.Fold() > 0)
			for n := range gather.Fold() {
				gather.Label(n, b.entries[had+n].ID, b.entries[had+n].Offset)
				b.places = append(b.places, place{int32(len(b.gathers)), int32(n)})
			}
			if gather.Fold() > 0 {
				b.gathers = append(b.gathers, cell{gather, i, j})
			}
			if len(b.entries) < Batch {
				continue
			}
			if err := from.Fetch(b.entries, into, buf); err != nil {
				return err
			}
			b.reset()
		}
	}
	return from.Fetch(b.entries, into, buf)
}

// An Order puts the items of a batch into the order of their positions in a file.
type Order []uint64

const itemBits = 24 // a gather of 2 GiB has fewer traces

// Add appends the next item.
func (o *Order) Add(position int64) { *o = append(*o, uint64(position)<<itemBits|uint64(len(*o))) }

// At returns the position and the number of the item whose turn is the nth.
func (o Order) At(n int) (position int64, item int) {
	return int64(o[n] >> itemBits), int(o[n] & (1<<itemBits - 1))
}

// Runs sorts the items, and visits each run of them that spans fewer than so many
// positions and skips no more than gap at a time.
func (o Order) Runs(span, gap int64, visit func(run Order) error) error {
	slices.Sort(o)
	for len(o) > 0 {
		first, _ := o.At(0)
		count := 1
		for last := first; count < len(o); count++ {
			next, _ := o.At(count)
			if next-first >= span || next-last-1 > gap {
				break
			}
			last = next
		}
		if err := visit(o[:count]); err != nil {
			return err
		}
		o = o[count:]
	}
	return nil
}

// ReadTraces visits the first size bytes of the trace of each entry. It reads them in
// the file's order, neighbours together, through buf, which has room for one.
func ReadTraces(f *tracefile.File, entries []volume.Entry, size int, buf []byte, visit func(n int, raw []byte)) error {
	order := orders.Get().(*Order)
	defer orders.Put(order)
	*order = (*order)[:0]
	for n := range entries {
		order.Add(entries[n].Slot)
	}
	stride, span := f.Stride(), 1
	if stride-size <= flat.MaxGap {
		span += (len(buf) - size) / stride
	}
	return order.Runs(int64(span), int64((flat.MaxGap-stride+size)/stride), func(run Order) error {
		first, _ := run.At(0)
		last, _ := run.At(len(run) - 1)
		if err := f.Fill(buf[:int(last-first)*stride+size], f.Offset(first)); err != nil {
			return err
		}
		for n := range run {
			position, item := run.At(n)
			visit(item, buf[int(position-first)*stride:][:size])
		}
		return nil
	})
}

// ReadHeaders is [volume.Listing.Headers] for the traces of a file.
func ReadHeaders(f *tracefile.File, dst []byte, entries []volume.Entry) error {
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	return ReadTraces(f, entries, f.HeaderBytes, buffer[:], func(n int, raw []byte) { copy(dst[n*len(raw):], raw) })
}
