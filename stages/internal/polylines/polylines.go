// Package polylines reads polygons and lines in map coordinates, from columns or
// from ZMAP+ points.
package polylines

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/zmap"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/columns"
)

// A Line is eastings and northings, in order. As a ring it closes itself.
type Line = [][2]float64

// NewLoader returns a loader of files that hold one line or more.
func NewLoader() *stages.Loader[[]Line] { return &stages.Loader[[]Line]{Limit: 16 << 20, Parse: Parse} }

// Parse returns the lines of a file. Each ends at a row 999 999 999 or a new id, or
// in a file with neither, at a blank line. Ids that change at every row name points,
// such as wells, and end nothing.
func Parse(data []byte) ([]Line, error) {
	lines := text.NewLines(bytes.NewReader(data))
	header, err := zmap.ReadHeader(lines)
	if err != nil {
		return nil, err
	}
	var names []columns.Name
	if header == nil {
		lines = text.NewLines(bytes.NewReader(data))
	} else if header.Columns == nil {
		return nil, errors.New("it is a ZMAP+ grid, where points are needed")
	} else {
		for _, word := range header.Columns {
			names = append(names, columns.Name{Word: word})
		}
	}
	var points Line
	var marked, renamed, blank []int // the points that start a line, by each rule
	var lastID string
	rows := columns.NewReader(lines, 2)
	x, y, idColumn := -1, -1, -1
	for rows.Next() {
		if x < 0 {
			x, y, idColumn = roles(append(names, rows.Names()...))
		}
		if endsLine(rows) {
			marked = append(marked, len(points))
			continue
		}
		p := [2]float64{rows.Number(x), rows.Number(y)}
		if rows.Err() == nil && !(math.Abs(p[0]) < 1e12 && math.Abs(p[1]) < 1e12) {
			return nil, rows.Errorf("the point lacks a coordinate; mend or remove it")
		}
		id := rows.Label
		if idColumn >= 0 {
			id += " " + strings.TrimSuffix(rows.Text(idColumn), ".0")
		}
		if id != lastID && len(points) > 0 {
			renamed = append(renamed, len(points))
		}
		if rows.AfterBlank {
			blank = append(blank, len(points))
		}
		points, lastID = append(points, p), id
	}
	switch {
	case rows.Err() != nil:
		return nil, rows.Err()
	case len(points) == 0:
		return nil, errors.New("it has no points: each row needs an x and a y")
	case len(renamed) == len(points)-1:
		renamed, idColumn = nil, -1
	}
	if marked = append(marked, renamed...); marked == nil && idColumn < 0 {
		marked = blank
	}
	slices.Sort(marked)
	var all []Line
	starts := slices.Compact(slices.Concat([]int{0}, marked, []int{len(points)}))
	for n, end := range starts[1:] {
		all = append(all, points[starts[n]:end:end])
	}
	return all, nil
}

// roles returns the columns of x, y and the id, which is -1 if there is none.
func roles(names []columns.Name) (x, y, id int) {
	if x, y = columns.Find(names, "x"), columns.Find(names, "y"); x < 0 || y < 0 {
		return 0, 1, -1
	}
	if id = columns.Find(names, "id"); id < 0 {
		id = columns.Find(names, "name")
	}
	return x, y, id
}

func endsLine(rows *columns.Reader) bool {
	for column := range min(rows.Len(), 3) {
		if v, _ := rows.Try(column); v != 999 && (column < 2 || rows.Text(column) != "") {
			return false
		}
	}
	return rows.Len() > 1
}
