package qc

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// The layout, in pixels. Panels stand above the charts, or a map beside them.
const (
	pageWidth, pageHeight   = 1500, 960
	left, right, gap        = 92, 1464, 92
	panelsTop, panelsBottom = 112, 624
	chartsTop, pageMargin   = 716, 60
	barWidth, barGap        = 18, 96
	mapRight                = 960
	foldHeight              = 130 // that a fold map adds to the charts
)

// A picture shows one result.
type picture struct {
	*collector
	style   style
	overlay overlay
	// scan is set if the traces of its gathers stand for velocities. They then have no
	// fold or spectrum worth drawing.
	scan bool
}

func (p picture) height() int {
	if p.fold != nil && !p.scan {
		return pageHeight + foldHeight
	}
	return pageHeight
}

func (p picture) draw(w io.Writer, t stages.Tally, facts []float64) error {
	page, values := newPage(pageWidth, p.height()), p.population(t)
	scale := values.scaleFor(p.geometry, p.style)
	if p.scan && p.style.limits == nil && values.extremes.span() > 0 {
		scale.interval = values.extremes // the peaks are all that matters
	}
	page.writeHeading(p.style.title, append(p.summary(t), values.describe(p.geometry)))
	page.drawKey(p.overlay.names)
	panels := p.panels(t, scale, facts)
	charts := image.Rect(left, chartsTop, right, p.height()-pageMargin)
	histogram := func(frame image.Rectangle) { page.drawHistogram(frame, "Histogram", values, scale, scale.interval) }
	scales := []colourScale{scale}

	switch {
	case p.geometry.Kind == volume.MapKind && isLine(p.geometry):
		page.drawProfile(image.Rect(left, panelsTop, right, panelsBottom), "2D line", p.views[0].(*plan), t, scale)
		histogram(charts)
	case p.scan:
		page.drawRow(charts.Max.Y, panels, scale)
	case len(panels) == 1 && panels[0].wide:
		frame := image.Rect(left, panelsTop, mapRight, charts.Max.Y)
		page.drawValues(frame, panels[0], scale)
		bar := page.drawBar(frame, scale)
		histogram(image.Rect(bar.Max.X+gap, panelsTop, right, panelsTop+320))
	default:
		page.drawRow(panelsBottom, panels, scale)
		frames := columns(charts, 1, 1)
		if p.fold != nil {
			frames = columns(charts, 1, 1, 1.3)
			scales = append(scales, p.drawFold(page, frames[2], t))
		}
		page.drawSpectra(frames[0], t, p.collector)
		histogram(frames[1])
	}
	return page.encode(w, scales...)
}

// drawRow draws panels across the page, with their bar.
func (p page) drawRow(bottom int, panels []panel, scale colourScale) {
	area := image.Rect(left, panelsTop, right-barWidth-barGap, bottom)
	for n, frame := range framesOf(area, panels) {
		p.drawValues(frame, panels[n], scale)
	}
	p.drawBar(area, scale)
}

// panels returns those that have something to show. Any that measure the same thing
// across share one range, as gathers do their offsets.
func (p picture) panels(t stages.Tally, scale colourScale, facts []float64) (panels []panel) {
	for n, v := range p.views {
		if shown, ok := v.panel(t, scale.blend); ok {
			if p.overlay.mark != nil {
				p.overlay.mark(&shown, n, t, facts)
			}
			panels = append(panels, shown)
		}
	}
	for n := range panels {
		for _, other := range panels {
			if x := &panels[n].x; x.label == other.x.label {
				x.interval = x.join(other.x.interval)
			}
		}
	}
	return panels
}

// drawFold draws the fold as a map, or along a line, and returns its colours.
func (p picture) drawFold(page page, frame image.Rectangle, t stages.Tally) colourScale {
	scale := colourScale{interval: interval{0, float64(p.geometry.Gathers.Fold)}, anchors: anchors(sequential), label: "Traces", whole: true}
	if isLine(p.geometry) {
		page.drawProfile(frame, "Fold", p.fold, t, scale)
		return scale
	}
	frame.Max.X -= barWidth + barGap
	fold, _ := p.fold.panel(t, scale.blend)
	page.drawValues(frame, fold, scale)
	page.drawBar(frame, scale)
	return scale
}

// describe gives the exact range of the values.
func (p population) describe(g volume.Geometry) string {
	text := fmt.Sprintf("values %.6g to %.6g", p.extremes.low, p.extremes.high)
	if g.Kind == volume.MapKind {
		return withUnit(text, g.Samples.Unit)
	}
	return text
}

// scaleFor returns the colours of a result, labelled with what it is known to measure.
func (p population) scaleFor(g volume.Geometry, style style) colourScale {
	s := p.scale(style)
	switch unit := g.Samples.Unit; {
	case g.Kind == volume.MapKind && unit != "":
		if s.label, s.downwards = named("Depth", unit), true; unit == volume.Milliseconds {
			s.label = named("Time", unit)
		}
		if s.name == sequential { // highs in the structure are bright
			slices.Reverse(s.anchors)
		}
	case s.name == cyclic && s.span() == 360:
		s.label = "Degrees"
	case s.name == cyclic && s.span() == 2*math.Pi:
		s.label = "Radians"
	}
	s.label = cmp.Or(style.label, s.label)
	return s
}

// columns divides an area into frames that stand side by side, with widths in some ratio.
func columns(area image.Rectangle, shares ...float64) []image.Rectangle {
	var total, before float64
	for _, share := range shares {
		total += share
	}
	edge := func(n int) int { return area.Min.X + n*gap + int(before/total*float64(area.Dx()-gap*(len(shares)-1))) }
	frames := make([]image.Rectangle, len(shares))
	for n, share := range shares {
		from := edge(n)
		before += share
		frames[n] = image.Rect(from, area.Min.Y, edge(n), area.Max.Y)
	}
	return frames
}

func framesOf(area image.Rectangle, panels []panel) []image.Rectangle {
	shares := slices.Repeat([]float64{1}, len(panels))
	for n, p := range panels {
		if p.wide {
			shares[n] = 1.5
		}
	}
	return columns(area, shares...)
}
