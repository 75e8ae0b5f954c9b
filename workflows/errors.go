package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows/internal/document"
)

// An Error is one fault of a workflow, or of a file that it reads.
type Error struct {
	// Position has no line if the fault is not at any one.
	Position
	// Excerpt is the text of the line.
	Excerpt string
	Err     error
}

// Error formats the position and the message, then the line with a caret.
func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	message := fmt.Sprintf("%v: %v", e.Position, e.Err)
	if strings.TrimSpace(e.Excerpt) == "" {
		return message
	}
	const reach = 100 // characters shown on each side of the caret
	line := []rune(strings.ReplaceAll(e.Excerpt, "\t", "→"))
	caret := min(max(e.Column-1, 0), len(line))
	start := max(caret-reach, 0)
	return fmt.Sprintf("%s\n%5d | %s\n      | %*s", message, e.Line, string(line[start:min(caret+reach, len(line))]), caret-start+1, "^")
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errors lists the faults of a workflow in the order of the file.
type Errors []*Error

func (list Errors) Error() string {
	messages := make([]string, len(list))
	for n, e := range list {
		messages[n] = e.Error()
	}
	return strings.Join(messages, "\n")
}

// Unwrap returns the faults of the workflow itself or, if it has none, those of
// its data. So a [*volume.DataError] is reached only if the data alone is bad.
func (list Errors) Unwrap() []error {
	var own, data []error
	for _, e := range list {
		if _, ok := errors.AsType[*volume.DataError](e); ok {
			data = append(data, e)
		} else {
			own = append(own, e)
		}
	}
	if len(own) > 0 {
		return own
	}
	return data
}

// maxErrors bounds a report, which a loop could otherwise make endless.
const maxErrors = 100

// findings collects the errors and warnings of one file, each only once.
type findings struct {
	file     string
	doc      *document.Document
	errors   Errors
	warnings []string
}

func (f *findings) position(at document.Mark) Position {
	return Position{File: f.file, Line: at.Line, Column: at.Column}
}

func (f *findings) errorf(at document.Mark, format string, args ...any) {
	if len(f.errors) > maxErrors {
		return
	}
	e := &Error{Position: f.position(at), Excerpt: f.doc.Line(at.Line), Err: fmt.Errorf(format, args...)}
	if hint := f.doc.Hint(at.Line); hint != "" {
		e.Err = fmt.Errorf("%w (%s)", e.Err, hint)
	}
	f.errors = f.errors.With(Errors{e})
}

// With returns the list and those of more that it lacks, up to a limit.
func (list Errors) With(more Errors) Errors {
	for _, e := range more {
		if len(list) > maxErrors || slices.ContainsFunc(list, func(old *Error) bool { return old.Position == e.Position && old.Err.Error() == e.Err.Error() }) {
			continue
		}
		if len(list) == maxErrors {
			e = &Error{Position: Position{File: e.File}, Err: fmt.Errorf("only the first %d errors are shown", maxErrors)}
		}
		list = append(list, e)
	}
	return list
}

func (f *findings) warn(at document.Mark, message string) {
	if warning := fmt.Sprintf("%v: %s", f.position(at), message); !slices.Contains(f.warnings, warning) {
		f.warnings = append(f.warnings, warning)
	}
}

// err returns the errors in order, or nil.
func (f *findings) err() error {
	if len(f.errors) == 0 {
		return nil
	}
	slices.SortStableFunc(f.errors[:min(len(f.errors), maxErrors)], func(a, b *Error) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	return f.errors
}
