// Package tracefile finds where the traces of a SEG-Y or Seismic Unix file lie
// and how they are encoded, testing what its headers claim against its size.
package tracefile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/numbers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// Limits on what a file may claim, besides those of package volume.
const (
	MaxHeadBytes    = 16 << 20 // before the first trace
	MaxExtraHeaders = 255      // on each trace
)

// An Input is the bytes of a file.
type Input struct {
	io.ReaderAt
	Path string
	Size int64
	Unix bool // Seismic Unix, not SEG-Y
	// Distant is set if requests take long, so that they should be large, and many at once.
	Distant bool
}

// Gap returns the most unwanted bytes that are cheaper to read than to skip.
func (in Input) Gap() int {
	if in.Distant {
		return 32 << 10
	}
	return flat.MaxGap
}

// Bad returns an error that blames the file.
func (in Input) Bad(format string, args ...any) error {
	return volume.BadData(in.Path, format, args...)
}

// Fill reads len(dst) bytes that the file is known to hold.
func (in Input) Fill(dst []byte, at int64) error {
	n, err := in.ReadAt(dst, at)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return in.Bad("the file ends before byte %d, but held %d bytes when it was opened; "+
			"run again once nothing is changing it", at+int64(len(dst)), in.Size)
	}
	return fmt.Errorf("reading %d bytes at byte %d: %w", len(dst), at+1, err)
}

// A Frame places traces of one length in a file.
type Frame struct {
	Start       int64 // of the first trace
	HeaderBytes int   // of each trace
	Samples     int
	Type        numbers.Type
}

// Stride returns the bytes of a trace with its header.
func (f Frame) Stride() int { return f.HeaderBytes + f.Samples*f.Type.Size }

// Offset returns where the trace at a position starts.
func (f Frame) Offset(position int64) int64 { return f.Start + position*int64(f.Stride()) }

// Header gives raw bytes the order of the file.
func (f Frame) Header(b []byte) header.Header {
	return header.Header{Bytes: b, Little: !f.Type.BigEndian}
}

// Notes are what the user is told about how a file was read.
type Notes struct {
	Inferences []string `json:"inferences"`
	Warnings   []string `json:"warnings"`
}

// Infer records something that was worked out rather than read.
func (n *Notes) Infer(format string, args ...any) {
	n.Inferences = append(n.Inferences, fmt.Sprintf(format, args...))
}

// Warn records something that the user should see on every run.
func (n *Notes) Warn(format string, args ...any) {
	n.Warnings = append(n.Warnings, fmt.Sprintf(format, args...))
}

// A File is an input whose traces have been found.
type File struct {
	Input
	Frame
	Notes
	Head   []byte // everything before the first trace
	Code   int    // of the sample format
	Traces int64
	// Stored is the type of the samples: Type, unless their byte order is not
	// that of the headers.
	Stored numbers.Type

	examined map[int64]header.Header
}

// ReadHeaders reads the headers of so many traces from a position on, and
// copies the nth to place(n). Short traces are read several at a time, through
// scratch, which has room for at least a header.
func (f *File) ReadHeaders(position int64, count int, scratch []byte, place func(n int) []byte) error {
	size, stride, limit := f.HeaderBytes, f.Stride(), 1
	if stride-size <= f.Gap() {
		limit += (len(scratch) - size) / stride
	}
	for first := 0; first < count; first += limit {
		together := min(limit, count-first)
		if err := f.Fill(scratch[:(together-1)*stride+size], f.Offset(position+int64(first))); err != nil {
			return err
		}
		for n := range together {
			copy(place(first+n), scratch[n*stride:][:size])
		}
	}
	return nil
}

// TraceHeader returns the header of the trace at a position.
func (f *File) TraceHeader(position int64) (header.Header, error) {
	h := f.Header(make([]byte, f.HeaderBytes))
	return h, f.Fill(h.Bytes, f.Offset(position))
}

// Examine returns the headers at a few positions, and keeps them for the next to
// ask. It is not safe for concurrent use.
func (f *File) Examine(positions []int64) (headers []header.Header, err error) {
	if f.examined == nil {
		f.examined = map[int64]header.Header{}
	}
	unread := slices.DeleteFunc(slices.Clone(positions), func(position int64) bool { return f.examined[position].Bytes != nil })
	raw, err := f.readEach(unread, 0, f.HeaderBytes)
	if err != nil {
		return nil, err
	}
	for n, position := range unread {
		f.examined[position] = f.Header(raw[n*f.HeaderBytes:][:f.HeaderBytes:f.HeaderBytes])
	}
	for _, position := range positions {
		headers = append(headers, f.examined[position])
	}
	return headers, nil
}

// EachHeader visits the headers at any number of positions, in turn, and keeps none.
func (f *File) EachHeader(positions []int64, visit func(position int64, h header.Header)) error {
	for some := range slices.Chunk(positions, max(scanBytes/f.HeaderBytes, 1)) {
		raw, err := f.readEach(some, 0, f.HeaderBytes)
		if err != nil {
			return err
		}
		for n, position := range some {
			visit(position, f.Header(raw[n*f.HeaderBytes:][:f.HeaderBytes]))
		}
	}
	return nil
}

// Forget frees what [File.Examine] has kept.
func (f *File) Forget() { f.examined = nil }

// readEach returns so many bytes of the trace at each position, after some are skipped.
func (f *File) readEach(positions []int64, skip, size int) ([]byte, error) {
	raw := make([]byte, len(positions)*size)
	var group errgroup.Group
	const together = 32
	group.SetLimit(together)
	for n, position := range positions {
		read := func() error { return f.Fill(raw[n*size:][:size], f.Offset(position)+int64(skip)) }
		if f.Distant {
			group.Go(read)
		} else if err := read(); err != nil {
			return nil, err
		}
	}
	return raw, group.Wait()
}
