package report

import (
	"cmp"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/seispipe/pipe/planner"
)

const mebibyte = 1 << 20

// An rgb is a colour of style.css.
type rgb uint32

const (
	faint     rgb = 0x5f6670
	rule      rgb = 0xe2e5e9
	underlay  rgb = 0xe4ecf5
	measured  rgb = 0x1f5fa8
	predicted rgb = 0xc96a12
	budget    rgb = 0xbb2a2e
)

func passColours() []rgb { return []rgb{measured, 0x1b8a72, predicted, 0x7a4fb0, budget, 0x6f7d1c} }

func (c rgb) RGBA() (r, g, b, a uint32) {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}.RGBA()
}

// A chart is a plot whose axes start at zero, with the words that go round it.
type chart struct {
	Title, Note   string
	Width, Height vg.Length
	plot          *plot.Plot
}

func newChart(width, height vg.Length, xLabel, yLabel string) *chart {
	p, grid := plot.New(), draw.LineStyle{Color: rule, Width: 1}
	p.BackgroundColor, p.X.Label.Text, p.Y.Label.Text = nil, xLabel, yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Padding, axis.Label.Padding = 0, 0, 4
		axis.Color, axis.Tick.Color, axis.Tick.Length = faint, faint, 4
		axis.Tick.Label.Font, axis.Tick.Label.Color = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12}, faint
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = axis.Tick.Label.Font, faint
	}
	p.Add(&plotter.Grid{Vertical: grid, Horizontal: grid})
	return &chart{Width: width, Height: height, plot: p}
}

func (c *chart) addLine(colour rgb, points plotter.XYs, dashes ...vg.Length) {
	if len(points) > 0 {
		c.plot.Add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 2, Dashes: dashes}})
	}
}

// Label describes the chart to those who cannot see it.
func (c *chart) Label() string { return c.plot.Y.Label.Text + " against " + c.plot.X.Label.Text }

// Marks returns the inside of an svg element. The plotting library escapes its text.
func (c *chart) Marks() (template.HTML, error) {
	canvas := vgsvg.New(c.Width, c.Height)
	c.plot.Draw(draw.Crop(draw.New(canvas), 2, -8, 4, -4))
	var file strings.Builder
	if _, err := canvas.WriteTo(&file); err != nil {
		return "", err
	}
	text := file.String()
	return template.HTML(text[strings.Index(text, "<g"):strings.LastIndex(text, "</svg>")]), nil
}

// overTime returns a chart of the time for which the passes ran, and the function
// that takes a time of the timeline to its axis.
func (p *Page) overTime(height vg.Length, yLabel string) (*chart, func(float64) float64) {
	start, end := math.Inf(1), 0.0
	for _, s := range p.Timeline.Spans {
		start, end = min(start, s.Start), max(end, s.End)
	}
	unit, name := 1.0, "Seconds"
	if end-start > 600 {
		unit, name = 60, "Minutes"
	}
	const width = 1100
	c := newChart(width, height, name+" since the first chunk began", yLabel)
	c.plot.X.Max, c.plot.X.Tick.Marker = cmp.Or((end-start)/unit, 1), plot.TickerFunc(everyTick)
	return c, func(at float64) float64 { return (min(max(at, start), end) - start) / unit }
}

// everyTick labels the minor ticks too, for which a wide chart has room.
func everyTick(low, high float64) []plot.Tick {
	ticks := plot.DefaultTicks{}.Ticks(low, high)
	for n, t := range ticks {
		ticks[n].Label = strconv.FormatFloat(t.Value, 'g', 6, 64)
	}
	return ticks
}

