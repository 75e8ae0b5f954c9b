package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

const maxLine = 1 << 20

// Lines decodes a file as [Decode] does, but a line at a time, so that it may be of
// any size. A line of over 1 MiB is an error.
type Lines struct {
	// Wrap has a line past that limit cut at a blank instead.
	Wrap bool

	scanner *bufio.Scanner
	line    string
	number  int64
	cut     bool // the line goes on
	err     error
}

// NewLines returns the lines of r.
func NewLines(r io.Reader) *Lines {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(2) // a fault recurs on the first line
	r = buffered
	if source := encodingOf(head); source != encoding.Nop && source != charmap.Windows1252 {
		r = source.NewDecoder().Reader(r)
	}
	l := &Lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, 64<<10), maxLine)
	l.scanner.Split(l.split)
	return l
}

func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data)
	switch {
	case end >= 0 && (data[end] == '\n' || end+2 < len(data) || atEOF):
		l.cut = false
		for _, ending := range []string{"\r\r\n", "\r\n"} {
			if bytes.HasPrefix(data[end:], []byte(ending)) {
				return end + len(ending), data[:end], nil
			}
		}
		return end + 1, data[:end], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	case l.Wrap && len(data) == maxLine:
		if end = bytes.LastIndexAny(data, " \t"); end >= 0 {
			l.cut = true
			return end + 1, data[:end], nil
		}
	}
	return 0, nil, nil
}

// lineEnd is bytes.IndexAny for CR and LF, which is several times slower.
func lineEnd(data []byte) int {
	for n, c := range data {
		if c <= '\r' && (c == '\n' || c == '\r') {
			return n
		}
	}
	return -1
}

// Next moves to the next line, and reports whether there is one.
func (l *Lines) Next() bool {
	goesOn := l.cut
	if l.err != nil || !l.scanner.Scan() {
		return false
	}
	if !goesOn {
		l.number++
	}
	if l.line = l.scanner.Text(); strings.IndexByte(l.line, 0) >= 0 {
		l.err = l.Errorf("it is binary, where text is needed; is this the right file?")
		return false
	}
	if !utf8.ValidString(l.line) {
		l.line, _ = charmap.Windows1252.NewDecoder().String(l.line) // it replaces what is invalid
	}
	l.line = strings.TrimRight(strings.TrimPrefix(l.line, "\ufeff"), "\x1a")
	return true
}

// Text returns the line, without its ending.
func (l *Lines) Text() string { return l.line }

// Errorf returns an error that names the line.
func (l *Lines) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

// Err returns what ended the lines early, if anything did.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is past the limit of 1 MiB; is this the right file?", l.number+1)
	}
	return errors.Join(l.err, l.scanner.Err())
}
