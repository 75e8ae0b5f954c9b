package qc

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

const (
	quietest      = -60 // dB
	histogramBins = 100
)

// drawSpectra draws the spectrum of a result, and perhaps that of a second over it.
func (p page) drawSpectra(frame image.Rectangle, t stages.Tally, inputs ...*collector) {
	const heading = "Amplitude spectrum"
	vertical := inputs[0].axes[2]
	label, band := "Frequency (Hz)", interval{0, 500 / vertical.Step}
	if vertical.Unit != volume.Milliseconds {
		label = fmt.Sprintf("Wavenumber (cycles per 1000 %s)", vertical.Unit)
	}
	chart, grid := newChart(), draw.LineStyle{Color: gridLines, Width: 1}
	for n, c := range inputs {
		line := &plotter.Line{LineStyle: draw.LineStyle{Color: []rgb{curve, otherCurve}[n], Width: 1.8}}
		levels := c.spectrum.decibels(t.Sums)
		for bin, level := range levels {
			line.XYs = append(line.XYs, plotter.XY{X: band.high * float64(bin) / float64(len(levels)-1), Y: max(level, quietest)})
		}
		switch {
		case n == 0 && levels == nil:
			p.drawNote(frame, heading, "the traces are constant or too short")
			return
		case n == 0:
			chart.Add(&plotter.Line{XYs: line.XYs, FillColor: underlay}, &plotter.Grid{Vertical: grid, Horizontal: grid}, line)
		case levels != nil:
			chart.Add(line)
		}
	}
	setAxis(&chart.X, label, band, roundTicks(band, frame.Dx()/48, 0))
	setAxis(&chart.Y, "dB", interval{quietest, 3}, ticksEvery(interval{quietest, 0}, 10))
	p.place(frame, heading, chart)
}

// drawProfile draws a plan that is a single line as a curve.
func (p page) drawProfile(frame image.Rectangle, heading string, line *plan, t stages.Tally, scale colourScale) {
	points, along := line.profile(t)
	shown := scale.interval
	for _, at := range points {
		if !math.IsNaN(at[1]) {
			shown = shown.join(interval{at[1], at[1]})
		}
	}
	chart, grid := newChart(), draw.LineStyle{Color: gridLines, Width: 1}
	chart.Add(&plotter.Grid{Vertical: grid, Horizontal: grid}, track{points: points, colour: curve})
	along.set(&chart.X, along.interval, frame.Dx()/70)
	scale.setVertical(&chart.Y, shown.widened(1.08*shown.span()), frame.Dy())
	p.place(frame, heading, chart)
}

// drawBar draws the bar of a scale to the right of a frame, and returns its own.
func (p page) drawBar(beside image.Rectangle, s colourScale) image.Rectangle {
	frame := image.Rect(beside.Max.X+barGap, beside.Min.Y, beside.Max.X+barGap+barWidth, beside.Max.Y)
	p.paint(frame, func(_, down float64) color.RGBA {
		if !s.downwards {
			down = 1 - down
		}
		return s.colour(s.low + down*s.span())
	})
	chart := newChart()
	s.setVertical(&chart.Y, s.interval, frame.Dy())
	p.place(frame, "", chart)
	return frame
}

func (s colourScale) setVertical(axis *plot.Axis, shown interval, pixels int) {
	if setAxis(axis, s.label, shown, s.ticks(shown, max(pixels/55, 5))); s.downwards {
		invert(axis)
	}
}

func (s colourScale) ticks(v interval, count int) plot.ConstantTicks {
	switch {
	case s.name == cyclic && v.span() == 360 && count >= 8:
		return ticksEvery(v, 45)
	case s.whole:
		return roundTicks(v, count, 1)
	}
	return roundTicks(v, count, 0)
}

// drawHistogram draws some values over at least a given range.
func (p page) drawHistogram(frame image.Rectangle, heading string, values population, scale colourScale, least interval) {
	switch {
	case len(values.sorted) == 0 && values.zeros == 0:
		p.drawNote(frame, heading, "no present trace was sampled")
		return
	case len(values.sorted) == 0:
		p.drawNote(frame, heading, "every sample that was counted is zero")
		return
	}
	if zeros := 100 * float64(values.zeros) / float64(values.zeros+len(values.sorted)); zeros >= 0.1 {
		heading += fmt.Sprintf(", without the %.1f%% that are zero", zeros)
	}
	bars := bars{scale: scale}
	bars.interval, bars.percents = histogram(values.sorted, values.bulk(0.001).join(least))
	height := interval{0, 1.06 * max(slices.Max(bars.percents), 0.1)}
	chart := newChart()
	chart.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: gridLines, Width: 1}}, bars)
	setAxis(&chart.X, cmp.Or(scale.label, "Value"), bars.interval, scale.ticks(bars.interval, frame.Dx()/55))
	setAxis(&chart.Y, "% of samples", height, roundTicks(height, 6, 0))
	p.place(frame, heading, chart)
}

// histogram returns the percentage of the values in equal bins that cover at
// least the shown range, and the range that they do cover.
func histogram(values []float64, shown interval) (interval, []float64) {
	count, width := histogramBins, shown.span()/histogramBins
	fractional := func(x float64) bool { return x != math.Round(x) }
	if width > 0.1 && width < 50 && !slices.ContainsFunc(values, fractional) {
		// Bins that held unequal numbers of whole values would draw a comb.
		shown.low, width = math.Floor(shown.low)-0.5, math.Ceil(width)
		count = int(shown.span()/width) + 1
		shown.high = shown.low + float64(count)*width
	}
	percents := make([]float64, count)
	for _, x := range values {
		if x >= shown.low && x <= shown.high {
			percents[min(int((x-shown.low)/width), count-1)] += 100 / float64(len(values))
		}
	}
	return shown, percents
}

// bars is a histogram in the colours of the slices.
type bars struct {
	interval
	percents []float64
	scale    colourScale
}

// Plot implements [plot.Plotter].
func (b bars) Plot(c draw.Canvas, chart *plot.Plot) {
	toX, toY := chart.Transforms(&c)
	width := b.span() / float64(len(b.percents))
	// Whole pixels leave no seams between the bars.
	edge := func(bin int) vg.Length { return vg.Length(math.Round(float64(toX(b.low + float64(bin)*width)))) }
	var outline []vg.Point
	for bin, percent := range b.percents {
		from, to := vg.Point{X: edge(bin), Y: toY(percent)}, vg.Point{X: edge(bin + 1), Y: toY(percent)}
		c.FillPolygon(b.scale.colour(b.low+(float64(bin)+0.5)*width), []vg.Point{{X: from.X, Y: c.Min.Y}, from, to, {X: to.X, Y: c.Min.Y}})
		outline = append(outline, from, to)
	}
	c.StrokeLines(draw.LineStyle{Color: faintInk, Width: 1}, outline)
}

// drawNote says why a frame is empty.
func (p page) drawNote(frame image.Rectangle, heading, note string) {
	p.place(frame, heading, newChart())
	p.write(frame.Min.Add(frame.Size().Div(2)), 14, faintInk, text.XCenter, note)
}
