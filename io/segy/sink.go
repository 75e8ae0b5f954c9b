package segy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/rewrite"
	"github.com/seispipe/pipe/io/segy/internal/survey"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

type sink struct {
	*sorter
	out      volume.Output
	origin   origin
	frame    tracefile.Frame
	headers  *rewrite.Rewriter
	outline  outline
	warnings []string
}

func newSink(ctx context.Context, out volume.Output, unix bool) (volume.Sink, error) {
	if err := out.Geometry.Check(); err != nil {
		return nil, err
	}
	s := &sink{out: out, origin: originOf(out)}
	var err error
	if s.headers, err = rewrite.New(out, s.origin.Headers, unix); err != nil {
		return nil, err
	}
	if s.outline, err = newOutline(ctx, out, s.origin); err != nil {
		return nil, err
	}
	s.frame = s.headers.Frame()
	if err := s.settle(ctx); err != nil {
		s.outline.close()
		return nil, err
	}
	s.sorter = &sorter{frame: s.frame, limits: index.Limits{Memory: out.Memory, Scratch: out.Scratch}, inFile: s.outline.Index}
	s.warnings = s.headers.Warnings
	if fill := float64(s.outline.Traces) / float64(out.Geometry.Shape().Traces()); fill < survey.MinFill {
		s.warnings = append(s.warnings, fmt.Sprintf("the traces fill only %.2g%% of the grid, "+
			"which may be too sparse to read back; set fill_holes", 100*fill))
	}
	return s, nil
}

// settle makes the file's headers, which describe its traces.
func (s *sink) settle(ctx context.Context) error {
	if s.outline.filled && s.origin.Headers != nil && !rewrite.ChangesOf(s.origin.Headers).NewFile && s.headers.Renumbers() {
		return errors.New("fill_holes cannot number the traces that it adds once headers has renumbered the lines; " +
			"write the file with fill_holes first, and renumber that")
	}
	example, err := s.example(ctx)
	if err != nil {
		return err
	}
	return s.headers.Settle(rewrite.Contents{Traces: s.outline.Traces, Example: example})
}

// example returns the header of the first live trace that inherits one, if any does.
func (s *sink) example(ctx context.Context) ([]byte, error) {
	if s.origin.Headers == nil || s.out.Live == nil {
		return nil, nil
	}
	shape, size, live := s.out.Geometry.Shape(), s.origin.traceBytes, make([]bool, tileBytes)
	for box := range tiles(volume.Shape{shape[0], shape[1], 1}.Box(), 1, false) {
		i, marks := box.Min[0], live[:box.Shape()[1]]
		if err := cmp.Or(context.Cause(ctx), s.out.Live(i, box.Min[1], marks)); err != nil {
			return nil, err
		}
		if n := slices.Index(marks, true); n >= 0 {
			j, original, made := box.Min[1]+n, make([]byte, 2*size), make([]byte, s.frame.HeaderBytes)
			if err := s.origin.read(headerTile{row(i, j, 1), size, original}, original[size:]); err != nil {
				return nil, err
			}
			if s.headers.Trace(made, original[:size], rewrite.Trace{I: i, J: j, Live: true}) != nil {
				break // the fault is reported, with its place in the file, when the trace is written
			}
			return made, nil
		}
	}
	return nil, nil
}

// tileBytes is the part of Write's buffer that holds inherited headers. It has
// room for the largest.
const tileBytes = 64 << 10

func (s *sink) Info() volume.SinkInfo {
	return volume.SinkInfo{
		Layout: volume.Layout{
			CrosslineSorted: s.outline.Along == 0,
			Buffer:          max(flat.Buffer, tileBytes+s.frame.Stride()),
		},
		Bytes:    s.frame.Offset(s.outline.Traces),
		Resident: s.outline.resident() + s.copyResident(),
		Disjoint: true, TakesDrops: true, // as dead traces
		Warnings: s.warnings,
	}
}

func (s *sink) Begin(store volume.Store) error { return s.headers.WriteFile(store) }

// Write takes the box a tile at a time: as many traces as it can hold the
// inherited headers of, and neighbours in the file where it can.
func (s *sink) Write(store volume.Store, src volume.Block, buf []byte) (clipped int64, err error) {
	for tile := range tiles(src.Box(), s.origin.traceBytes, s.outline.Along == 0) {
		count, err := s.writeTile(store, src.Slice(tile), headerTile{tile, s.origin.traceBytes, buf[:tileBytes]}, buf[tileBytes:])
		if clipped += count; err != nil {
			return clipped, err
		}
	}
	return clipped, nil
}

func (s *sink) writeTile(store volume.Store, src volume.Block, originals headerTile, buf []byte) (clipped int64, err error) {
	f, box := s.frame, src.Box()
	// The part of a trace that holds its first sample comes with the header.
	lead, skip := f.HeaderBytes, 0
	if box.Min[2] > 0 {
		lead, skip = 0, f.HeaderBytes+box.Min[2]*f.Type.Size
	} else if err := s.origin.read(originals, buf); err != nil {
		return 0, err
	}
	size, limit := lead+box.Shape()[2]*f.Type.Size, 1
	if size == f.Stride() {
		limit = len(buf) / size
	}
	err = s.outline.Walk(box, limit, func(span index.Span) error {
		if span.Position < 0 {
			return s.checkAbsent(src, span)
		}
		for n := range span.Count {
			i, j := span.Cell(n)
			clipped += encode(buf[n*size+lead:], src.Trace(i, j), f.Type, s.out.Options.Scale)
			if lead == 0 {
				continue
			}
			position, err := s.position(i, j, span.Position+int64(n))
			if err != nil {
				return err
			}
			trace := rewrite.Trace{I: i, J: j, Position: position, Of: s.outline.Traces, Live: src.Live(i, j)}
			if err := s.headers.Trace(buf[n*size:][:lead], s.outline.inherited(originals.at(i, j)), trace); err != nil {
				return fmt.Errorf("%s: trace %d: %w", s.out.Path, trace.Position+1, err)
			}
		}
		_, err := store.WriteAt(buf[:span.Count*size], f.Offset(span.Position)+int64(skip))
		return err
	})
	return clipped, err
}

// checkAbsent makes sure that no samples are lost where the file has no trace.
func (s *sink) checkAbsent(src volume.Block, span index.Span) error {
	for n := range span.Count {
		if i, j := span.Cell(n); src.Live(i, j) {
			return volume.BadData(s.out.Path, "inline %d, crossline %d holds samples, but lies outside the outline "+
				"that the input's headers give; set fill_holes", s.out.Geometry.Inline.At(i), s.out.Geometry.Crossline.At(j))
		}
	}
	return nil
}

func (s *sink) Finish(volume.Store) error { return nil }

// Extent returns the bytes of the box's traces if they are whole and no other
// trace lies among them.
func (s *sink) Extent(box volume.Box) (start, end int64) {
	if box.Shape()[2] != s.frame.Samples {
		return 0, 0
	}
	first, past, count := s.outline.Traces, int64(0), int64(0)
	err := s.outline.Walk(box, volume.MaxLines, func(span index.Span) error {
		if span.Position >= 0 {
			first, past = min(first, span.Position), max(past, span.Position+int64(span.Count))
			count += int64(span.Count)
		}
		return nil
	})
	if err != nil || past-first != count {
		return 0, 0
	}
	return s.frame.Offset(first), s.frame.Offset(past)
}

func (s *sink) Close() error {
	s.outline.close()
	s.closeCopy()
	return nil
}
