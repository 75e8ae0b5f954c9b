package horizon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// The roles of columns. Each of a pair follows the other.
const (
	inline = iota
	crossline
	x
	y
	z
)

func roleNames() []string { return []string{"inline", "crossline", "x", "y", "z"} }

// A layout holds the column of each role, or -1.
type layout [5]int

func layoutOf(names []string) (l layout) {
	for role, name := range roleNames() {
		l[role] = slices.Index(names, name)
	}
	return l
}

// has reports whether l has the pair that starts with a role.
func (l layout) has(role int) bool { return l[role] >= 0 && l[role+1] >= 0 }

// String formats l as the parameter columns.
func (l layout) String() string {
	words := slices.Repeat([]string{"skip"}, slices.Max(l[:])+1)
	for role, column := range l {
		if column >= 0 {
			words[column] = roleNames()[role]
		}
	}
	return "[" + strings.Join(words, ", ") + "]"
}

var errEnough = errors.New("no more rows are needed")

// findLayout settles what the columns are: by the parameter, by their names, or by
// how their numbers fit the survey.
func (r *reading) findLayout(ctx context.Context) (layout, error) {
	l := layoutOf(r.columns)
	if r.columns != nil {
		return l, nil
	}
	e := evidence{survey: r.survey}
	if r.survey != nil {
		e.ground = survey.GroundOf(*r.survey)
	}
	err := r.scan(ctx, func(t *table) error {
		if e.rows == 0 {
			if l = layoutOf(t.names()); l.has(inline) || l.has(x) {
				return errEnough
			}
		}
		e.add(t)
		return nil
	})
	switch {
	case errors.Is(err, errEnough):
		if l[z] < 0 {
			l[z] = slices.Max(l[:]) + 1
		}
		r.infer("the columns are %v, as the file says", l)
		return l, nil
	case err != nil:
		return l, err
	case r.survey == nil:
		l = e.guess()
		r.infer("the columns look like %v; a survey would show whether they are", l)
		return l, nil
	}
	if l, err = e.decide(); err == nil {
		r.infer("the columns are %v, by how they fit the survey", l)
	}
	return l, err
}

// evidence is what the rows of unnamed columns show.
type evidence struct {
	survey *volume.Geometry
	ground survey.Ground

	rows, wide      int64 // all of them, and those of five columns or more
	pairs           [2]pair
	placed, swapped int64 // on a trace, by the first two columns as lines
}

// A pair is columns 1 and 2, or 3 and 4.
type pair struct {
	survey.Extent
	fractional             bool
	asLines, asCoordinates bool // some row lies in the survey's box
}

func (p pair) whole() bool { return p.Count > 0 && !p.fractional }

func (e *evidence) add(t *table) {
	e.rows++
	e.addPair(&e.pairs[0], t.Number(0), t.Number(1))
	t.Number(2) // which every layout needs
	if t.Len() >= 5 {
		a, _ := t.Try(2)
		b, _ := t.Try(3)
		e.addPair(&e.pairs[1], a, b)
		e.wide++
	}
}

func (e *evidence) addPair(p *pair, a, b float64) {
	if math.IsNaN(a + b) {
		return
	}
	p.Add(a, b)
	whole := a == math.Trunc(a) && b == math.Trunc(b)
	if p.fractional = p.fractional || !whole; e.survey == nil {
		return
	}
	g := e.survey
	if !p.asCoordinates && g.Map != (volume.Map{}) {
		i, j := e.ground.Index(a, b)
		p.asCoordinates = inBox(g, i, j)
	}
	if !whole || p != &e.pairs[0] {
		return
	}
	if i, j := indexOf(g, a, b); inBox(g, i, j) {
		if p.asLines = true; onTrace(i, j) {
			e.placed++
		}
	}
	if i, j := indexOf(g, b, a); inBox(g, i, j) && onTrace(i, j) {
		e.swapped++
	}
}

// indexOf returns the index of an inline and a crossline number.
func indexOf(g *volume.Geometry, il, xl float64) (i, j float64) {
	return (il - float64(g.Inline.First)) / float64(g.Inline.Step), (xl - float64(g.Crossline.First)) / float64(g.Crossline.Step)
}

// inBox reports whether an index is within half a bin of the grid.
func inBox(g *volume.Geometry, i, j float64) bool {
	return i >= -0.5 && i < float64(g.Inline.Count)-0.5 && j >= -0.5 && j < float64(g.Crossline.Count)-0.5
}

func onTrace(i, j float64) bool { return i == math.Trunc(i) && j == math.Trunc(j) }

func (e *evidence) decide() (layout, error) {
	first, second, wide := e.pairs[0], e.pairs[1], 2*e.wide > e.rows
	switch {
	case wide && e.survey.Map == volume.Map{}:
		return layout{}, errors.New("its columns have no names, and the survey has no coordinates to tell them by; " +
			"give `columns`, such as [inline, crossline, z] or [inline, crossline, skip, skip, z]")
	case wide && first.asCoordinates && second.whole() && second.asCoordinates && first.whole():
		return layout{}, errors.New("columns 1 and 2 fit the survey as coordinates, and so do 3 and 4; give `columns`, such as [inline, crossline, x, y, z]")
	case wide && first.asCoordinates && second.whole():
		return layout{2, 3, 0, 1, 4}, nil
	case wide && second.asCoordinates && first.whole():
		return layout{0, 1, 2, 3, 4}, nil
	case first.asLines && first.asCoordinates:
		return layout{}, errors.New("columns 1 and 2 fit the survey both as lines and as coordinates; give `columns: [inline, crossline, z]` or `columns: [x, y, z]`")
	case first.asCoordinates:
		return layout{-1, -1, 0, 1, 2}, nil
	case e.swapped > 0 && e.swapped >= 2*e.placed:
		return layout{}, fmt.Errorf("%d rows lie on the survey with the inline first, and %d with the crossline first; "+
			"give `columns: [crossline, inline, z]`, or `columns: [inline, crossline, z]` if that is right", e.placed, e.swapped)
	case first.asLines:
		return layout{0, 1, -1, -1, 2}, nil
	}
	return layout{}, fmt.Errorf("its first two columns fit the survey neither as lines nor as coordinates: the file has %s, and the survey has %s; "+
		"if this is the right survey, say what they are with `columns`", first.Named("column 1 from", "column 2 from"), extentOf(*e.survey))
}

// guess goes by the numbers alone: those of lines are whole, and smaller than most
// coordinates.
func (e *evidence) guess() layout {
	lines := func(p pair) bool { return p.whole() && max(p.High[0], p.High[1]) < 1e5 }
	coordinates := func(p pair) bool { return p.Count > 0 && min(math.Abs(p.Low[0]), math.Abs(p.Low[1])) > largest }
	switch first, second, wide := e.pairs[0], e.pairs[1], 2*e.wide > e.rows; {
	case wide && lines(first) && coordinates(second):
		return layout{0, 1, 2, 3, 4}
	case wide && !lines(first) && lines(second):
		return layout{2, 3, 0, 1, 4}
	case lines(first):
		return layout{0, 1, -1, -1, 2}
	}
	return layout{-1, -1, 0, 1, 2}
}