// memoryChart plots the measured memory against that predicted for each pass.
func (p *Page) memoryChart() *chart {
	if len(p.Timeline.Memory) == 0 {
		return nil
	}
	most := max(p.Plan.PredictedPeak, p.MeasuredPeak)
	showBudget := p.Plan.Budget <= 4*most // a far greater one would flatten the rest
	if showBudget {
		most = max(most, p.Plan.Budget)
	}
	unit, name := float64(mebibyte), "MiB"
	if most > 4<<30 {
		unit, name = 1<<30, "GiB"
	}
	c, at := p.overTime(260, name)
	c.plot.Y.Max = 1.08 * float64(most) / unit
	level := func(from, to float64, bytes int64) plotter.XYs {
		return plotter.XYs{{X: from, Y: float64(bytes) / unit}, {X: to, Y: float64(bytes) / unit}}
	}
	var planned, readings plotter.XYs
	for number, pass := range p.Plan.Passes {
		start, end := math.Inf(1), 0.0
		for _, s := range p.Timeline.Spans {
			if s.Pass == number {
				start, end = min(start, s.Start), max(end, s.End)
			}
		}
		if start <= end {
			planned = append(planned, level(at(start), at(end), pass.Memory.Peak())...)
		}
	}
	// A reading stands for the time since the one before it.
	from := 0.0
	for _, r := range p.Timeline.Memory {
		readings, from = append(readings, level(from, at(r.At), r.Bytes)...), at(r.At)
	}
	c.plot.Add(&plotter.Line{XYs: readings, FillColor: underlay})
	c.addLine(measured, readings)
	c.addLine(predicted, planned)
	if showBudget {
		c.addLine(budget, level(0, c.plot.X.Max, p.Plan.Budget), 7, 5)
	} else {
		c.Note = "far above the chart"
	}
	return c
}

// workerChart shows when each worker was busy.
func (p *Page) workerChart() *chart {
	workers := 0
	for _, s := range p.Timeline.Spans {
		workers = max(workers, s.Worker+1)
	}
	const tallest, lettered = 480, 16
	row, label, first := min(24, tallest/float64(workers)), "Worker", 1
	if p.OnCluster {
		label, first = "Task", 0 // as Slurm and the logs count them
	}
	c, at := p.overTime(vg.Length(48+row*float64(workers)), label)
	var ticks plot.ConstantTicks
	for worker := 0; worker < workers; worker += int(math.Ceil(lettered / row)) {
		ticks = append(ticks, plot.Tick{Value: float64(worker) + 0.5, Label: strconv.Itoa(first + worker)})
	}
	y := &c.plot.Y
	y.Max, y.Tick.Marker, y.Scale = float64(workers), ticks, plot.InvertedScale{Normalizer: plot.LinearScale{}}
	colours, seam := passColours(), c.plot.X.Max/float64(2*c.Width)
	for _, s := range p.Timeline.Spans {
		middle, from := float64(s.Worker)+0.5, at(s.Start)
		c.plot.Add(&plotter.Line{
			XYs:       plotter.XYs{{X: from, Y: middle}, {X: max(at(s.End)-seam, from+seam), Y: middle}},
			LineStyle: draw.LineStyle{Color: colours[s.Pass%len(colours)], Width: vg.Length(0.75 * row)},
		})
	}
	return c
}

// fits plots each model against the slices that it was fitted to.
func (p *Page) fits() (charts []*chart) {
	add := func(title string, m planner.Model) {
		if len(m.Points) > 0 {
			charts = append(charts, fitChart(title, m))
		}
	}
	for number, pass := range p.Plan.Passes {
		add(fmt.Sprintf("Pass %d", number+1), pass.Model)
	}
	for _, s := range p.Plan.Stages {
		add(fmt.Sprintf("%s, line %d", s.Operator, s.Line), s.Model)
	}
	return charts
}

// fitChart plots measured against fitted, since a model has two variables.
func fitChart(title string, m planner.Model) *chart {
	dots := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: measured, Radius: 3, Shape: draw.CircleGlyph{}}}
	var most float64
	for _, p := range m.Points {
		dot := plotter.XY{X: max(m.Alpha*p.Voxels+m.Beta*p.Area+m.Gamma, 0) / mebibyte, Y: float64(p.Peak) / mebibyte}
		dots.XYs, most = append(dots.XYs, dot), max(most, dot.X, dot.Y)
	}
	c := newChart(270, 180, "Fitted MiB", "Measured MiB")
	c.Title, c.Note = title, fmt.Sprintf("%v\nR² %.4f, %s", m, m.R2, m.Class)
	c.plot.X.Max, c.plot.Y.Max = cmp.Or(1.1*most, 1), cmp.Or(1.1*most, 1)
	c.addLine(predicted, plotter.XYs{{}, {X: most, Y: most}})
	c.plot.Add(dots)
	return c
}
