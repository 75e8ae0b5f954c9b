package qc

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A section is a thinned inline or crossline, stored column by column.
type section struct {
	geometry      volume.Geometry
	at            [3]int
	along         int // the lateral axis that runs across it
	columns, rows thinning
	cells         cells
}

func newSection(l *layout, g volume.Geometry, c cut, along, across, down int) *section {
	s := &section{geometry: g, at: c.at, along: along, columns: thin(g.Shape()[along], across), rows: thin(g.Samples.Count, down)}
	s.cells = l.cells(s.columns.kept * s.rows.kept)
	return s
}

// column returns the column that covers a position, if it lies on the section, and
// how far it is from the column's own trace.
func (s *section) column(i, j int) (column int, distance int64, on bool) {
	position := [2]int{i, j}
	if position[1-s.along] != s.at[1-s.along] {
		return 0, 0, false
	}
	column, distance = s.columns.cell(position[s.along])
	return column, distance, true
}

func (s *section) add(t stages.Tally, i, j int, trace []float32) {
	if column, distance, on := s.column(i, j); on && distance == 0 {
		for row := range s.rows.kept {
			s.cells.set(t.Sums, column*s.rows.kept+row, trace[s.rows.index(row)])
		}
	}
}

func (s *section) panel(t stages.Tally, mix blender) (panel, bool) {
	axes := survey.Axes(s.geometry)
	across, normal := axes[s.along], axes[1-s.along]
	line := normal.Name + " " + normal.Label(s.at[1-s.along])
	p := panel{heading: capitalise(line), x: lateralRuler(s.geometry, s.along), y: rulerOf(axes[2]), downwards: true}
	switch {
	case isUnnumbered(s.geometry):
		p.heading = "2D line"
	case isLine(s.geometry):
		p.heading = "2D line, " + line
	default:
		x, y := across.At(s.at[s.along]), axes[2].At(s.at[2])
		p.marks = append(p.marks, dashes{{{x, p.y.low}, {x, p.y.high}}, {{p.x.low, y}, {p.x.high, y}}})
	}
	get := func(column, row int) float64 { return s.cells.get(t.Sums, column*s.rows.kept+row) }
	p.value = func(x, y float64) float64 {
		return mix.bilinear(get, s.columns, s.rows, across.Index(x), axes[2].Index(y))
	}
	return p, true
}

// isUnnumbered reports whether g is a 2D line that is no inline of a survey. Its
// crosslines then stand for its CDPs or its traces.
func isUnnumbered(g volume.Geometry) bool { return g.Inline.Count == 1 && g.Inline.First <= 1 }

func lateralRuler(g volume.Geometry, axis int) ruler {
	r := rulerOf(survey.Axes(g)[axis])
	if axis == 1 && isUnnumbered(g) {
		if r.label = "CDP or trace number"; g.Kind == volume.GatherKind {
			r.label = groupName(g)
		}
	}
	return r
}
