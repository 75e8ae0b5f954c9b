package segy

import (
	"context"
	"fmt"
	"io"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/survey"
	"github.com/seispipe/pipe/io/volume"
)

// A gatherSource is a file of prestack traces.
type gatherSource struct {
	traces
	found  *survey.Survey
	info   volume.Info
	closer io.Closer
}

func newGatherSource(ctx context.Context, t traces, found *survey.Survey, closer io.Closer, opts volume.ReadOptions) *gatherSource {
	f, x := t.file, found.Gathers
	s := &gatherSource{traces: t, found: found, closer: closer, info: volume.Info{
		Geometry:   found.Geometry,
		Layout:     volume.Layout{Buffer: max(flat.Buffer, f.Stride()), Heap: gathers.Heap(x.Fold)},
		LiveTraces: x.Count,
		Resident:   x.Resident() + found.Aside.Resident() + int64(len(f.Head)),
		Inferences: found.Inferences,
		Warnings:   found.Warnings,
	}}
	t.describe(&s.info, found, volume.Fact{Name: "traces", Value: fmt.Sprintf("%d, of which %d dead or auxiliary", f.Traces, found.Aside.Len())})
	ctx = context.WithoutCancel(ctx)
	s.info.Listing = &volume.Listing{
		List:    x.List,
		Headers: func(dst []byte, entries []volume.Entry) error { return gathers.ReadHeaders(f, dst, entries) },
		File:    f.Head, Text: s.info.Text, Regrouped: opts.Values().Text("gathers") != "",
		Aside: volume.Aside{Count: found.Aside.Len(), Axis: found.Geometry.Samples, Each: func(withSamples bool, visit asideVisitor) error {
			return s.eachAside(ctx, withSamples, visit)
		}},
	}
	return s
}

type asideVisitor = func(id int64, header []byte, samples []float32) error

func (s *gatherSource) eachAside(ctx context.Context, withSamples bool, visit asideVisitor) error {
	f := s.file
	raw, samples := make([]byte, f.Stride()), make([]float32, s.info.Geometry.Samples.Count)
	return s.found.Aside.Each(ctx, func(position *int64) error {
		h := raw[:f.HeaderBytes]
		if err := f.Fill(h, f.Offset(*position)); err != nil {
			return err
		}
		if !withSamples || f.Header(h).Dead() {
			return visit(*position, h, nil)
		}
		if err := f.Fill(raw, f.Offset(*position)); err != nil {
			return err
		}
		s.decode(samples, raw)
		return visit(*position, h, samples)
	})
}

func (s *gatherSource) Info() volume.Info { return s.info }

func (s *gatherSource) Read(dst volume.Block, buf []byte) error {
	return s.found.Gathers.Read(s.info.Geometry, s, dst, buf)
}

// Fetch implements [volume.Fetcher].
func (s *gatherSource) Fetch(entries []volume.Entry, into func(n int) volume.Gather, buf []byte) error {
	return gathers.ReadTraces(s.file, entries, s.file.Stride(), buf, func(n int, raw []byte) {
		dst := into(n)
		copy(dst.Header(0), raw)
		s.decode(dst.Trace(0), raw)
	})
}

// decode fills dst with all the samples of a trace, given with its header.
func (s *gatherSource) decode(dst []float32, raw []byte) {
	if s.decoding == (survey.Decoding{}) {
		s.file.Stored.Decode(dst, raw[s.file.HeaderBytes:])
	} else {
		s.decodeByHeader(dst, 0, raw)
	}
}

func (s *gatherSource) Live(i, j int, dst []bool) error { return s.found.Gathers.Live(i, j, dst) }

func (s *gatherSource) Close() error {
	s.found.Close()
	return s.closer.Close()
}
