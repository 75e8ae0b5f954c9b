// Package sorting serves files whose traces are in no order. On distant storage each of
// their traces would take a request of its own. So an input is read from a copy that is
// sorted by inline, and an output is written sorted and put in its order at the end.
package sorting

import (
	"context"
	"io"
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// A File is a source or a sink that stores each trace in the same number of bytes.
type File interface {
	// Scattered returns where the first trace lies, the size of each, and how many have
	// a cell. That is 0 if sorting them gains nothing, and no other method may then be called.
	// It may add to the memory that the file holds.
	Scattered(ctx context.Context) (start int64, size int, count int64, err error)
	// EachPosition visits the place of each of those traces in the file, inline by inline.
	EachPosition(visit func(position int64)) error
}

// A Source is a file that can be read from a sorted copy.
type Source interface {
	File
	// Bytes returns those of the file.
	Bytes() io.ReaderAt
	// ReadSorted has samples and headers come from a copy that holds only the sorted
	// traces, or from the file again if that is nil. Nothing may be reading meanwhile.
	ReadSorted(sorted io.ReaderAt)
}

// A Sink is a file that can be written sorted.
type Sink interface {
	File
	// Sorted returns a sink of the very same bytes, with the traces in their sorted order.
	// It need not be closed.
	Sorted() volume.Sink
}

// A Sort is how the traces of one file are moved.
type Sort struct {
	File
	Start int64 // of the first trace in the file
	Size  int   // of a trace
	Count int

	request int // the most bytes of one
	window  int // the traces that are in memory at once
}

const (
	// Requests are made so many at once, of up to so many bytes.
	requests, requestBytes = 16, 1 << 20
	// mostSweeps is how often a file may be read through. Past that, it is quicker to
	// write it once more.
	mostSweeps = 3
	// Each trace has a place in up to two lists, and in a third while it is in the window.
	placeBytes = 4
	// MostTraces is the most that a file may hold, with or without a cell.
	MostTraces = math.MaxUint32
)

// New returns the sort of a file, or nil if there is nothing to gain. It has no memory yet.
func New(ctx context.Context, f File) (*Sort, error) {
	start, size, count, err := f.Scattered(ctx)
	if err != nil || count == 0 || count > MostTraces {
		return nil, err
	}
	return &Sort{File: f, Start: start, Size: size, Count: int(count)}, nil
}

// Within returns the sort that takes no more than some memory, and whether there is one.
func (s Sort) Within(memory int64) (*Sort, bool) {
	if memory < s.Least() {
		return nil, false
	}
	s.request, s.window = int(min(memory/(4*requests), max(requestBytes, int64(s.Size)))), 0
	most := int((memory - s.Memory()) / int64(s.Size+placeBytes))
	s.window = divideUp(s.Count, divideUp(s.Count, most)) // so that the last is no sliver
	return &s, true
}

// Least returns the memory below which the pieces would be too small to be worth it.
func (s Sort) Least() int64 { return max(4*placeBytes*int64(s.Count), 4*requests*int64(s.Size)) }

// Memory returns the bytes that the sort takes.
func (s Sort) Memory() int64 {
	return 2*placeBytes*int64(s.Count) + int64(requests*s.request) + int64(s.window)*int64(s.Size+placeBytes)
}

// Bytes returns the size of the traces.
func (s Sort) Bytes() int64 { return int64(s.Count) * int64(s.Size) }

// Traffic returns how often the sort reads the traces, and how often it writes them.
// All but the last of the writes are to a temporary file.
func (s Sort) Traffic() (reads, writes int) {
	if sweeps := divideUp(s.Count, s.window); sweeps <= mostSweeps {
		return sweeps, 1
	}
	return 2, 2
}

func divideUp(a, b int) int { return (a + b - 1) / b }
