package spectrum

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/stages/internal/columns"
)

// A waveletRow is the numbers on one line.
type waveletRow struct {
	numbers []float64
	place   error // says "line N: "
}

func (r waveletRow) errorf(format string, args ...any) error {
	return fmt.Errorf("%w%s", r.place, fmt.Sprintf(format, args...))
}

// A waveletFile is the rows of a file, and what stands above them.
type waveletFile struct {
	rows  []waveletRow
	title string
	names []columns.Name // of the numbers in a row
	gap   error          // about the first line of text among the rows
	lost  error          // about a last title that may be a row with a bad time
}

func readWaveletFile(data []byte) (f waveletFile, err error) {
	rows, count := columns.NewReader(text.NewLines(bytes.NewReader(data)), 1), 0
	rows.Rewrite = func(line string) string {
		if len(f.rows) == 0 && isTitle(line) {
			if f.title, f.lost = strings.ToLower(line), nil; endsInAmplitude(line) {
				f.lost = rows.Errorf("%.40q has an amplitude but no time; mend it, or start it with # if it is a title", line)
			}
			return "# " + line
		}
		if before, _, _ := strings.Cut(line, "#"); strings.Trim(before, " \t\",;") != "" {
			return before
		}
		return line
	}
	var aside error
	rows.Aside = func(line string) {
		if line = strings.TrimLeft(line, " \t\",;"); len(f.rows) > 0 && !strings.HasPrefix(line, "#") {
			aside = rows.Errorf("%.40q is not a number; mend or remove the line", line)
		}
	}
	for rows.Next() {
		row, used := waveletRow{place: rows.Errorf("")}, usedColumns(rows)
		if count += len(used); len(f.rows) == longestWavelet || count > 2*longestWavelet {
			return f, row.errorf("the wavelet is past the limit of %d samples; is this the right file?", longestWavelet)
		}
		for _, column := range used {
			v := rows.Number(column)
			if math.IsNaN(v) && rows.Err() == nil {
				return f, row.errorf("column %d has no value; mend the row", column+1)
			}
			row.numbers = append(row.numbers, v)
		}
		if f.gap == nil {
			f.gap = aside
		}
		f.rows = append(f.rows, row)
	}
	if f.names = rows.Names(); len(f.names) > 2 {
		f.names = slices.DeleteFunc(slices.Clone(f.names), func(n columns.Name) bool { return !isWanted(n) })
	}
	return f, rows.Err()
}

func isWanted(n columns.Name) bool { return n.Word == "z" || strings.HasPrefix(n.Word, "amp") }

// usedColumns returns the two that are headed time and amplitude, or else all that are filled.
func usedColumns(rows *columns.Reader) (used []int) {
	for column, name := range rows.Names() {
		if isWanted(name) {
			used = append(used, column)
		}
	}
	if len(used) == 2 {
		return used
	}
	used = used[:0]
	for column := range rows.Len() {
		used = append(used, column)
	}
	for len(used) > 1 && rows.Text(len(used)-1) == "" {
		used = used[:len(used)-1]
	}
	return used
}

func fieldsOf(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|\"", r) })
}

// endsInAmplitude reports whether a line ends in a number that is set apart as a column is.
func endsInAmplitude(line string) bool {
	fields := fieldsOf(line)
	last := fields[len(fields)-1]
	_, err := strconv.ParseFloat(last, 64)
	return err == nil && len(fields) <= 3 && (strings.Contains(last, ".") || strings.ContainsAny(strings.TrimRight(line, ",; \t"), ",;|\t"))
}

// isTitle reports whether a line above the first row is text. Unlike that of most tables,
// a wavelet's title often holds numbers, as in "30 Hz Ricker".
func isTitle(line string) bool {
	words := 0
	for n, field := range fieldsOf(line) {
		if strings.HasPrefix(field, "#") {
			break
		}
		if strings.EqualFold(field, "nan") || !strings.ContainsFunc(field, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' }) {
			continue
		}
		if words++; words > 1 || n == 0 && !strings.ContainsAny(field[:1], "0123456789+-.") {
			return true
		}
	}
	return false
}
