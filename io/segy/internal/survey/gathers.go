package survey

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// prestack is what a scan learns of gathers, besides the record of each trace.
type prestack struct {
	Spread bool `json:"spread"`
	Given  bool `json:"given"` // the user named the words of the line numbers
	// Blank is set if the stated words are zero in every trace.
	Blank bool `json:"blank,omitempty"`
}

// A record is what grouping needs of a seismic trace. Its CMP is by the stated words.
type record struct {
	volume.Entry
	cdp    int32
	others [len(inlineWords)]int32
}

// inlineWords may hold the inline number where the CDP number is the crossline's.
var inlineWords = [...]int{9, 5, 221}

// A ledger takes the record of each trace during a scan.
type ledger struct {
	*index.Rows[record]
	stated numbering
	offset header.Field
}

func (r *reader) newLedger(stated numbering) (*ledger, error) {
	rows, err := index.NewRows[record](r.Traces, r.limits)
	return &ledger{rows, stated, r.offsetWord()}, err
}

func (r *reader) offsetWord() header.Field {
	return header.Word(cmp.Or(r.opts.Values().Int("offset_byte"), header.Offset.Byte))
}

func (l *ledger) add(position int64, h header.Header) error {
	var t record
	t.ID, t.Slot, t.Offset, t.cdp = position, position, float32(h.Word(l.offset.Byte)), h.Word(header.CDP.Byte)
	gathers.Digest(&t.Entry, h, [2]header.Field{})
	inline, crossline := l.stated.numbers(position, h)
	gathers.CMP(&t.Entry)[0], gathers.CMP(&t.Entry)[1] = int32(inline), int32(crossline)
	for n := range inlineWords {
		t.others[n] = h.Word(inlineWords[n])
	}
	return l.Append(&t)
}

// rescan takes the records of a file that did not look like gathers at first.
func (r *reader) rescan(ctx context.Context, stated numbering) (err error) {
	if r.ledger, err = r.newLedger(stated); err != nil {
		return err
	}
	return r.Scan(ctx, r.opts, func(position int64, h header.Header) error {
		if !r.evidence.seismic(h) {
			return nil
		}
		return r.ledger.add(position, h)
	})
}

// asked returns the grouping that the user chose, if any.
func (r *reader) asked() volume.Grouping {
	if r.stacked() {
		return ""
	}
	return volume.Grouping(r.opts.Values().Text("gathers"))
}

// group turns the records into gathers.
func (r *reader) group(ctx context.Context, s *Survey) error {
	if r.ledger.Len() == 0 {
		return r.Bad("every trace is dead or auxiliary (bytes %v), so there are no gathers; set layout: line to read them as they lie", header.TraceKind)
	}
	census, err := r.findCMPs(ctx)
	if err != nil {
		return err
	}
	by := r.asked()
	if by == "" {
		if by, err = census.Choose(ctx, r.found.Prestack.Spread); err != nil {
			return err
		}
	}
	if s.Gathers, err = census.Group(ctx, by); err != nil {
		if ctx.Err() != nil || errors.As(err, new(*fs.PathError)) {
			return err
		}
		return r.Bad("%w", err)
	}
	unit := volume.Unit(r.opts.Values().Text("offset_unit"))
	s.Words, s.Geometry = r.found.Words, s.Gathers.Describe(s.Geometry, by, cmp.Or(unit, s.Geometry.LengthUnit, volume.Metres), Encoding(r.File, r.found.Words))
	r.explainGathers(census, s.Geometry.Gathers)
	if err := s.Geometry.Check(); err != nil {
		return r.Bad("%w; set gathers to another grouping, or layout: line", err)
	}
	if s.Aside, err = r.setAside(ctx); err != nil {
		return err
	}
	listing := &volume.Listing{List: s.Gathers.List, Headers: func(dst []byte, entries []volume.Entry) error { return gathers.ReadHeaders(r.File, dst, entries) }}
	s.Geometry.Map, err = r.fitGathers(s.Geometry, listing)
	return err
}

