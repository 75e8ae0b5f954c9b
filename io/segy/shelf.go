package segy

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// A shelf is where a source's traces are read from: its file, or a sorted copy.
type shelf struct {
	file   *tracefile.File
	index  *index.Index
	recent *recent // if the file is distant
}

// readHeaders fills a tile, in the file's order.
func (s *shelf) readHeaders(dst headerTile, scratch []byte) error {
	if s.recent != nil {
		return s.fetchHeaders(dst)
	}
	return s.eachStored(dst, func(span index.Span) error {
		return s.file.ReadHeaders(span.Position, span.Count, scratch, func(n int) []byte { return dst.at(span.Cell(n)) })
	})
}

// eachStored visits the spans of a tile that have traces, and clears the rest.
func (s *shelf) eachStored(dst headerTile, visit func(index.Span) error) error {
	return s.index.Walk(dst.box, volume.MaxLines, func(span index.Span) error {
		if span.Position >= 0 {
			return visit(span)
		}
		for n := range span.Count {
			clear(dst.at(span.Cell(n)))
		}
		return nil
	})
}

// fetchHeaders asks distant storage for those that were not kept, in many requests at once.
func (s *shelf) fetchHeaders(dst headerTile) error {
	var group errgroup.Group
	err := s.eachStored(dst, func(span index.Span) error {
		had := s.recent.recall(span.Position, span.Count, func(n int) []byte { return dst.at(span.Cell(n)) })
		s.fetch(&group, dst, span, had)
		return nil
	})
	return cmp.Or(group.Wait(), err)
}

// fetch starts to read the headers of a span, but for so many at its start.
func (s *shelf) fetch(group *errgroup.Group, dst headerTile, span index.Span, had int) {
	f, end, together := s.file, span.Position+int64(span.Count), s.together()
	for from := span.Position + int64(had); from < end; {
		first, past := from, min(from+together, end)
		if s.index.Along == 0 { // the neighbours are on the next inlines, and will be asked for
			first -= from % together
			past = min(first+together, f.Traces)
		}
		wanted, to, buf := from, min(past, end), <-s.recent.buffers
		from = to
		group.Go(func() error {
			defer func() { s.recent.buffers <- buf }()
			if err := f.Fill(buf[:int(past-first-1)*f.Stride()+f.HeaderBytes], f.Offset(first)); err != nil {
				return err
			}
			s.recent.keep(first, int(past-first), buf, f.Stride())
			for at := wanted; at < to; at++ {
				copy(dst.at(span.Cell(int(at-span.Position))), buf[int(at-first)*f.Stride():][:f.HeaderBytes])
			}
			return nil
		})
	}
}

// together returns the most traces whose headers one request gets.
func (s *shelf) together() int64 {
	f := s.file
	if f.Stride()-f.HeaderBytes > f.Gap() {
		return 1
	}
	most := 1 + (fetchBytes-f.HeaderBytes)/f.Stride()
	// What comes unasked must stay while so many crosslines are fetched.
	if s.index.Along == 0 && int64(s.recent.capacity()) < f.Traces {
		const crosslines = 1024
		most = min(most, max(s.recent.capacity()/crosslines, 1))
	}
	return int64(most)
}
