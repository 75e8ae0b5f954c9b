package segy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/survey"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// traces are those of a file, with the means to decode them.
type traces struct {
	file     *tracefile.File
	decoding survey.Decoding
}

type source struct {
	traces
	*sorter
	index    *index.Index
	presumed *survey.Presumption
	from     *shelf
	info     volume.Info
	closer   io.Closer
}

func newSource(ctx context.Context, in tracefile.Input, closer io.Closer, version string, opts volume.ReadOptions) (volume.Source, error) {
	f, err := tracefile.Detect(ctx, in, opts)
	if err != nil {
		return nil, err
	}
	found, err := survey.Read(ctx, f, version, opts)
	if err != nil {
		return nil, err
	}
	t := traces{f, found.Decoding}
	if found.Gathers != nil {
		return newGatherSource(ctx, t, found, closer, opts), nil
	}
	var kept *recent
	if in.Distant {
		if kept, err = newRecent(cmp.Or(opts.Memory, math.MaxInt64)-found.Index.Resident(), f.HeaderBytes, f.Traces, found.Index.Sorted); err != nil {
			found.Close()
			return nil, err
		}
	}
	from, sorts := &shelf{f, found.Index, kept}, &sorter{frame: f.Frame, limits: index.Limits{Memory: opts.Memory, Scratch: opts.Scratch}, inFile: found.Index}
	s := &source{traces: t, sorter: sorts, index: found.Index, presumed: found.Presumed, from: from, closer: closer, info: volume.Info{
		Geometry:   found.Geometry,
		Layout:     volume.Layout{CrosslineSorted: found.Index.Along == 0, Buffer: max(flat.Buffer, f.Stride()), Heap: scratchBytes},
		LiveTraces: found.Index.Live,
		Resident:   found.Index.Resident() + int64(len(f.Head)) + kept.resident(),
		Presumed:   found.Presumed != nil,
		Headers:    &headers{file: f, from: from, index: found.Index, words: found.Words},
		Inferences: found.Inferences,
		Warnings:   found.Warnings,
	}}
	x := found.Index
	t.describe(&s.info, found, volume.Fact{Name: "traces", Value: fmt.Sprintf("%d, of which %d dead", x.Traces, x.Traces-x.Live)},
		volume.Fact{Name: "trace order", Value: orderName(x.Order)})
	return s, nil
}

// describe fills in the text header and the facts, which end with some more.
func (s traces) describe(info *volume.Info, found *survey.Survey, more ...volume.Fact) {
	f, words := s.file, found.Words
	info.FileTraces = f.Traces
	fact := func(name, format string, args ...any) {
		info.Facts = append(info.Facts, volume.Fact{Name: name, Value: fmt.Sprintf(format, args...)})
	}
	if !f.Unix {
		h := f.Header(f.Head)
		text, encoding := header.Text(f.Head[:header.TextBytes])
		info.Text = header.Wrap(text)
		fact("revision", "%d.%d", h.Int(header.Major), h.Int(header.Minor))
		fact("text header", "%s, with %d extended", encoding, (len(f.Head)-header.FileBytes)/header.TextBytes)
	}
	fact("byte order", "%s", header.OrderName(!f.Type.BigEndian))
	fact("sample format", "%d (%v)", f.Code, f.Type)
	fact("trace header", "%d bytes", f.HeaderBytes)
	for axis, name := range [2]string{"inline bytes", "crossline bytes"} {
		if words[axis].Byte != 0 {
			fact(name, "%v", words[axis])
		}
	}
	fact("layout by", "%s", found.Rule)
	info.Facts = append(info.Facts, more...)
}

func orderName(o index.Order) string {
	if !o.Sorted {
		return "unsorted"
	}
	name := "sorted by " + [2]string{"crossline", "inline"}[o.Along]
	for axis, lines := range [2]string{"inlines", "crosslines"} {
		if o.Descending[axis] {
			name += ", " + lines + " descending"
		}
	}
	return name
}

func (s *source) Info() volume.Info {
	info := s.info
	info.Resident += s.copyResident()
	return info
}

func (s *source) Read(dst volume.Block, buf []byte) error {
	f, box := s.from.file, dst.Box()
	stride, skip, wanted := f.Stride(), f.HeaderBytes+box.Min[2]*f.Type.Size, box.Shape()[2]*f.Type.Size
	decode := f.Stored.Decode
	if s.decoding != (survey.Decoding{}) {
		skip, wanted = 0, f.HeaderBytes+min(box.Max[2], f.Samples)*f.Type.Size
		decode = func(dst []float32, trace []byte) { s.decodeByHeader(dst, box.Min[2], trace) }
	}
	if skip > 0 && (s.presumed != nil || s.from.recent != nil) {
		samples := skip
		skip, wanted = 0, skip+wanted
		decode = func(dst []float32, trace []byte) { f.Stored.Decode(dst, trace[samples:]) }
	}
	limit := 1
	if stride-wanted <= f.Gap() {
		limit += (len(buf) - wanted) / stride
	}
	return s.from.index.Walk(box, limit, func(span index.Span) error {
		if !span.Live() {
			for n := range span.Count {
				dst.SetAbsent(span.Cell(n))
			}
			return nil
		}
		if err := f.Fill(buf[:(span.Count-1)*stride+wanted], f.Offset(span.Position)+int64(skip)); err != nil {
			return err
		}
		if skip == 0 && box.Min[2] == 0 {
			s.from.recent.keep(span.Position, span.Count, buf, stride)
		}
		for n := range span.Count {
			if s.presumed != nil {
				if err := s.presumed.Check(span.Position+int64(n), f.Header(buf[n*stride:][:f.HeaderBytes])); err != nil {
					return err
				}
			}
			i, j := span.Cell(n)
			decode(dst.Trace(i, j), buf[n*stride:])
			dst.SetLive(i, j, true)
		}
		return nil
	})
}

// decodeByHeader fills dst, which starts at an index of the sample axis, from a
// trace whose header weights or shifts its samples.
func (s traces) decodeByHeader(dst []float32, first int, trace []byte) {
	f := s.file
	h := f.Header(trace)
	shift, weight := s.decoding.Shift(h), s.decoding.Weight(h)
	clear(dst)
	from, to := max(first, shift), min(first+len(dst), shift+f.Samples)
	if from >= to || shift < 0 { // the latter only if the file has changed
		return
	}
	dst = dst[from-first : to-first]
	f.Stored.Decode(dst, trace[f.HeaderBytes+(from-shift)*f.Type.Size:])
	for k := range dst {
		dst[k] *= weight
	}
}

func (s *source) Live(i, j int, dst []bool) error {
	return s.index.Walk(row(i, j, len(dst)), len(dst), func(span index.Span) error {
		for n := range span.Count {
			_, at := span.Cell(n)
			dst[at-j] = span.Live()
		}
		return nil
	})
}

func (s *source) Close() error {
	s.index.Close()
	s.closeCopy()
	s.from.recent.close()
	return s.closer.Close()
}

// row returns the box of so many traces from (i, j) along an inline.
func row(i, j, count int) volume.Box {
	return volume.Box{Min: [3]int{i, j, 0}, Max: [3]int{i + 1, j + count, 1}}
}
