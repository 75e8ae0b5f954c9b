package document

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/seispipe/pipe/io/text"
)

// decode turns a file into the text that YAML is given, and keeps its lines.
func (d *Document) decode(raw []byte) (string, bool) {
	decoded, guessed := text.Decode(raw)
	decoded = strings.TrimRight(decoded, "\x00\x1a") // padding
	// YAML counts these as line breaks, and so must our positions.
	d.lines = strings.Split(strings.NewReplacer("\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(decoded), "\n")
	for n, line := range d.lines {
		d.lines[n] = plainSpaces(line)
	}
	if at, found := d.find(func(r rune) bool { return unicode.IsControl(r) && r != '\t' }); found {
		r, _ := utf8.DecodeRuneInString(d.from(at))
		d.faultf(at, "the file holds the control character %U; a workflow is a YAML text file", r)
		d.lines = nil // not fit to show
		return "", false
	}
	if at, found := d.find(func(r rune) bool { return r >= utf8.RuneSelf }); found && guessed {
		d.Warnings = append(d.Warnings, Fault{at, "the file is not UTF-8, so it was read as Windows-1252"})
	}
	return strings.Join(d.lines, "\n"), true
}

// plainSpaces mends white space that cannot be seen and means nothing: tabs
// before a comment or on an empty line, and the no-break spaces of a web page,
// except between two words, where they may be part of a file's name.
func plainSpaces(line string) string {
	line = strings.TrimRightFunc(line, unicode.IsSpace)
	if comment := strings.TrimSpace(line); strings.HasPrefix(comment, "#") {
		return strings.Repeat(" ", len(line)-len(comment)) + comment
	}
	previous := ' '
	return strings.Map(func(r rune) rune {
		if r == '\u00a0' && strings.ContainsRune(" -:,", previous) {
			r = ' '
		}
		previous = r
		return r
	}, line)
}

// find returns the mark of the first character that matches.
func (d *Document) find(matches func(rune) bool) (Mark, bool) {
	for n, line := range d.lines {
		if at := strings.IndexFunc(line, matches); at >= 0 {
			return d.markAt(n+1, at), true
		}
	}
	return Mark{}, false
}

// Hint names a likely cause of an error on a line that is hard to see: a
// character that a word processor put in, or a decimal comma. It may be empty.
func (d *Document) Hint(line int) string {
	code, _, _ := strings.Cut(d.Line(line), " #")
	for _, r := range code {
		switch {
		case strings.ContainsRune("“”„‘’«»", r):
			return fmt.Sprintf("this line has the typographic quote %c, which YAML does not take for a quote", r)
		case strings.ContainsRune("–—−‑•", r):
			return fmt.Sprintf("this line has %c (%U), which is not a plain -", r, r)
		case strings.ContainsRune("：，", r):
			return fmt.Sprintf("this line has the full-width %c (%U)", r, r)
		case r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)):
			return fmt.Sprintf("this line has a no-break or invisible space (%U); retype it", r)
		}
	}
	for _, warning := range d.Warnings {
		if warning.Line == line && strings.Contains(warning.Message, decimalComma) {
			return warning.Message
		}
	}
	return ""
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
