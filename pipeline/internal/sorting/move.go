package sorting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/volume"
)

// mostGap is the most unwanted bytes that are cheaper to read than to skip.
const mostGap = 64 << 10

// A Move says where a sort reads and writes. Traces are counted in the order of the result.
type Move struct {
	// From holds the traces, from its first byte on.
	From io.ReaderAt
	// Write stores the traces from one on. Many calls may run at once.
	Write func(first int, traces []byte) error
	// Done is called each time that a window of traces has been written.
	Done func(first int, traces []byte) error
	// Scratch is the folder for a temporary file.
	Scratch string
}

// Gather makes the traces from first up to end of the sorted copy of a file.
func (s Sort) Gather(ctx context.Context, m Move, first, end int) error {
	return s.run(ctx, m, first, end, func(from []uint32, sorted int, position int64) { from[sorted] = uint32(position) })
}

// Scatter makes the traces of a file from its sorted copy.
func (s Sort) Scatter(ctx context.Context, m Move) error {
	return s.run(ctx, m, 0, s.Count, func(from []uint32, sorted int, position int64) { from[position] = uint32(sorted) })
}

// A mover is the memory of a sort.
type mover struct {
	size    int
	window  []byte
	slots   []uint32    // of the window, in the order in which they are read
	buffers chan []byte // the idle ones
	request int
}

func (s Sort) run(ctx context.Context, m Move, first, end int, note func(from []uint32, sorted int, position int64)) error {
	alloc := volume.NewAllocator(math.MaxInt64)
	memory, err := alloc.Bytes(int(s.Memory()))
	if err != nil {
		return err
	}
	defer alloc.Free(memory)
	rest := memory
	take := func(bytes int) (part []byte) {
		part, rest = rest[:bytes:bytes], rest[bytes:]
		return part
	}
	places := func(count int) []uint32 { return arrow.Uint32Traits.CastFromBytes(take(count * placeBytes)) }
	from, spare := places(s.Count), places(s.Count)
	v := &mover{size: s.Size, slots: places(s.window), window: take(s.window * s.Size), buffers: make(chan []byte, requests), request: s.request}
	for range requests {
		v.buffers <- take(s.request)
	}

	sorted := 0
	if err := s.EachPosition(func(position int64) { note(from, sorted, position); sorted++ }); err != nil {
		return err
	}
	if from = from[first:end]; len(from) <= mostSweeps*s.window {
		return v.move(ctx, m, first, from)
	}
	return v.moveTwice(ctx, m, first, from, spare[:len(from)])
}

// moveTwice goes by way of a temporary file. That holds each window of the source in
// the order of the result, so a window of the result takes one piece from each.
func (v *mover) moveTwice(ctx context.Context, m Move, first int, from, between []uint32) error {
	byPlace(between, from)
	for window := range slices.Chunk(between, len(v.slots)) {
		slices.Sort(window)
	}
	for place, trace := range between {
		between[place], from[trace] = from[trace], uint32(place)
	}
	file, err := os.CreateTemp(m.Scratch, "sort-")
	if err != nil {
		return err
	}
	defer file.Close()
	// With no name, no crash leaves it behind.
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	// Writes that lengthen a file may have to take turns.
	if err := file.Truncate(int64(len(from)) * int64(v.size)); err != nil {
		return err
	}
	half := Move{From: m.From, Done: func(int, []byte) error { return nil }, Write: func(first int, traces []byte) error {
		_, err := file.WriteAt(traces, int64(first)*int64(v.size))
		return err
	}}
	if err := v.move(ctx, half, 0, between); err != nil {
		return err
	}
	m.From = file
	return v.move(ctx, m, first, from)
}

// byPlace fills dst with the indices of from, in the order of what is there.
func byPlace(dst, from []uint32) {
	for n := range dst {
		dst[n] = uint32(n)
	}
	slices.SortFunc(dst, func(a, b uint32) int { return cmp.Compare(from[a], from[b]) })
}

// move makes the traces from first on, a window at a time. The nth is at from[n].
func (v *mover) move(ctx context.Context, m Move, first int, from []uint32) error {
	for part := range slices.Chunk(from, len(v.slots)) {
		window := v.window[:len(part)*v.size]
		if err := v.fill(ctx, m.From, part); err != nil {
			return err
		}
		if err := v.drain(ctx, m.Write, first, window); err != nil {
			return err
		}
		if err := m.Done(first, window); err != nil {
			return err
		}
		first += len(part)
	}
	return nil
}

// fill reads traces into the window in the order in which they lie, near ones together.
func (v *mover) fill(ctx context.Context, src io.ReaderAt, from []uint32) error {
	slots, size := v.slots[:len(from)], int64(v.size)
	byPlace(slots, from)
	offset := func(slot uint32) int64 { return int64(from[slot]) * size }
	group, reading := errgroup.WithContext(ctx)
	for len(slots) > 0 && reading.Err() == nil {
		start, count := offset(slots[0]), 1
		end := start + size
		for ; count < len(slots); count++ {
			next := offset(slots[count])
			if next-end > mostGap || next+size-start > int64(v.request) {
				break
			}
			end = next + size
		}
		near, buf := slots[:count], <-v.buffers
		slots = slots[count:]
		group.Go(func() error {
			defer func() { v.buffers <- buf }()
			if n, err := src.ReadAt(buf[:end-start], start); int64(n) < end-start {
				return fmt.Errorf("reading traces to sort them: %w", noEOF(err))
			}
			for _, slot := range near {
				copy(v.window[int64(slot)*size:][:size], buf[offset(slot)-start:])
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("their file has been cut short")
	}
	return err
}

// drain writes a window, many pieces at once.
func (v *mover) drain(ctx context.Context, write func(int, []byte) error, first int, window []byte) error {
	group, writing := errgroup.WithContext(ctx)
	group.SetLimit(requests)
	for piece := range slices.Chunk(window, v.request/v.size*v.size) {
		if writing.Err() != nil {
			break
		}
		at := first
		group.Go(func() error { return write(at, piece) })
		first += len(piece) / v.size
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}
