package segy

import (
	"context"
	"io"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// A run finds the exported methods of this file by their names, and with them sorts
// a distant file whose traces are in no order.

// longEnough is the bytes of neighbours that are worth a request of their own.
const longEnough = 32 << 10

// A sorter relates the traces of a file to those of a copy that is sorted by inline.
type sorter struct {
	frame  tracefile.Frame
	limits index.Limits
	inFile *index.Index
	inCopy *index.Index // once the file is known to be scattered
}

// Scattered returns where the traces start, the size of each, and their number, which
// is 0 unless the copy would take far fewer requests than the file.
func (s *sorter) Scattered(ctx context.Context) (start int64, size int, count int64, err error) {
	x, size := s.inFile, s.frame.Stride()
	spans, err := x.Spans()
	// A file that is sorted by crossline is read many inlines at a time.
	if err != nil || x.Along == 0 || x.Traces*int64(size) >= spans*longEnough {
		return 0, 0, 0, err
	}
	sorted, err := x.ByInline(ctx, s.limits)
	if err != nil {
		return 0, 0, 0, err
	}
	const gain = 4
	if fewer, err := sorted.Spans(); err != nil || gain*fewer > spans {
		sorted.Close()
		return 0, 0, 0, err
	}
	s.inCopy = sorted
	return s.frame.Start, size, x.Traces, nil
}

// EachPosition visits the place in the file of each trace of the copy.
func (s *sorter) EachPosition(visit func(position int64)) error {
	return s.inFile.EachTrace(func(span index.Span) error {
		visit(span.Position)
		return nil
	})
}

func (s *sorter) copyResident() int64 {
	if s.inCopy == nil {
		return 0
	}
	return s.inCopy.Resident()
}

func (s *sorter) closeCopy() {
	if s.inCopy != nil {
		s.inCopy.Close()
	}
}

// Bytes returns those of the file.
func (s *source) Bytes() io.ReaderAt { return s.file }

// ReadSorted has traces read from a copy, or from the file again if that is nil.
func (s *source) ReadSorted(sorted io.ReaderAt) {
	s.from.recent.forget()
	if s.from.file, s.from.index = s.file, s.index; sorted != nil {
		file := *s.file
		file.ReaderAt, file.Start = sorted, 0
		s.from.file, s.from.index = &file, s.inCopy
	}
}

// Sorted returns the sink of the copy, whose headers are those that the file will have.
func (s *sink) Sorted() volume.Sink {
	sorted := *s
	sorted.outline.Index = s.inCopy
	return &sorted
}

// position returns the place in the file of a trace that the sink stores at some place.
func (s *sink) position(i, j int, stored int64) (int64, error) {
	if s.outline.Index == s.inFile {
		return stored, nil
	}
	var place [1]int64
	err := positions(s.inFile, i, j, place[:])
	return place[0], err
}
