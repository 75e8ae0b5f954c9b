package columns

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Name heads a column.
type Name struct {
	// Word holds its letters in lower case. Each spelling of inline, crossline, x, y,
	// z, id and name becomes that word.
	Word string
	// Unit is what follows it in brackets, in lower case.
	Unit string
}

// Find returns the first column of a name, or -1.
func Find(names []Name, word string) int {
	return slices.IndexFunc(names, func(n Name) bool { return n.Word == word })
}

// standard returns the word of which some letters are a spelling, or "".
func standard(letters string) string {
	switch letters {
	case "inline", "iline", "il":
		return "inline"
	case "crossline", "xline", "xl":
		return "crossline"
	case "x", "easting", "xutme", "cdpx":
		return "x"
	case "y", "northing", "yutmn", "cdpy":
		return "y"
	case "z", "twt", "time", "depth", "ztvdss":
		return "z"
	case "id", "polyid":
		return "id"
	case "name", "horizon", "horizonname", "surface":
		return "name"
	}
	return ""
}

func nameOf(field string) (name Name) {
	field = strings.ToLower(field)
	if n := strings.IndexAny(field, "(["); n >= 0 {
		field, name.Unit = field[:n], strings.Trim(field[n:], "()[] ")
	} else if n := strings.LastIndexAny(field, "_ "); n > 0 && slices.Contains([]string{"ms", "s", "m", "ft"}, field[n+1:]) {
		field, name.Unit = field[:n], field[n+1:]
	}
	name.Word = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, field)
	if word := standard(name.Word); word != "" {
		name.Word = word
	}
	return name
}

// A header gathers the lines above the first row that may name the columns.
type header struct {
	candidates [][]Name // the latest few
	listed     []Name   // from a line for each column, such as "# 1: Inline"
	names      []Name
	settled    bool
}

const maxCandidates, maxListed = 32, 1000

func (h *header) read(line string) {
	if h.settled {
		return
	}
	line = strings.TrimLeft(line, "#!@ ")
	number, name, _ := strings.Cut(strings.TrimPrefix(line, "Field: "), " ")
	if n, err := strconv.Atoi(strings.TrimSuffix(number, ":")); err == nil && n == len(h.listed)+1 && n <= maxListed {
		h.listed = append(h.listed, nameOf(name))
		return
	}
	fields, _ := split(nil, line)
	if len(fields) > maxListed || slices.ContainsFunc(fields, isNumber) {
		return
	}
	var names []Name
	for _, field := range fields {
		switch name := nameOf(field); {
		case strings.HasSuffix(field, ":"): // as in "Columns: x y z"
			names = nil
		case name.Word == "" && name.Unit != "" && len(names) > 0:
			names[len(names)-1].Unit = name.Unit
		default:
			names = append(names, name)
		}
	}
	h.candidates = append(h.candidates[max(len(h.candidates)-maxCandidates, 0):], names)
}

// settle picks the names, given the first row. Those that place a row on the survey
// come first, and then the nearest line that has a name for each column.
func (h *header) settle(row []string) {
	h.settled = true
	for _, names := range slices.Backward(append(h.candidates, h.listed)) {
		for len(names) > len(row) && names[len(names)-1].Word == "" {
			names = names[:len(names)-1]
		}
		if len(names) <= len(row) && places(names) {
			h.names = names
			return
		}
		if len(names) == len(row) && h.names == nil {
			h.names = names
		}
	}
}

// places reports whether there are names for both lines or both coordinates.
func places(names []Name) bool {
	has := func(word string) bool { return Find(names, word) >= 0 }
	return has("inline") && has("crossline") || has("x") && has("y")
}

// heads reports whether the latest line has a name for each field of a row.
func (h *header) heads(row []string) bool {
	n := len(h.candidates) - 1
	return n >= 0 && len(h.candidates[n]) == len(row) && places(h.candidates[n])
}

// numbersFirst reports whether the names leave no room for a label before a row's numbers.
func (h *header) numbersFirst(row []string) bool {
	return len(h.names) == len(row) && row[len(row)-1] != "" && h.names[0].isNumeric()
}

func (n Name) isNumeric() bool {
	return slices.Contains([]string{"inline", "crossline", "x", "y", "z"}, n.Word)
}

// dropLabel removes the name of the labels' column, which OpendTect leaves out.
func (h *header) dropLabel() {
	if len(h.names) > 0 && !h.names[0].isNumeric() {
		h.names = h.names[1:]
	}
}
