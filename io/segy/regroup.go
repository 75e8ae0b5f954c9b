package segy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/survey"
	"github.com/seispipe/pipe/io/volume"
)

// A Regrouping makes new gathers from the traces of others, by their headers alone.
// [Sort], [Bin], [Select] and [Edit] each return one.
type Regrouping interface {
	// list gives r its index, and changes its geometry and listing to suit.
	list(ctx context.Context, r *Regrouped) error
}

// Regrouped is the gathers that a [Regrouping] makes. Closing its listing frees it.
type Regrouped struct {
	Geometry volume.Geometry
	Listing  *volume.Listing

	limits index.Limits
	index  *gathers.Index
	// edit, if set, changes the header of a trace. It is safe for concurrent use.
	edit func(id int64, h header.Header) error
}

// Regroup lists the gathers that a regrouping makes of some others. It reads no samples,
// and uses only the Memory and Scratch of opts.
func Regroup(ctx context.Context, g volume.Geometry, from *volume.Listing, how Regrouping, opts volume.ReadOptions) (*Regrouped, error) {
	if from.Headers == nil {
		return nil, errors.New("goes by trace headers, and these gathers have none")
	}
	r := &Regrouped{Geometry: g, Listing: new(*from), limits: index.Limits{Memory: opts.Memory, Scratch: opts.Scratch}}
	if err := how.list(ctx, r); err != nil {
		return nil, err
	}
	r.Listing.List, r.Listing.Close, r.Listing.Resident = r.index.List, r.index.Close, r.index.Resident()
	if r.edit == nil {
		return r, nil
	}
	r.Listing.Headers = func(dst []byte, entries []volume.Entry) error {
		err := from.Headers(dst, entries)
		for n, size := 0, g.Gathers.Headers.TraceBytes; n < len(entries) && err == nil; n++ {
			err = r.edit(entries[n].ID, r.header(dst[n*size:][:size]))
		}
		return err
	}
	if each := r.Listing.Aside.Each; each != nil {
		r.Listing.Aside.Each = func(withSamples bool, visit asideVisitor) error {
			return each(withSamples, func(id int64, raw []byte, samples []float32) error {
				if err := r.edit(id, r.header(raw)); err != nil {
					return err
				}
				return visit(id, raw, samples)
			})
		}
	}
	return r, nil
}

func (r *Regrouped) header(raw []byte) header.Header {
	return header.Header{Bytes: raw, Little: r.Geometry.Gathers.Headers.LittleEndian}
}

// describe sets the geometry to that of the index.
func (r *Regrouped) describe(by volume.Grouping) {
	g := r.Geometry
	r.Geometry = r.index.Describe(g, by, cmp.Or(g.Gathers.OffsetUnit, g.LengthUnit, volume.Metres), g.Gathers.Headers)
}

// Open returns the gathers as a source, given the one that they were made from, which
// must be a [volume.Fetcher].
func (r *Regrouped) Open(input volume.Source) (volume.Source, error) {
	from, ok := input.(volume.Fetcher)
	if !ok {
		return nil, errors.New("its input cannot be read a trace at a time")
	}
	layout := input.Info().Layout
	return &regroupedSource{r, from, volume.Layout{Buffer: layout.Buffer, Heap: layout.Heap + gathers.Heap(r.index.Fold)}}, nil
}

type regroupedSource struct {
	*Regrouped
	from   volume.Fetcher
	layout volume.Layout
}

func (s *regroupedSource) Info() volume.Info {
	return volume.Info{Geometry: s.Geometry, Layout: s.layout, LiveTraces: s.index.Count, Resident: s.Listing.Resident, Listing: s.Listing, Text: s.Listing.Text}
}

func (s *regroupedSource) Read(dst volume.Block, buf []byte) error {
	return s.index.Read(s.Geometry, s, dst, buf)
}

func (s *regroupedSource) Fetch(entries []volume.Entry, into func(n int) volume.Gather, buf []byte) error {
	err := s.from.Fetch(entries, into, buf)
	for n := 0; n < len(entries) && err == nil && s.edit != nil; n++ {
		err = s.edit(entries[n].ID, s.header(into(n).Header(0)))
	}
	return err
}

