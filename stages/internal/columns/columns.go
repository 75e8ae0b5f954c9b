// Package columns reads rows of numbers as people and workstations save them.
//
// Semicolons, bars or tabs split a line, and a comma is then a decimal point; else
// commas do, or else blanks. Lines that start with #, ! or @, lines with no number,
// and titles above the first row are not rows.
package columns

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/text"
)

// A Reader steps through the rows of a file. Columns count from 0, after any label.
type Reader struct {
	// Rewrite, if set, may change each line before it is split.
	Rewrite func(line string) string
	// Aside, if set, is shown each line that is neither a row nor blank.
	Aside func(line string)

	// Label is the text that the row starts with, if the file's rows do.
	Label string
	// AfterBlank is set if a blank line lies between the row and the one before.
	AfterBlank bool

	lines        *text.Lines
	least        int
	header       header
	all, fields  []string
	decimalComma bool
	started      bool
	labelled     bool
	margin       int // empty columns on the left
	err          error
}

// NewReader reads rows that have at least so many numbers. Above the first row, a
// line that has fewer and also some text is a title.
func NewReader(lines *text.Lines, least int) *Reader { return &Reader{lines: lines, least: least} }

// Next moves to the next row, and reports whether there is one.
func (r *Reader) Next() bool {
	r.AfterBlank = false
	for r.err == nil && r.lines.Next() {
		line := r.lines.Text()
		if r.Rewrite != nil {
			line = r.Rewrite(line)
		}
		content := strings.TrimLeft(line, " \t,;\"\u00a0")
		if content == "" {
			r.AfterBlank = true
			continue
		}
		if c := content[0]; c != '#' && c != '!' && c != '@' || isErrorCell(content) {
			if r.all, r.decimalComma = split(r.all[:0], line); r.isRow() {
				return r.takeRow()
			}
		}
		if r.header.read(line); r.Aside != nil {
			r.Aside(line)
		}
	}
	return false
}

// isErrorCell reports whether a line starts with a spreadsheet's fault, which is no comment.
func isErrorCell(line string) bool {
	faults := []string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
	return slices.ContainsFunc(faults, func(fault string) bool { return strings.HasPrefix(line, fault) })
}

func (r *Reader) isRow() bool {
	if r.started || r.header.heads(r.all) {
		return slices.ContainsFunc(r.all, isNumber) || isFigure(r.all[0])
	}
	// A first row with a fault in it must not pass for a title, so figures count too.
	first := slices.IndexFunc(r.all, isFigure)
	if first < 0 {
		return false
	}
	numbers, filled := 0, 0
	for _, field := range r.all[first:] {
		if _, ok := parse(field, true); !ok && !isFigure(field) {
			break
		}
		if numbers++; field != "" {
			filled++
		}
	}
	if slices.ContainsFunc(r.all[:first], func(field string) bool { return field != "" }) && numbers < r.least {
		return false
	}
	return filled >= min(r.least, 2) && slices.ContainsFunc(r.all, isNumber) // one number is a count of rows, or a version
}

// isFigure reports whether a field is a number, or starts as one.
func isFigure(field string) bool {
	return field != "" && field[0] >= '0' && field[0] <= '9' || isNumber(field)
}

func (r *Reader) takeRow() bool {
	if !r.started {
		r.started = true
		r.margin = slices.IndexFunc(r.all, func(field string) bool { return field != "" })
		r.header.settle(r.all)
		if named := slices.IndexFunc(r.header.names, func(n Name) bool { return n.Word != "" }); named >= 0 {
			r.margin = min(r.margin, named)
			r.header.names = r.header.names[r.margin:]
		}
		// A name may start with a digit too, but then a whole row follows it.
		first, rest := r.all[r.margin], r.all[r.margin+1:]
		_, numeric := parse(first, true)
		if r.labelled = !numeric && !r.header.numbersFirst(r.all[r.margin:]) && (!isFigure(first) || len(rest) >= r.least); r.labelled {
			r.header.dropLabel()
		}
	}
	r.fields = r.all
	for n := 0; n < r.margin && len(r.fields) > 0 && r.fields[0] == ""; n++ {
		r.fields = r.fields[1:]
	}
	if r.labelled {
		n := slices.IndexFunc(r.fields, func(field string) bool { _, ok := parse(field, true); return ok })
		if n < 1 {
			r.err = r.Errorf("the first row starts with a name and goes on with numbers, but this one does not")
			return false
		}
		r.Label, r.fields = strings.Join(r.fields[:n], " "), r.fields[n:]
	}
	return true
}

// Names returns the names of the columns, if a line above the first row gives them.
func (r *Reader) Names() []Name { return r.header.names }

// Len returns how many columns the row has.
func (r *Reader) Len() int { return len(r.fields) }

// Text returns a field of the row, or "" if it has too few.
func (r *Reader) Text(column int) string {
	if column >= len(r.fields) {
		return ""
	}
	return r.fields[column]
}

// Try returns a field as a number, if it is one. It is NaN if the field is empty,
// NaN, "missing", or has a magnitude of 1e29 or more.
func (r *Reader) Try(column int) (float64, bool) {
	if column >= len(r.fields) {
		return math.NaN(), false
	}
	v, ok := parse(r.fields[column], r.decimalComma)
	if !ok || math.Abs(v) >= 1e29 {
		v = math.NaN()
	}
	return v, ok
}

// Number is [Reader.Try] for a field that must be a number. If it is not, the rows
// end there, and [Reader.Err] says why.
func (r *Reader) Number(column int) float64 {
	v, ok := r.Try(column)
	switch {
	case ok || r.err != nil:
	case column >= len(r.fields):
		r.err = r.Errorf("the row has %d of the %d columns that are needed; mend or remove it", len(r.fields), column+1)
	default:
		r.err = r.Errorf("%.40q is not a number; mend or remove the row", r.fields[column])
	}
	return v
}

// Errorf returns an error that names the row's line.
func (r *Reader) Errorf(format string, args ...any) error { return r.lines.Errorf(format, args...) }

// Err returns what ended the rows early, if anything did.
func (r *Reader) Err() error { return errors.Join(r.err, r.lines.Err()) }