func (r *reader) explainGathers(census *gathers.Census, g volume.Gathers) {
	switch set, _ := census.HasCMPs(); {
	case g.By != volume.ByCMP:
		r.found.Infer("%s gathers, numbered from 1 in the order of the %s; set gathers to cmp, shot or receiver to choose", g.By, census.Key(g.By))
	case !set:
		r.found.Infer("one CMP gather: nothing in the headers tells gathers apart")
	case r.found.Words[0].Byte == 0:
		r.found.Infer("CMP gathers of a 2D line: inline 1, with the CDP number at bytes %v as the crossline", header.CDP)
	default:
		r.found.Infer("CMP gathers, with inline and crossline numbers at bytes %v", r.found.Words)
	}
	switch {
	case g.OffsetUnit == "":
		r.found.Infer("the traces have no offsets: bytes %v are zero, and no coordinates give them; set offset_byte if they lie elsewhere", r.offsetWord())
	case census.OffsetsByDistance():
		r.found.Infer("the offsets are the distances from source to receiver, since bytes %v are zero", r.offsetWord())
	}
}

// findCMPs settles which words hold each trace's CMP, and takes the census by them.
func (r *reader) findCMPs(ctx context.Context) (*gathers.Census, error) {
	var stated *gathers.Census
	var set, vary bool
	if p := r.found.Prestack; p.Given || !p.Blank {
		var err error
		if stated, err = r.census(ctx, func(t *record) (int32, int32) { return gathers.CMP(&t.Entry)[0], gathers.CMP(&t.Entry)[1] }); err != nil {
			return nil, err
		}
		set, vary = stated.HasCMPs()
		if grid := stated.Grid(); p.Given || vary && withinLimits(grid) && fill(grid, r.ledger.Len()) >= MinFill {
			return stated, nil
		}
	}
	line, err := r.census(ctx, func(t *record) (int32, int32) { return 0, t.cdp })
	if err != nil {
		return nil, err
	}
	if set && !vary && !r.Unix { // one cell, unless the words only label the file
		_, several := line.HasCMPs()
		if repeats, err := line.Repeats(ctx); err != nil || !several || !repeats {
			return stated, err
		}
	}
	r.found.numbering = numbering{Words: Words{{}, header.CDP}}
	if !line.InRuns() || line.Sorted() {
		return line, nil
	}
	if own, err := r.runsOwnCells(ctx, func(*record) int32 { return 0 }); own || err != nil {
		return line, err
	}
	for n, at := range inlineWords {
		if own, err := r.runsOwnCells(ctx, func(t *record) int32 { return t.others[n] }); err != nil {
			return nil, err
		} else if !own {
			continue
		}
		cube, err := r.census(ctx, func(t *record) (int32, int32) { return t.others[n], t.cdp })
		if err != nil || fill(cube.Grid(), r.ledger.Len()) >= MinFill {
			r.found.Words[0] = header.Word(at)
			return cube, err
		}
	}
	return line, nil
}

func (r *reader) census(ctx context.Context, cell func(*record) (inline, crossline int32)) (*gathers.Census, error) {
	return gathers.TakeCensus(func(visit func(*volume.Entry) error) error {
		return r.ledger.Each(ctx, func(t *record) error {
			at := gathers.CMP(&t.Entry)
			at[0], at[1] = cell(t)
			return visit(&t.Entry)
		})
	}, r.limits)
}

// runsOwnCells reports whether an inline number stays the same through each run of one
// CDP number, and gives each run a cell of its own.
func (r *reader) runsOwnCells(ctx context.Context, inline func(*record) int32) (bool, error) {
	steady := true
	runs, err := gathers.TakeCensus(func(visit func(*volume.Entry) error) error {
		last, first := [2]int32{}, true
		return r.ledger.Each(ctx, func(t *record) error {
			cell := [2]int32{inline(t), t.cdp}
			if !first && cell[1] == last[1] {
				steady = steady && cell == last
				return nil
			}
			last, first, *gathers.CMP(&t.Entry) = cell, false, cell
			return visit(&t.Entry)
		})
	}, r.limits)
	if err != nil || !steady {
		return false, err
	}
	repeats, err := runs.Repeats(ctx)
	return !repeats, err
}

// setAside lists the positions that have no record.
func (r *reader) setAside(ctx context.Context) (*index.Rows[int64], error) {
	aside, err := index.NewRows[int64](r.Traces-r.ledger.Len(), index.Limits{Memory: 1, Scratch: r.limits.Scratch})
	if err != nil {
		return nil, err
	}
	var next int64
	upTo := func(position int64) (err error) {
		for ; next < position && err == nil; next++ {
			err = aside.Append(&next)
		}
		next++
		return err
	}
	if r.ledger.Len() < r.Traces {
		err = cmp.Or(r.ledger.Each(ctx, func(t *record) error { return upTo(t.ID) }), upTo(r.Traces))
	}
	return aside, cmp.Or(err, aside.Seal())
}
