package qc

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A page is a white image on which plots are placed. Its rectangles count
// pixels from the top left.
type page struct {
	image  *image.RGBA
	canvas draw.Canvas
}

func newPage(width, height int) page {
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	// Left to make its own context, vgimg would copy the image.
	context := gg.NewContextForRGBA(pixels)
	context.SetLineCapButt()
	context.InvertY()
	const pointPerPixel = 72
	return page{image: pixels, canvas: draw.New(vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(pointPerPixel)))}
}

func (p page) point(at image.Point) vg.Point {
	return vg.Point{X: vg.Length(at.X), Y: vg.Length(p.image.Rect.Dy() - at.Y)}
}

// write sets a line of text whose anchor is at.
func (p page) write(at image.Point, size vg.Length, colour rgb, align text.XAlignment, line string) {
	p.canvas.FillText(lettering(size, colour, align), p.point(at), oneLine(line))
}

// middleOfLetters centres small letters on a point, where text.YCenter sets them low.
const middleOfLetters text.YAlignment = -0.3

func oneLine(words string) string { return strings.Join(strings.Fields(words), " ") }

func lettering(size vg.Length, colour rgb, align text.XAlignment) text.Style {
	return text.Style{Color: colour, Font: sans(size), XAlign: align, Handler: plot.DefaultTextHandler}
}

func (p page) writeHeading(title string, facts []string) {
	p.write(image.Pt(left, 42), 24, ink, text.XLeft, title)
	p.canvas.FillText(lettering(14, faintInk, text.XLeft), p.point(image.Pt(left, 66)), strings.Join(facts, "   ·   "))
}

// drawKey names the tracks, at the top right.
func (p page) drawKey(names []string) {
	const sample, apart = 24, 18
	at, style := p.point(image.Pt(right, 38)), lettering(15, ink, text.XRight)
	style.YAlign = middleOfLetters
	for n, name := range slices.Backward(names) {
		p.canvas.FillText(style, at, name)
		at.X -= style.Width(name) + 6
		track{colour: trackColours()[n], cased: true}.stroke(p.canvas, []vg.Point{at, at.Sub(vg.Point{X: sample})})
		at.X -= sample + apart
	}
}

// paint fills a frame from a function of the position in it, from 0 to 1
// rightwards and downwards.
func (p page) paint(frame image.Rectangle, colour func(u, v float64) color.RGBA) {
	for y := range frame.Dy() {
		for x := range frame.Dx() {
			p.image.SetRGBA(frame.Min.X+x, frame.Min.Y+y, colour((float64(x)+0.5)/float64(frame.Dx()), (float64(y)+0.5)/float64(frame.Dy())))
		}
	}
}

// place draws a plot so that its data fills the frame, with the axes and the
// heading outside, and frames therefore line up whatever their labels.
func (p page) place(frame image.Rectangle, heading string, chart *plot.Plot) {
	data := vg.Rectangle{Min: p.point(image.Pt(frame.Min.X, frame.Max.Y)), Max: p.point(image.Pt(frame.Max.X, frame.Min.Y))}
	outer := draw.Canvas{Canvas: p.canvas.Canvas, Rectangle: data}
	for range 4 { // the margins depend a little on the size
		got := chart.DataCanvas(outer)
		outer.Min, outer.Max = outer.Min.Add(data.Min.Sub(got.Min)), outer.Max.Add(data.Max.Sub(got.Max))
	}
	chart.Draw(outer)
	p.canvas.SetLineStyle(draw.LineStyle{Color: ink, Width: 1})
	half := vg.Point{X: 0.5, Y: 0.5}
	p.canvas.Stroke(vg.Rectangle{Min: data.Min.Sub(half), Max: data.Max.Add(half)}.Path())
	p.write(frame.Min.Sub(image.Pt(0, 9)), 17, ink, text.XLeft, heading)
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newChart() *plot.Plot {
	chart := plot.New()
	chart.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&chart.X, &chart.Y} {
		axis.Padding, axis.Width, axis.Label.Padding = 0, 0, 4
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = sans(14), ink
		axis.Tick.Label.Font, axis.Tick.Label.Color = sans(13), ink
		axis.Tick.Length, axis.Tick.LineStyle = 5, draw.LineStyle{Color: ink, Width: 1}
		setAxis(axis, "", interval{0, 1}, nil)
	}
	return chart
}

func setAxis(axis *plot.Axis, label string, v interval, ticks plot.ConstantTicks) {
	axis.Label.Text, axis.Min, axis.Max, axis.Tick.Marker = oneLine(label), v.low, v.high, ticks
}

func invert(axis *plot.Axis) { axis.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}} }

// roundTicks returns at most about count ticks on round numbers, no closer
// together than finest.
func roundTicks(v interval, count int, finest float64) plot.ConstantTicks {
	least := max(v.span()/float64(max(count, 2)), finest)
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * decade
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*decade >= least {
			step = multiple * decade
		}
	}
	return ticksEvery(v, step)
}

func ticksEvery(v interval, step float64) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for n := int64(math.Ceil(v.low / step)); float64(n)*step <= v.high; n++ {
		x := float64(n) * step
		ticks = append(ticks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'g', 10, 64)})
	}
	return ticks
}
