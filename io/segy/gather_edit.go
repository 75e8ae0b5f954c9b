package segy

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// Edit sets words of the header of each trace, which stays in its gather. The offsets
// follow, and so do the keys of a later [Sort].
func Edit(e volume.HeaderEdit) Regrouping { return editing(e) }

type editing volume.HeaderEdit

func (e editing) list(ctx context.Context, r *Regrouped) error {
	from := r.Geometry
	before, after := from.Gathers.Headers, from.Gathers.Headers
	if before.InlineByte == 0 && slices.ContainsFunc(e.Assignments, sets(0)) { // a 2D line becomes 3D
		lines := spareLines(before)
		if !slices.ContainsFunc(e.Assignments, sets(1)) {
			lines[1] = header.LinesOf(before)[1]
		}
		after = withLines(after, lines)
	}
	assignments, reads := make([]assignment, len(e.Assignments)), make([][]header.Field, len(e.Assignments))
	for n, given := range e.Assignments {
		target, err := findWords([]string{given.Word}, after)
		if err == nil {
			reads[n], err = findWords(given.Reads, before)
		}
		if err != nil {
			return err
		}
		for _, other := range assignments[:n] {
			if other.word.Overlaps(target[0]) {
				return clash(other.Word, given.Word, other.word.Field, target[0])
			}
		}
		assignments[n] = assignment{Assignment: given, word: word{Field: target[0]}}
	}
	editors := &sync.Pool{New: func() any { return newTraceEditor(e.Where, assignments, reads) }}
	r.edit = func(id int64, h header.Header) error {
		edit := editors.Get().(*traceEditor)
		defer editors.Put(edit)
		return (*edit)(id, h)
	}
	setsOffset := slices.ContainsFunc(assignments, func(a assignment) bool { return a.word.Overlaps(header.Offset) })
	var err error
	r.index, err = gathers.Refine(ctx, from, r.Listing, r.limits, func(entry *volume.Entry, h header.Header) (bool, error) {
		measured := from.Gathers.OffsetUnit == "" || entry.Offset != 0 && h.Int(header.Offset) == 0 && entry.Offset == float32(gathers.Distance(entry))
		err := r.edit(entry.ID, h)
		switch gathers.Digest(entry, h, header.LinesOf(after)); {
		case setsOffset:
			entry.Offset = float32(h.Int(header.Offset))
		case measured && !gathers.Angular(entry) && h.Pair(header.ReceiverXY) != [2]int{}:
			entry.Offset = float32(gathers.Distance(entry))
		}
		return true, err
	})
	if err == nil {
		r.describe(from.Gathers.By)
		r.Geometry.Gathers.Headers = after
	}
	return err
}

// sets returns a test of whether an assignment sets the line number of an axis.
func sets(axis int) func(volume.Assignment) bool {
	return func(a volume.Assignment) bool {
		w, _ := header.Lookup(a.Word)
		return w.Line() == axis
	}
}

// A traceEditor edits headers, for one goroutine.
type traceEditor func(id int64, h header.Header) error

func newTraceEditor(where string, assignments []assignment, reads [][]header.Field) *traceEditor {
	formulas, results := make([]func([]float64) float64, len(assignments)), make([]float64, len(assignments))
	var values []float64
	for n, a := range assignments {
		formulas[n], values = a.Compile(), make([]float64, max(len(values), len(reads[n])))
	}
	return new(traceEditor(func(id int64, h header.Header) error {
		for n, a := range assignments {
			results[n] = formulas[n](readWords(values, reads[n], h))
			if fault := a.fault(results[n], !h.Dead()); fault != "" {
				return volume.BadData(where, "%s: %s gives %.12g in trace %d%s", a.Word, a.Expression, results[n], id+1, fault)
			}
		}
		for n, a := range assignments {
			h.Set(a.word.Field, int(math.Round(results[n])))
		}
		return nil
	}))
}

// spareLines returns the words for line numbers that none holds yet.
func spareLines(e volume.HeaderEncoding) [2]header.Field {
	if e.SeismicUnix {
		return header.UnixLines
	}
	return header.Lines
}

func withLines(e volume.HeaderEncoding, f [2]header.Field) volume.HeaderEncoding {
	e.InlineByte, e.InlineWidth, e.CrosslineByte, e.CrosslineWidth = f[0].Byte, f[0].Width, f[1].Byte, f[1].Width
	return e
}