func (s *regroupedSource) Live(i, j int, dst []bool) error { return s.index.Live(i, j, dst) }

func (*regroupedSource) Close() error { return nil }

// Sort groups the traces by what they share.
func Sort(by volume.Grouping) Regrouping { return sorting(by) }

type sorting volume.Grouping

func (s sorting) list(ctx context.Context, r *Regrouped) error {
	from, by := r.Geometry, volume.Grouping(s)
	census, err := gathers.TakeCensus(gathers.Entries(ctx, from, r.Listing), r.limits)
	if err != nil {
		return err
	}
	if r.index, err = census.Group(ctx, by); err != nil {
		return err
	}
	r.describe(by)
	r.Listing.List, r.Listing.Regrouped, r.Listing.Aside.Each = r.index.List, true, nil
	if by == from.Gathers.By && r.Geometry.Inline == from.Inline && r.Geometry.Crossline == from.Crossline {
		return nil
	}
	if r.Geometry.Map, err = survey.FitGathers(r.Geometry, r.Listing); err != nil {
		r.index.Close()
	}
	return err
}

// Select keeps the traces for which a formula of their header words is not zero. It
// ignores the assignment's Word.
func Select(formula volume.Assignment) Regrouping { return selection(formula) }

type selection volume.Assignment

func (s selection) list(ctx context.Context, r *Regrouped) error {
	reads, err := findWords(s.Reads, r.Geometry.Gathers.Headers)
	if err != nil {
		return err
	}
	newTest := func() func(header.Header) bool {
		formula, values := s.Compile(), make([]float64, len(reads))
		return func(h header.Header) bool {
			v := formula(readWords(values, reads, h))
			return v > 0 || v < 0
		}
	}
	test := newTest()
	if r.index, err = gathers.Refine(ctx, r.Geometry, r.Listing, r.limits, func(_ *volume.Entry, h header.Header) (bool, error) { return test(h), nil }); err != nil {
		return err
	}
	r.describe(r.Geometry.Gathers.By)
	if aside, each := &r.Listing.Aside, r.Listing.Aside.Each; each != nil {
		aside.Count, aside.Each = 0, func(withSamples bool, visit asideVisitor) error {
			test := newTest()
			return each(withSamples, func(id int64, raw []byte, samples []float32) error {
				if !test(r.header(raw)) {
					return nil
				}
				return visit(id, raw, samples)
			})
		}
		err = aside.Each(false, func(int64, []byte, []float32) error {
			aside.Count++
			return nil
		})
	}
	if err == nil && r.index.Count == 0 {
		err = errors.New("no trace satisfies " + s.Expression + "; `pipe info --headers` shows the range of each word")
	}
	if err != nil {
		r.index.Close()
	}
	return err
}

// findWords returns the fields of some named words. That of a line number that no word
// holds is zero.
func findWords(names []string, encoding volume.HeaderEncoding) (fields []header.Field, _ error) {
	for _, name := range names {
		w, ok := header.Lookup(name)
		switch {
		case !ok:
			return nil, fmt.Errorf("unknown header word %q", name)
		case w.OnlySEGY() && encoding.SeismicUnix:
			return nil, fmt.Errorf("Seismic Unix has no %s; write SEG-Y first, or name the bytes, as in i%d_%d", w.Name, w.Width, w.Byte) //nolint:staticcheck // a proper name
		case w.Line() >= 0:
			w.Field = header.LinesOf(encoding)[w.Line()]
		}
		fields = append(fields, w.Field)
	}
	return fields, nil
}

// readWords fills values from a header. A 2D line is inline 1.
func readWords(values []float64, fields []header.Field, h header.Header) []float64 {
	for n, f := range fields {
		if values[n] = 1; f.Byte != 0 {
			values[n] = float64(h.Int(f))
		}
	}
	return values[:len(fields)]
}
