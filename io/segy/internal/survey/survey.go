// Package survey works out, from the trace headers of a file, the geometry of
// the survey in it and the cell of each trace.
package survey

import (
	"context"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// Words are the fields that hold the inline and crossline numbers. A 2D line
// has no inline field.
type Words [2]header.Field

func (w Words) String() string { return fmt.Sprintf("%d/%d", w[0].Byte, w[1].Byte) }

// numbers returns the line numbers in a header.
func (w *Words) numbers(h header.Header) (inline, crossline int) {
	if w[0].Byte == 0 {
		return 1, h.Int(w[1])
	}
	return h.Int(w[0]), h.Int(w[1])
}

func (w *Words) cell(h header.Header) (cell index.Cell) {
	cell[0], cell[1] = w.numbers(h)
	return cell
}

// findings are what takes a scan of every header to learn.
type findings struct {
	Words   Words          `json:"words"`
	Grid    index.Grid     `json:"grid"`
	Samples volume.Samples `json:"samples"`
	tracefile.Notes
}

// A Survey is the meaning of a file's trace headers.
type Survey struct {
	Geometry volume.Geometry
	Words    Words
	Index    *index.Index
	tracefile.Notes
}

// Read scans the trace headers of f, unless opts.IndexDir keeps an earlier scan
// of the same version of the file. The caller closes the survey's index.
func Read(ctx context.Context, f *tracefile.File, version string, opts volume.ReadOptions) (*Survey, error) {
	r := &reader{File: f, opts: opts, limits: index.Limits{Memory: opts.Memory, Scratch: opts.Scratch}}
	kept := newCache(f.Path, version, opts)
	x := r.recall(ctx, kept)
	if x == nil {
		var err error
		if x, err = r.scan(ctx, kept); err != nil {
			return nil, err
		}
	}
	s := &Survey{Words: r.found.Words, Index: x}
	s.Geometry = volume.Geometry{Inline: r.found.Grid[0], Crossline: r.found.Grid[1], Samples: r.found.Samples}
	if !f.Unix {
		s.Geometry.LengthUnit = f.Header(f.Head).Lengths()
	}
	if err := s.Geometry.Check(); err != nil {
		x.Close()
		return nil, f.Bad("%w", err)
	}
	var err error
	if s.Geometry.Map, err = r.fitMap(); err != nil {
		x.Close()
		return nil, err
	}
	if dropped := f.Traces - x.Traces; dropped > 0 {
		r.found.Warn("%d traces that repeat a cell are left out; the %s of each cell is kept", dropped, opts.Duplicates)
	}
	s.Inferences = slices.Concat(f.Inferences, r.found.Inferences)
	s.Warnings = slices.Concat(f.Warnings, r.found.Warnings)
	return s, nil
}

type reader struct {
	*tracefile.File
	opts   volume.ReadOptions
	limits index.Limits
	found  findings
}

// recall returns the index of a kept scan, or nil if there is none to trust.
func (r *reader) recall(ctx context.Context, kept cache) *index.Index {
	var x *index.Index
	_ = kept.load(func(found findings, record index.Record) (err error) { // whatever is wrong, a scan mends it
		r.found = found
		x, err = index.Build(ctx, record, found.Grid, r.limits, r.repeat)
		return err
	})
	if x == nil {
		r.found = findings{}
	}
	return x
}

// scan reads every header once, following all the candidates for line numbers.
func (r *reader) scan(ctx context.Context, kept cache) (*index.Index, error) {
	candidates := r.candidates()
	defer func() {
		for _, c := range candidates {
			c.log.Discard()
		}
	}()
	var axis axisScan
	running := slices.Clone(candidates)
	err := r.Scan(ctx, r.opts, func(position int64, h header.Header) error {
		dead := h.Dead()
		axis.add(position, h, dead, r.Unix)
		for n := len(running) - 1; n >= 0; n-- {
			c := running[n]
			if err := c.add(position, h, dead, r.Traces); err != nil {
				return err
			}
			if c.out {
				running = slices.Delete(running, n, n+1)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Traces of several lengths can add up to a size that fits one length.
	if axis.counts.differ {
		if err := r.RefuseVariable(ctx, 0, r.Offset(r.Traces)); err != nil {
			return nil, err
		}
	}
	chosen, x, err := r.chooseGrid(ctx, candidates)
	if err != nil {
		return nil, err
	}
	if r.found.Samples, err = r.sampleAxis(axis); err != nil {
		x.Close()
		return nil, err
	}
	lasting := r.opts.IndexReader != ""
	if lasting && chosen.log.Bytes() > mostLasting {
		return x, nil
	}
	if err := kept.store(r.found, chosen.log.Record()); err != nil && !lasting {
		r.found.Warn("the header scan could not be kept for the next run: %v", err)
	}
	return x, nil
}

// repeat decides between two traces in one cell.
func (r *reader) repeat(earlier, later int64) (bool, error) {
	a, err := r.TraceHeader(earlier)
	if err != nil {
		return false, err
	}
	b, err := r.TraceHeader(later)
	if err != nil {
		return false, err
	}
	prestack := a.Int(header.Offset) != b.Int(header.Offset)
	if !prestack && (r.opts.Duplicates == "first" || r.opts.Duplicates == "last") {
		return r.opts.Duplicates == "last", nil
	}
	cell := r.found.Words.cell(a)
	both := fmt.Sprintf("traces %d and %d are both at inline %d, crossline %d (bytes %v)",
		earlier+1, later+1, cell[0], cell[1], r.found.Words)
	if prestack {
		return false, r.Bad("the file holds prestack gathers: %s, with offsets %d and %d (bytes %v); stack it first, "+
			"or set inline_byte and crossline_byte if the line numbers lie elsewhere",
			both, a.Int(header.Offset), b.Int(header.Offset), header.Offset)
	}
	return false, r.Bad("duplicate traces: %s; set duplicates to first or last to keep one, "+
		"or inline_byte and crossline_byte if the line numbers lie elsewhere", both)
}
