package segy

import (
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/rewrite"
	"github.com/seispipe/pipe/io/volume"
)

// An edit is a [volume.HeaderEdit] whose words have been found.
type edit struct {
	where       string
	assignments []assignment
}

type assignment struct {
	volume.Assignment
	word  word
	reads []word
}

// A word is a field, and the axis whose line number it is or -1.
type word struct {
	header.Field
	line int
}

// needSEGY reports whether any edit names a word that Seismic Unix lacks.
func needSEGY(edits []volume.HeaderEdit) bool {
	for _, e := range edits {
		for _, a := range e.Assignments {
			for _, name := range append([]string{a.Word}, a.Reads...) {
				if w, _ := header.Lookup(name); w.OnlySEGY() {
					return true
				}
			}
		}
	}
	return false
}

// add finds the words of an edit, and notes what it does to the line numbers.
func (h *editedHeaders) add(asked volume.HeaderEdit) error {
	e, lines := edit{where: asked.Where}, header.LinesOf(h.encoding)
	before, spare := lines, spareLines(h.encoding)
	for _, given := range asked.Assignments {
		a := assignment{Assignment: given}
		for _, name := range append([]string{given.Word}, given.Reads...) {
			w, ok := header.Lookup(name)
			if !ok {
				return fmt.Errorf("%s: unknown header word %q", e.where, name)
			}
			if axis := w.Line(); axis >= 0 {
				if w.Field = before[axis]; w.Byte == 0 {
					w.Field = spare[axis]
				}
			}
			a.reads = append(a.reads, word{w.Field, w.Line()})
			if len(a.reads) == 1 {
				h.changes.Words = append(slices.Clip(h.changes.Words), w)
			}
		}
		a.word, a.reads = a.reads[0], a.reads[1:]
		for _, other := range e.assignments {
			if other.word.Overlaps(a.word.Field) {
				return fmt.Errorf("%s: %w", e.where, clash(other.Word, a.Word, other.word.Field, a.word.Field))
			}
		}
		for axis := range lines {
			if a.word.line == axis {
				lines[axis], h.changes.Renumbered[axis] = a.word.Field, true
			} else if a.word.Overlaps(lines[axis]) {
				lines[axis], h.changes.Renumbered[axis] = header.Field{}, false
			}
		}
		e.assignments = append(e.assignments, a)
	}
	h.encoding = withLines(h.encoding, lines)
	h.edits = append(h.edits, e)
	return nil
}

// An editor is what one goroutine needs to edit headers.
type editor struct {
	edits          []edit
	functions      [][]func([]float64) float64 // of each assignment of each edit
	inputs, values []float64

	positions [256]int64
	live      [256]bool
	skipped   [1024]int64
	scratch   [scratchBytes]byte
}

func newEditor(edits []edit) *editor {
	e := &editor{edits: edits, functions: make([][]func([]float64) float64, len(edits))}
	for n, edit := range edits {
		for _, a := range edit.assignments {
			e.functions[n] = append(e.functions[n], a.Compile())
		}
	}
	return e
}

func (e *editor) apply(h header.Header, g volume.Geometry, t rewrite.Trace) error {
	lines := [2]int{g.Inline.At(t.I), g.Crossline.At(t.J)}
	for n, edit := range e.edits {
		e.values = e.values[:0]
		for m, a := range edit.assignments {
			e.inputs = e.inputs[:0]
			for _, w := range a.reads {
				if w.line >= 0 {
					e.inputs = append(e.inputs, float64(lines[w.line]))
				} else {
					e.inputs = append(e.inputs, float64(h.Int(w.Field)))
				}
			}
			v := e.functions[n][m](e.inputs)
			if fault := a.fault(v, t.Live); fault != "" {
				return volume.BadData(edit.where, "%s: %s gives %.12g at inline %d, crossline %d%s", a.Word, a.Expression, v,
					g.Inline.At(t.I), g.Crossline.At(t.J), fault)
			}
			e.values = append(e.values, math.Round(v))
		}
		for m, a := range edit.assignments {
			if h.Set(a.word.Field, int(e.values[m])); a.word.line >= 0 {
				lines[a.word.line] = int(e.values[m])
			}
		}
	}
	return nil
}

// fault ends the message that says why a word cannot take v, or is empty.
func (a assignment) fault(v float64, live bool) string {
	whole, limit := math.Round(v), 1<<(8*a.word.Width-1)
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return "; guard what is undefined, as in where(b != 0, a / b, 0)"
	case whole < -float64(limit) || whole >= float64(limit):
		return fmt.Sprintf(", but bytes %v hold only %d to %d; scale it down, or set a wider word", a.word.Field, -limit, limit-1)
	case live && a.word.Field == header.TraceKind && whole == header.DeadKind:
		return ", which would flag a live trace as dead; headers does not change which traces are present"
	}
	return ""
}
