// Package table reads delimited text in the many forms that spreadsheets save.
package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/seispipe/pipe/io/text"
)

// largest bounds a file, so that a survey named by mistake is not read whole.
const largest = 16 << 20

// A Column is one that the reader wants. Headings match whatever their letter
// case, spacing and punctuation.
type Column struct {
	Name     string
	Aliases  []string
	Optional bool
	Numeric  bool
	Units    []string // what may stand before or after a number
}

// A Row holds the cells of one line, by the names of their columns.
type Row struct {
	Line    int
	path    string
	texts   map[string]string
	numbers map[string]float64
}

// Text returns a cell without its surrounding space.
func (r Row) Text(column string) string { return r.texts[column] }

// Number returns a cell of a numeric column, or 0 if it is empty.
func (r Row) Number(column string) float64 { return r.numbers[column] }

// Errorf returns an error that names the row's file and line.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.path, r.Line, fmt.Errorf(format, args...))
}

// Read returns the rows below the headings. It passes over titles above them,
// blank rows, totals, comments that start with #, and columns that are not wanted.
func Read(path string, columns ...Column) ([]Row, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, largest+1))
	if err != nil {
		return nil, err
	}
	return parse(path, data, columns)
}

func parse(path string, data []byte, columns []Column) ([]Row, error) {
	if len(data) > largest {
		return nil, fmt.Errorf("%s: is over %d MiB, too large for a table", path, largest>>20)
	}
	content, _ := text.Decode(data)
	if strings.ContainsRune(content, 0) {
		return nil, fmt.Errorf("%s: is not text; save the sheet as CSV", path)
	}
	content = strings.NewReplacer("\x1a", "", "\u200b", "").Replace(content) // nobody can see them in a cell
	var best sheet
	for _, separator := range ",;\t|" {
		if s := split(content, separator, columns); len(s.places) > len(best.places) {
			best = s
		}
	}
	var missing []string
	for _, c := range columns {
		if !c.Optional && best.places[c.Name] == nil {
			missing = append(missing, c.Name)
		}
	}
	if len(best.places) == 0 {
		return nil, fmt.Errorf("%s: found no headings; one row must name the columns %s", path, strings.Join(missing, ", "))
	}
	if missing != nil {
		return nil, fmt.Errorf("%s:%d: the headings lack %s; found %q",
			path, best.headings.number, strings.Join(missing, ", "), best.headings.cells)
	}
	rows, err := best.rows(path, columns)
	if err != nil {
		return nil, err
	}
	return rows, readNumbers(rows, columns, best.separator)
}

type line struct {
	number int
	cells  []string
}

// A sheet is a text cut up at one separator.
type sheet struct {
	separator rune
	headings  line
	places    map[string][]int // where each wanted column is
	body      []line
}

// split takes the first line that names the most columns for the headings.
func split(content string, separator rune, columns []Column) sheet {
	s := sheet{separator: separator}
	r := csv.NewReader(strings.NewReader(content))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	for {
		cells, err := r.Read()
		if err != nil { // with lazy quotes, only the end of the text
			return s
		}
		l := line{cells: cells}
		l.number, _ = r.FieldPos(0)
		for n, cell := range cells {
			cells[n] = strings.TrimSpace(cell)
		}
		switch places := locate(cells, columns); {
		case len(places) > len(s.places):
			s.headings, s.places, s.body = l, places, nil
		case !blank(cells) && !aside(cells[0]) && !slices.Equal(cells, s.headings.cells):
			s.body = append(s.body, l)
		}
	}
}

func blank(cells []string) bool { return strings.Join(cells, "") == "" }

// aside reports whether a row's first cell marks it as a comment or a total.
func aside(first string) bool {
	return strings.HasPrefix(first, "#") || slices.Contains([]string{"total", "totals", "subtotal", "grandtotal", "sum"}, plain(first))
}

func locate(cells []string, columns []Column) map[string][]int {
	places := map[string][]int{}
	for n, cell := range cells {
		heading := plain(cell)
		matches := func(name string) bool { return plain(name) == heading }
		for _, c := range columns {
			if matches(c.Name) || slices.ContainsFunc(c.Aliases, matches) {
				places[c.Name] = append(places[c.Name], n)
			}
		}
	}
	return places
}

func plain(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func (s sheet) rows(path string, columns []Column) ([]Row, error) {
	for _, c := range columns {
		if len(s.places[c.Name]) > 1 {
			return nil, Row{path: path, Line: s.headings.number}.Errorf("two columns are %s; remove one", c.Name)
		}
	}
	width := len(s.headings.cells)
	for s.headings.cells[width-1] == "" {
		width--
	}
	var rows []Row
	for _, l := range s.body {
		row := Row{Line: l.number, path: path, texts: map[string]string{}, numbers: map[string]float64{}}
		if len(l.cells) > width && !blank(l.cells[width:]) {
			return nil, row.Errorf("has more cells than the %d headings; put quotes round a cell that holds %q", width, s.separator)
		}
		for _, c := range columns {
			if at := s.places[c.Name]; at != nil && at[0] < len(l.cells) {
				row.texts[c.Name] = l.cells[at[0]]
			}
			if row.texts[c.Name] == "" && !c.Optional {
				return nil, row.Errorf("%s is empty; fill it in, or start the row with # to leave it out", c.Name)
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}
