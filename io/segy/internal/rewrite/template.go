package rewrite

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/volume"
)

// maxTemplateBytes is far more than 40 lines take in any encoding.
const maxTemplateBytes = 64 << 10

var placeholder = regexp.MustCompile(`\{[A-Za-z_]+\}`)

// fillTemplate returns the cards that the user's template makes.
func (r *Rewriter) fillTemplate(c Contents) ([]string, error) {
	lines, err := readTemplate(r.text)
	if err == nil {
		lines, err = r.fill(lines, r.values(c))
	}
	if err != nil {
		return nil, &volume.DataError{Path: r.text, Err: err}
	}
	return lines, nil
}

func readTemplate(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxTemplateBytes+1))
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case len(raw) > maxTemplateBytes:
		return nil, fmt.Errorf("it is past the limit of %d bytes for the template of a text header; is it the right file?", maxTemplateBytes)
	}
	decoded, _ := text.Decode(raw)
	if dumped, encoding := header.Text(raw); len(raw) == header.TextBytes && (encoding == "EBCDIC" || !strings.Contains(decoded, "\n")) {
		decoded = header.Wrap(dumped) // it was cut from a SEG-Y file
	}
	// Word processors put these in place of what was typed.
	plain := strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "−", "-", "…", "...", "\u00a0", " ")
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(plain.Replace(norm.NFC.String(decoded)), " \t\n"), "\n") {
		lines = append(lines, expandTabs(strings.TrimRight(line, " \t")))
	}
	if lines = lines[max(slices.IndexFunc(lines, func(line string) bool { return line != "" }), 0):]; lines[0] == "" {
		return nil, errors.New("the template of the text header is empty")
	}
	return lines, nil
}

func expandTabs(line string) string {
	var out []rune
	for _, c := range line {
		if c != '\t' {
			out = append(out, c)
			continue
		}
		for out = append(out, ' '); len(out)%8 != 0; {
			out = append(out, ' ')
		}
	}
	return string(out)
}

// values returns what each placeholder stands for. Those of several lines must stand alone.
func (r *Rewriter) values(c Contents) map[string][]string {
	axis, lines := r.geometry.Samples, r.Lines()
	length := func(v float64) []string { return []string{fmt.Sprintf("%.9g %s", v, upper(axis.Unit))} }
	bytes := func(f header.Field) []string {
		if f.Byte == 0 {
			return []string{"NONE"}
		}
		return []string{f.String()}
	}
	return map[string][]string{
		"inlines": {r.lineRange(0)}, "crosslines": {r.lineRange(1)},
		"inline_bytes": bytes(lines[0]), "crossline_bytes": bytes(lines[1]),
		"traces": {strconv.FormatInt(c.Traces, 10)}, "samples": {strconv.Itoa(axis.Count)},
		"interval": length(axis.Interval), "first_sample": length(axis.First), "last_sample": length(axis.At(axis.Count - 1)),
		"domain": {r.domain()}, "format": {r.format()},
		"corners": r.corners(), "history": r.history,
	}
}

// fill expands the placeholders, and numbers the lines unless the user has.
func (r *Rewriter) fill(template []string, values map[string][]string) ([]string, error) {
	numbered := header.Numbered(template[0])
	var lines []string
	for n, line := range template {
		if at := strings.IndexFunc(line, func(c rune) bool { return !header.Encodable(c) }); at >= 0 {
			return nil, fmt.Errorf("line %d: a text header cannot hold %q; use Latin letters", n+1, []rune(line[at:])[0])
		}
		if numbered && line == "" {
			continue // it has no number, so it is only a gap between cards
		}
		expanded, err := expand(line, values)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n+1, err)
		}
		if body := expanded[0]; numbered && len([]rune(body)) > header.Columns && !isBlock(line) {
			return nil, fmt.Errorf("line %d comes to %d characters, but a line of a text header has %d; shorten it", n+1, len([]rune(body)), header.Columns)
		}
		switch {
		case !numbered:
			lines = append(lines, wrapAll(expanded)...)
		case isBlock(line):
			for _, line := range wrapAll(expanded) {
				lines = append(lines, header.Card(len(lines), line))
			}
		default:
			lines = append(lines, expanded[0])
		}
	}
	if numbered { // blank cards make room for what has grown
		for n := len(lines) - 1; n >= 0 && len(lines) > header.CardCount; n-- {
			if header.CardText(lines[n]) == "" {
				lines = slices.Delete(lines, n, n+1)
			}
		}
		for n, line := range lines {
			lines[n] = header.Renumber(line, n)
		}
	}
	if len(lines) > header.CardCount {
		return nil, fmt.Errorf("it comes to %d lines, but a text header has %d; shorten it", len(lines), header.CardCount)
	}
	cards := r.number(lines)
	if numbered {
		copy(cards, lines)
	}
	return cards, nil
}

// isBlock reports whether a line holds only a placeholder of several lines.
func isBlock(line string) bool {
	return slices.Contains([]string{"{history}", "{corners}"}, strings.ToLower(strings.TrimSpace(header.CardText(line))))
}

// expand returns at least one line.
func expand(line string, values map[string][]string) (lines []string, err error) {
	filled := placeholder.ReplaceAllStringFunc(line, func(found string) string {
		value, ok := values[strings.ToLower(strings.Trim(found, "{}"))]
		if !ok {
			err = fmt.Errorf("unknown placeholder %s; there are {%s}", found, strings.Join(slices.Sorted(maps.Keys(values)), "}, {"))
		}
		if isBlock(line) {
			lines = value
		}
		return strings.Join(value, "; ")
	})
	switch {
	case !isBlock(line):
		lines = []string{filled}
	case len(lines) == 0:
		lines = []string{""}
	}
	return lines, err
}
