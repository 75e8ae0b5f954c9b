package qc

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A panel is values over two axes, ready to be coloured.
type panel struct {
	heading, note string
	x, y          ruler
	downwards     bool // y rises down the page
	wide          bool // it deserves more room than a section
	// stretch, if set, is the length of y that must look as long as one of x. The
	// axes then grow to fill the frame, and to leave a margin in pixels.
	stretch, margin float64
	// value is NaN where a trace is absent. Nothing is painted where covers, if it
	// is set, is false.
	value  func(x, y float64) float64
	covers func(x, y float64) bool
	marks  []plot.Plotter
}

// A ruler is one axis of a panel.
type ruler struct {
	interval
	label string
	whole bool // it counts lines or traces
}

func rulerOf(a survey.Axis) ruler {
	return ruler{interval{a.First - a.Step/2, a.At(a.Count-1) + a.Step/2}, named(capitalise(a.Name), a.Unit), a.Unit == ""}
}

func named(quantity string, unit volume.Unit) string {
	if unit == "" {
		return quantity
	}
	return fmt.Sprintf("%s (%s)", quantity, unit)
}

func capitalise(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// set gives a chart's axis at most about count ticks, over a range that holds r.
func (r ruler) set(axis *plot.Axis, shown interval, count int) {
	ticks := roundTicks(shown, count, 0)
	if r.whole {
		ticks = slices.DeleteFunc(roundTicks(shown, count, 1), func(t plot.Tick) bool { return t.Value < r.low || t.Value > r.high })
	}
	setAxis(axis, r.label, shown, ticks)
}

// shown returns the ranges of the axes in a frame of some size.
func (v panel) shown(size image.Point) (x, y interval) {
	if v.stretch == 0 {
		return v.x.interval, v.y.interval
	}
	width, height := float64(size.X), float64(size.Y)
	pixel := max(v.x.span()/(width-2*v.margin), v.y.span()/v.stretch/(height-2*v.margin))
	return v.x.widened(pixel * width), v.y.widened(pixel * v.stretch * height)
}

func (p page) drawPanel(frame image.Rectangle, v panel, colour func(x, y float64) color.RGBA) {
	xs, ys := v.shown(frame.Size())
	chart := newChart()
	chart.Add(v.marks...)
	digits := int(math.Log10(max(-xs.low, xs.high, 1))) + 1
	v.x.set(&chart.X, xs, frame.Dx()/max(55, 8*digits+20))
	v.y.set(&chart.Y, ys, frame.Dy()/45)
	if v.downwards {
		invert(&chart.Y)
	}
	p.paint(frame, func(across, down float64) color.RGBA {
		if !v.downwards {
			down = 1 - down
		}
		x, y := xs.low+across*xs.span(), ys.low+down*ys.span()
		if v.covers != nil && !v.covers(x, y) {
			return white.channels()
		}
		return colour(x, y)
	})
	p.place(frame, v.heading, chart)
	p.write(image.Pt(frame.Min.X, frame.Max.Y+58), 12, faintInk, text.XLeft, v.note)
}

// drawValues draws a panel in the colours of a scale.
func (p page) drawValues(frame image.Rectangle, v panel, s colourScale) {
	p.drawPanel(frame, v, func(x, y float64) color.RGBA { return s.colour(v.value(x, y)) })
}

// A blender interpolates between two values.
type blender func(a, b, weight float64) float64

// bilinear returns the value of a thinned array at fractional indices.
func (mix blender) bilinear(get func(m, n int) float64, first, second thinning, u, v float64) float64 {
	m0, m1, across := first.between(u)
	n0, n1, down := second.between(v)
	return mix(mix(get(m0, n0), get(m0, n1), down), mix(get(m1, n0), get(m1, n1), down), across)
}

// A point is a place on the axes of a chart.
type point [2]float64

func placer(c *draw.Canvas, chart *plot.Plot) func(point) vg.Point {
	toX, toY := chart.Transforms(c)
	return func(p point) vg.Point { return vg.Point{X: toX(p[0]), Y: toY(p[1])} }
}

// dashes mark where other panels cross this one.
type dashes [][2]point

// Plot implements [plot.Plotter].
func (d dashes) Plot(c draw.Canvas, chart *plot.Plot) {
	const dash = 5
	at := placer(&c, chart)
	// Dark and light dashes alternate, so that one of them shows on any colour.
	for n, shade := range []uint8{0, 0xff} {
		style := draw.LineStyle{Color: color.NRGBA{R: shade, G: shade, B: shade, A: 110}, Width: 1,
			Dashes: []vg.Length{dash, dash}, DashOffs: vg.Length(n * dash)}
		for _, line := range d {
			c.StrokeLines(style, []vg.Point{at(line[0]), at(line[1])})
		}
	}
}

// A track is a line that breaks at each NaN. A point by itself is a short dash.
type track struct {
	points []point
	colour rgb
	cased  bool // with a dark edge, to show on any colour
}

// Plot implements [plot.Plotter].
func (t track) Plot(c draw.Canvas, chart *plot.Plot) {
	at := placer(&c, chart)
	var lines [][]vg.Point
	var line []vg.Point
	for _, p := range append(slices.Clip(t.points), point{0, math.NaN()}) {
		if !math.IsNaN(p[0] + p[1]) {
			line = append(line, at(p))
			continue
		}
		if half := (vg.Point{X: 3}); len(line) == 1 {
			line = []vg.Point{line[0].Sub(half), line[0].Add(half)}
		}
		lines, line = append(lines, c.ClipLinesXY(line)...), nil
	}
	t.stroke(c, lines...)
}

func (t track) stroke(c draw.Canvas, lines ...[]vg.Point) {
	if t.cased {
		c.StrokeLines(draw.LineStyle{Color: ink, Width: 3.6}, lines...)
	}
	c.StrokeLines(draw.LineStyle{Color: t.colour, Width: 2}, lines...)
}
