// Package zmap reads and writes ZMAP+ grids, and reads the headers of ZMAP+ points.
package zmap

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/volume"
)

// A Header is the part of a file between its two lines that start with @.
type Header struct {
	// Grid places the nodes: an inline is a column of them, from north to south, and
	// the first is in the west. It is zero for points.
	Grid volume.Geometry
	// Columns says what each column of points holds: x, y, z, id or "".
	Columns []string
	// Nulls holds the numbers that stand for no value.
	Nulls []float64

	width int
}

const maxHeaderFields = 4096

// ReadHeader reads up to the first value. It returns nil if the file is not ZMAP+,
// and has then used up some lines.
func ReadHeader(lines *text.Lines) (*Header, error) {
	for next(lines) {
		first := fields(strings.ToUpper(lines.Text()))
		if !strings.HasPrefix(first[0], "@") || len(first) < 2 || first[1] != "GRID" && first[1] != "DATA" {
			break
		}
		var rows [][]string
		for count := 0; next(lines) && count < maxHeaderFields; count += len(rows[len(rows)-1]) {
			if !strings.HasPrefix(strings.TrimSpace(lines.Text()), "@") {
				rows = append(rows, fields(lines.Text()))
				continue
			}
			if first[1] == "DATA" {
				return pointsHeader(rows), nil
			}
			h, err := gridHeader(rows)
			if err != nil {
				return nil, lines.Errorf("in the ZMAP+ header that ends here, %w", err)
			}
			return h, nil
		}
		return nil, cmp.Or(lines.Err(), lines.Errorf("the ZMAP+ header has no line @ to end it"))
	}
	return nil, nil
}

// next moves to the next line that is neither blank nor a comment.
func next(lines *text.Lines) bool {
	for lines.Next() {
		line := strings.TrimSpace(lines.Text())
		signed := len(line) > 1 && line[0] == '+' && line[1] >= '0' && line[1] <= '9'
		if line != "" && line[0] != '!' && (line[0] != '+' || signed) {
			return true
		}
	}
	return false
}

func fields(line string) []string {
	list := strings.Split(line, ",")
	for n := range list {
		list[n] = strings.TrimSpace(list[n])
	}
	return list
}

func pointsHeader(rows [][]string) *Header {
	h := &Header{}
	for _, row := range rows {
		if len(row) < 3 {
			continue
		}
		h.Columns = append(h.Columns, map[string]string{"1": "x", "2": "y", "3": "z", "35": "id"}[row[2]])
		if len(row) > 7 && row[2] == "3" {
			h.addNull(row[7])
		}
	}
	return h
}

func (h *Header) addNull(field string) {
	if null, err := strconv.ParseFloat(field, 64); err == nil {
		h.Nulls = append(h.Nulls, null)
	}
}

func gridHeader(rows [][]string) (*Header, error) {
	if len(rows) < 2 || len(rows[0]) < 3 {
		return nil, errors.New("the lines that give the null value and the size are missing")
	}
	h := &Header{}
	h.width, _ = strconv.Atoi(rows[0][0]) // it matters only if values touch
	h.addNull(rows[0][1])
	h.addNull(rows[0][2])
	var v [6]float64
	size := slices.DeleteFunc(slices.Concat(rows[1:]...), func(field string) bool { return field == "" })
	for n := range v {
		var err error
		if n >= len(size) {
			return nil, errors.New("the size needs six numbers: rows, columns, and the limits of x and y")
		}
		if v[n], err = strconv.ParseFloat(size[n], 64); err != nil || !(math.Abs(v[n]) < 1e12) {
			return nil, fmt.Errorf("%.40q is not a size or a limit", size[n])
		}
	}
	ny, nx, west, east, south, north := v[0], v[1], v[2], v[3], v[4], v[5]
	if nx < 2 || ny < 2 || nx != math.Trunc(nx) || ny != math.Trunc(ny) || west >= east || south >= north {
		return nil, fmt.Errorf("%g x %g nodes over x %g to %g and y %g to %g are not a grid", nx, ny, west, east, south, north)
	}
	h.Grid = volume.Numbered(volume.Shape{int(nx), int(ny), 1}).AsMap("")
	h.Grid.Map = volume.Map{
		Origin: [2]float64{west, north}, Inline: [2]float64{(east - west) / (nx - 1), 0}, Crossline: [2]float64{0, (south - north) / (ny - 1)},
	}
	return h, h.Grid.Check()
}

// Values returns a function that gives each value of a grid in turn, with NaN for a
// null, and then [io.EOF].
func (h *Header) Values(lines *text.Lines) func() (float64, error) {
	var rest []string
	return func() (float64, error) {
		if len(rest) == 0 {
			if !next(lines) {
				return 0, cmp.Or(lines.Err(), io.EOF)
			}
			rest = h.split(lines.Text())
		}
		v, err := strconv.ParseFloat(strings.TrimSpace(rest[0]), 64)
		if err != nil {
			return 0, lines.Errorf("%.40q is not a number", rest[0])
		}
		if rest = rest[1:]; slices.ContainsFunc(h.Nulls, func(null float64) bool { return float32(null) == float32(v) }) {
			v = math.NaN()
		}
		return v, nil
	}
}

// split cuts a line at its blanks, or by width if values touch.
func (h *Header) split(line string) []string {
	words := strings.Fields(line)
	touch := func(word string) bool {
		if len(word) <= h.width {
			return false
		}
		_, err := strconv.ParseFloat(word, 64)
		return err != nil || !strings.Contains(word, ".")
	}
	if h.width < 1 || !slices.ContainsFunc(words, touch) {
		return words
	}
	words = words[:0]
	for line = strings.TrimRight(line, " \t"); line != ""; {
		n := min(h.width, len(line))
		words, line = append(words, line[:n]), line[n:]
	}
	return words
}
