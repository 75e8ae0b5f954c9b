package qc

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// outlineMargin is the pixels round a grid that its line numbers and the arrow take.
const outlineMargin = 24

// hasGround reports whether a grid covers an area in map coordinates.
func hasGround(g volume.Geometry) bool {
	m := g.Map
	return !isLine(g) && m.Inline[0]*m.Crossline[1] != m.Inline[1]*m.Crossline[0]
}

// An outline is the edge of a grid in map coordinates, with the number of the line on
// each side, and a north arrow.
type outline struct {
	corners [4]point
	sides   [4]string // each from its corner to the next
}

func newOutline(g volume.Geometry, place func(index point) point) outline {
	i, j := float64(g.Inline.Count)-0.5, float64(g.Crossline.Count)-0.5
	return outline{
		corners: [4]point{place(point{-0.5, -0.5}), place(point{-0.5, j}), place(point{i, j}), place(point{i, -0.5})},
		sides: [4]string{
			fmt.Sprint("inline ", g.Inline.First), fmt.Sprint("crossline ", g.Crossline.Last()),
			fmt.Sprint("inline ", g.Inline.Last()), fmt.Sprint("crossline ", g.Crossline.First),
		},
	}
}

func (o outline) rulers(unit volume.Unit) (x, y ruler) {
	var box survey.Extent
	for _, corner := range o.corners {
		box.Add(corner[0], corner[1])
	}
	return ruler{label: named("Easting", unit), interval: interval{box.Low[0], box.High[0]}},
		ruler{label: named("Northing", unit), interval: interval{box.Low[1], box.High[1]}}
}

// Plot implements [plot.Plotter].
func (o outline) Plot(c draw.Canvas, chart *plot.Plot) {
	at := placer(&c, chart)
	middle := at(o.corners[0]).Add(at(o.corners[2])).Scale(0.5)
	for n, side := range o.sides {
		from, to := at(o.corners[n]), at(o.corners[(n+1)%4])
		c.StrokeLine2(draw.LineStyle{Color: faintInk, Width: 1}, from.X, from.Y, to.X, to.Y)
		run, centre := to.Sub(from), from.Add(to).Scale(0.5)
		length := vg.Length(math.Hypot(float64(run.X), float64(run.Y)))
		style := lettering(12, faintInk, text.XCenter)
		if style.Width(side) > length {
			continue
		}
		out := vg.Point{X: run.Y / length, Y: -run.X / length}
		if out.Dot(centre.Sub(middle)) < 0 {
			out = out.Scale(-1)
		}
		// Text is never upside down.
		style.Rotation, style.YAlign = math.Remainder(math.Atan2(float64(run.Y), float64(run.X))-1e-9, math.Pi), middleOfLetters
		c.FillText(style, centre.Add(out.Scale(9)), side)
	}
	tip := c.Max.Sub(vg.Point{X: outlineMargin / 2, Y: 22})
	c.FillPolygon(ink, []vg.Point{tip, tip.Add(vg.Point{X: 7, Y: -28}), tip.Add(vg.Point{Y: -21}), tip.Add(vg.Point{X: -7, Y: -28})})
	c.FillText(lettering(14, ink, text.XCenter), tip.Add(vg.Point{Y: 1}), "N")
}
