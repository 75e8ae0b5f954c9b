package velocity

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/stages/internal/columns"
)

// Limits on a pick file.
const (
	maxBytes   = 32 << 20
	maxPicks   = 1 << 20
	maxColumns = 16
)

// A table is the numbers of a pick file in any of its forms, with a row for each pick.
type table struct {
	width int
	cells []float64
	lines []int32
	names []columns.Name // of the columns, if the file gives them
	fixed bool           // its form leaves no doubt what they hold
}

func (t *table) row(n int) []float64 { return t.cells[n*t.width:][:t.width] }

func (t *table) add(line int, row ...float64) error {
	if len(t.lines) == maxPicks {
		return lineErrorf(line, "the file is past the limit of %d picks; store so dense a velocity as a volume", maxPicks)
	}
	t.width, t.cells, t.lines = len(row), append(t.cells, row...), append(t.lines, int32(line))
	return nil
}

var (
	parameterLine = regexp.MustCompile(`(?i)\b[tv]nmo\s*=`)
	cardLine      = regexp.MustCompile(`(?i)^\*?(handvel|vfunc)`)
	aroundEquals  = regexp.MustCompile(`\s*=\s*`)
)

// parse reads a pick file, whose content tells its form.
func parse(data []byte) (*table, error) {
	var form func(*source) (*table, error)
	s := newSource(data)
	for form == nil && s.next() {
		if strings.Contains(s.text, "=") && parameterLine.MatchString(s.text) {
			form = readParameters
		} else if !startsAsNumber(s.text) && cardLine.MatchString(s.text) {
			form = readCards
		}
	}
	if form == nil {
		form = readColumns
	}
	s = newSource(data)
	t, err := form(s)
	if s.lines.Err() != nil {
		return nil, s.lines.Err()
	}
	if err == nil && len(t.lines) == 0 {
		err = errors.New("it holds no picks; give columns of time and velocity, HANDVEL or VFUNC cards, or tnmo= and vnmo= lists")
	}
	return t, err
}

// A source gives the lines of a file, less comments and trailing backslashes.
type source struct {
	lines  *text.Lines
	number int
	text   string
}

func newSource(data []byte) *source { return &source{lines: text.NewLines(bytes.NewReader(data))} }

func (s *source) next() bool {
	if !s.lines.Next() {
		return false
	}
	s.number++
	s.text, _, _ = strings.Cut(s.lines.Text(), "#")
	s.text = strings.TrimSpace(strings.TrimRight(s.text, "\\ \t"))
	return true
}

func words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;\"'\u00a0", r) })
}

func startsAsNumber(word string) bool {
	word = strings.TrimLeft(word, "+-.")
	return word != "" && word[0] >= '0' && word[0] <= '9'
}

// readColumns reads a row for each pick.
func readColumns(s *source) (*table, error) {
	t, r, label := &table{}, columns.NewReader(s.lines, 2), ""
	r.Rewrite = func(line string) string {
		s.number++
		if row, _, _ := strings.Cut(line, " #"); startsAsNumber(strings.TrimSpace(row)) {
			line = row
		}
		return strings.TrimSuffix(strings.TrimRight(line, " "), "\\")
	}
	var cells [maxColumns]float64
	for r.Next() {
		// A spreadsheet may end each line with empty cells.
		t.names = r.Names()
		for len(t.names) > 0 && t.names[len(t.names)-1].Word == "" {
			t.names = t.names[:len(t.names)-1]
		}
		width := r.Len()
		for width > max(t.width, len(t.names)) && r.Text(width-1) == "" {
			width--
		}
		switch first := len(t.lines) == 0; {
		case width > maxColumns:
			return nil, r.Errorf("the row has %d columns, past the limit of %d; is this the right file?", width, maxColumns)
		case first:
			label = r.Label
		case width != t.width:
			return nil, r.Errorf("the row has %d columns, but the first has %d; mend or remove it", width, t.width)
		case r.Label != label:
			return nil, r.Errorf("the row is of %.40q, but the first is of %.40q; keep each line's picks in a file of its own", r.Label, label)
		}
		for n := range width {
			cells[n] = math.NaN() // a fault only in a column that is needed
			if v, ok := r.Try(n); ok {
				cells[n] = v
			}
		}
		if err := t.add(s.number, cells[:width]...); err != nil {
			return nil, err
		}
	}
	return t, r.Err()
}
