package qc

import (
	"math"

	"gonum.org/v1/plot"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

const (
	longestPlan = 1000 // cells on either axis
	// Without coordinates, bins are taken to be square unless a plan would then be
	// this many times as long as it is wide.
	mostOblong = 4
)

// A plan is a map or a slice, seen from above. A cell holds the present trace that
// is nearest its centre, so that picks on every tenth line do not fall between cells.
type plan struct {
	geometry            volume.Geometry
	heading             string
	sample              int // of each trace
	inlines, crosslines thinning
	cells               nearest
	lines               dashes // as indices
}

func newPlan(l *layout, g volume.Geometry, heading string, most int) *plan {
	p := &plan{geometry: g, heading: heading}
	share := math.Sqrt(float64(most) / float64(g.Shape().Traces()))
	p.inlines = thin(g.Inline.Count, min(int(share*float64(g.Inline.Count)), longestPlan))
	p.crosslines = thin(g.Crossline.Count, min(most/p.inlines.kept, longestPlan))
	p.cells = l.nearest(p.inlines.kept * p.crosslines.kept)
	return p
}

// markLine has the panel show where an inline or a crossline lies.
func (p *plan) markLine(axis, index int) {
	from, to := point{-0.5, -0.5}, point{float64(p.inlines.count) - 0.5, float64(p.crosslines.count) - 0.5}
	from[axis], to[axis] = float64(index), float64(index)
	p.lines = append(p.lines, [2]point{from, to})
}

func (p *plan) add(t stages.Tally, i, j int, trace []float32) { p.set(t, i, j, trace[p.sample]) }

func (p *plan) set(t stages.Tally, i, j int, x float32) {
	row, down := p.inlines.cell(i)
	column, across := p.crosslines.cell(j)
	p.cells.offer(t.Maxima, row*p.crosslines.kept+column, down+across, x)
}

func (p *plan) panel(t stages.Tally, mix blender) (panel, bool) {
	g, axes := p.geometry, survey.Axes(p.geometry)
	v := panel{heading: p.heading, x: lateralRuler(g, 1), y: rulerOf(axes[0]), wide: true}
	index := func(x, y float64) (i, j float64) { return axes[0].Index(y), axes[1].Index(x) }
	place := func(at point) point {
		return point{axes[1].First + at[1]*axes[1].Step, axes[0].First + at[0]*axes[0].Step}
	}
	var frame plot.Plotter
	if hasGround(g) {
		ground := survey.GroundOf(g)
		index, place = ground.Index, func(at point) point {
			x, y := ground.Offset(at[0], at[1])
			return point{ground.Origin[0] + x, ground.Origin[1] + y}
		}
		o := newOutline(g, place)
		v.x, v.y = o.rulers(g.LengthUnit)
		v.stretch, v.margin, frame = 1, outlineMargin, o
	} else if long, short := max(g.Inline.Count, g.Crossline.Count), min(g.Inline.Count, g.Crossline.Count); long <= mostOblong*short {
		v.stretch = axes[0].Step / axes[1].Step
	}
	var lines dashes
	for _, line := range p.lines {
		lines = append(lines, [2]point{place(line[0]), place(line[1])})
	}
	if v.marks = append(v.marks, lines); frame != nil {
		v.marks = append(v.marks, frame)
	}
	get := func(row, column int) float64 { return p.cells.get(t.Maxima, row*p.crosslines.kept+column) }
	v.covers = func(x, y float64) bool {
		i, j := index(x, y)
		return i >= -0.5 && j >= -0.5 && i <= float64(p.inlines.count)-0.5 && j <= float64(p.crosslines.count)-0.5
	}
	v.value = func(x, y float64) float64 {
		i, j := index(x, y)
		return mix.bilinear(get, p.inlines, p.crosslines, i, j)
	}
	return v, true
}

// profile returns the values of a plan that is a single line, and the axis along it.
func (p *plan) profile(t stages.Tally) (points []point, along ruler) {
	axis, cells := 1, p.crosslines
	if p.inlines.count > 1 {
		axis, cells = 0, p.inlines
	}
	numbers := survey.Axes(p.geometry)[axis]
	for n := range cells.kept {
		points = append(points, point{numbers.At(cells.index(n)), p.cells.get(t.Maxima, n)})
	}
	return points, lateralRuler(p.geometry, axis)
}
