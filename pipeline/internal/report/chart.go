package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/seispipe/pipe/planner"
)

const mebibyte = 1 << 20

// A chart is marks on two axes that start at zero, placed in pixels.
type chart struct {
	Title, Note    string
	Width, Height  float64
	XLabel, YLabel string
	XTicks, YTicks []tick
	Lines          []line
	Bars           []bar
	Dots           []dot

	// Left, Right, Top and Bottom are the frame; xMost and yMost are the data at its far sides.
	Left, Right, Top, Bottom float64
	xMost, yMost             float64
}

type tick struct {
	At    float64
	Label string
}

type line struct{ Class, Points string }

type bar struct {
	X, Y, Width, Height float64
	Class, Tip          string
}

type dot struct {
	X, Y float64
	Tip  string
}

func newChart(width, height, xMost, yMost float64) *chart {
	c := &chart{Width: width, Height: height, Left: 56, Right: width - 16, Top: 8, Bottom: height - 40, xMost: cmp.Or(xMost, 1), yMost: cmp.Or(yMost, 1)}
	c.XTicks, c.YTicks = ticks(c.xMost, c.x), ticks(c.yMost, c.y)
	return c
}

func (c *chart) x(value float64) float64 { return pixel(c.Left + value/c.xMost*(c.Right-c.Left)) }
func (c *chart) y(value float64) float64 { return pixel(c.Bottom - value/c.yMost*(c.Bottom-c.Top)) }

func pixel(at float64) float64 { return math.Round(10*at) / 10 }

func ticks(most float64, place func(float64) float64) (ticks []tick) {
	for _, t := range (plot.DefaultTicks{}).Ticks(0, most) {
		if !t.IsMinor() {
			ticks = append(ticks, tick{place(t.Value), strconv.FormatFloat(t.Value, 'g', 6, 64)})
		}
	}
	return ticks
}

func (c *chart) addLine(class string, points ...[2]float64) {
	var text strings.Builder
	for _, p := range points {
		fmt.Fprintf(&text, "%g,%g ", c.x(p[0]), c.y(p[1]))
	}
	c.Lines = append(c.Lines, line{class, text.String()})
}

// overTime returns a chart of the time for which the passes ran, and the function
// that takes a time of the timeline to its axis.
func (p *Page) overTime(height, yMost float64) (*chart, func(float64) float64) {
	start, end := math.Inf(1), 0.0
	for _, s := range p.Timeline.Spans {
		start, end = min(start, s.Start), max(end, s.End)
	}
	unit, name := 1.0, "Seconds"
	if end-start > 600 {
		unit, name = 60, "Minutes"
	}
	const width = 1100
	c := newChart(width, height, (end-start)/unit, yMost)
	c.XLabel = name + " since the first chunk began"
	return c, func(at float64) float64 { return (min(max(at, start), end) - start) / unit }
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
	c, at := p.overTime(260, 1.08*float64(most)/unit)
	c.YLabel = name
	if budget := float64(p.Plan.Budget) / unit; showBudget {
		c.addLine("budget", [2]float64{0, budget}, [2]float64{c.xMost, budget})
	} else {
		c.Note = "far above the chart"
	}
	var predicted, measured [][2]float64
	for number, pass := range p.Plan.Passes {
		start, end := math.Inf(1), 0.0
		for _, s := range p.Timeline.Spans {
			if s.Pass == number {
				start, end = min(start, s.Start), max(end, s.End)
			}
		}
		if peak := float64(pass.Memory.Peak()) / unit; start <= end {
			predicted = append(predicted, [2]float64{at(start), peak}, [2]float64{at(end), peak})
		}
	}
	// A reading stands for the time since the one before it.
	from := 0.0
	for _, r := range p.Timeline.Memory {
		measured = append(measured, [2]float64{from, float64(r.Bytes) / unit}, [2]float64{at(r.At), float64(r.Bytes) / unit})
		from = at(r.At)
	}
	c.addLine("area", slices.Concat([][2]float64{{0, 0}}, measured, [][2]float64{{from, 0}})...)
	c.addLine("measured", measured...)
	c.addLine("predicted", predicted...)
	return c
}

// workerChart shows when each worker was busy.
func (p *Page) workerChart() *chart {
	workers := 0
	for _, s := range p.Timeline.Spans {
		workers = max(workers, s.Worker+1)
	}
	const tallest, lettered = 480, 16
	row := min(24, tallest/float64(workers))
	c, at := p.overTime(48+row*float64(workers), 1)
	c.YLabel, c.YTicks = "Worker", nil
	first := 1
	if p.OnCluster {
		c.YLabel, first = "Task", 0 // as Slurm and the logs count them
	}
	for worker := 0; worker < workers; worker += int(math.Ceil(lettered / row)) {
		c.YTicks = append(c.YTicks, tick{pixel(c.Top + row*(float64(worker)+0.5)), strconv.Itoa(first + worker)})
	}
	for _, s := range p.Timeline.Spans {
		x := c.x(at(s.Start))
		c.Bars = append(c.Bars, bar{
			X: x, Y: pixel(c.Top + row*(float64(s.Worker)+0.1)), Width: pixel(max(c.x(at(s.End))-x-0.5, 0.5)), Height: pixel(0.8 * row),
			Class: passColour(s.Pass), Tip: fmt.Sprintf("pass %d, %s", s.Pass+1, planner.FormatSeconds(s.End-s.Start)),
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
	fitted := func(p planner.Point) float64 { return max(m.Alpha*p.Voxels+m.Beta*p.Area+m.Gamma, 0) / mebibyte }
	var most float64
	for _, p := range m.Points {
		most = max(most, fitted(p), float64(p.Peak)/mebibyte)
	}
	c := newChart(270, 180, 1.1*most, 1.1*most)
	c.Title, c.XLabel, c.YLabel = title, "Fitted MiB", "Measured MiB"
	c.Note = fmt.Sprintf("%v\nR² %.4f, %s", m, m.R2, m.Class)
	c.addLine("predicted", [2]float64{}, [2]float64{most, most})
	for _, p := range m.Points {
		c.Dots = append(c.Dots, dot{c.x(fitted(p)), c.y(float64(p.Peak) / mebibyte), fmt.Sprintf("%v: %s", p.Shape, planner.FormatSize(p.Peak))})
	}
	return c
}
