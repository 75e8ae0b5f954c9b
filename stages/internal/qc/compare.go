package qc

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot/text"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A comparison has a row for each view, under the names of its columns.
const (
	rowsTop, rowHeight = 144, 420
	chartHeight        = 184
)

// A comparison shows a result, another, and the first less the second.
type comparison struct {
	picture
	other *collector
	name  string // of the other
}

func (c comparison) height() int {
	return rowsTop + len(c.views)*(rowHeight+gap) + chartHeight + pageMargin
}

func (c comparison) draw(w io.Writer, t stages.Tally, facts []float64) error {
	page, values := newPage(pageWidth, c.height()), c.population(t)
	scale := values.scaleFor(c.geometry, c.style)
	less := func(a, b float64) float64 { return a - b }
	if scale.name == cyclic {
		less = func(a, b float64) float64 { return math.Remainder(a-b, scale.span()) }
	}
	differences, rms := c.differences(t, less)
	page.writeHeading(c.style.title, append(c.summary(t), rms))
	page.drawKey(c.overlay.names)

	// A scale that is not centred on zero lends the difference only its span.
	scales, area := []colourScale{scale}, image.Rect(left, rowsTop, right-barWidth-barGap, rowsTop+rowHeight)
	frames := columns(area, 1, 1, 1)
	if scale.low != -scale.high || scale.name == cyclic {
		half := scale.span() / 2
		scales = append(scales, colourScale{interval: interval{-half, half}, anchors: anchors(diverging), label: scale.label})
		area.Max.X -= barWidth + barGap
		frames = columns(area, 1, 1, 1)
		frames[2] = frames[2].Add(image.Pt(barWidth+barGap, 0))
	}
	centred := scales[len(scales)-1]
	for n, name := range []string{"Input", c.name, "Input − " + c.name} {
		page.write(image.Pt(frames[n].Min.X, rowsTop-34), 19, curve, text.XLeft, name)
	}
	ours, theirs := c.panels(t, scale, facts), picture{collector: c.other, overlay: c.overlay}.panels(t, scale, facts)
	for row := range min(len(ours), len(theirs)) {
		a, b, down := ours[row], theirs[row], image.Pt(0, row*(rowHeight+gap))
		b.x = a.x
		page.drawValues(frames[0].Add(down), a, scale)
		page.drawValues(frames[1].Add(down), b, scale)
		page.drawPanel(frames[2].Add(down), a, func(x, y float64) color.RGBA { return centred.colour(less(a.value(x, y), b.value(x, y))) })
	}
	if page.drawBar(frames[2], centred); len(scales) > 1 {
		page.drawBar(frames[1], scale)
	}

	charts := columns(image.Rect(left, c.height()-pageMargin-chartHeight, right, c.height()-pageMargin), 1, 1)
	if c.geometry.Kind == volume.MapKind {
		page.drawHistogram(charts[0], "Histogram of the input", values, scale, scale.interval)
	} else {
		page.drawSpectra(charts[0], t, c.collector, c.other)
		page.write(image.Pt(charts[0].Max.X, charts[0].Min.Y-9), 14, otherCurve, text.XRight, c.name)
	}
	page.drawHistogram(charts[1], "Histogram of the difference", differences, centred, differences.bulk(0.01))
	return page.encode(w, scales...)
}

// differences compares the scattered samples, which come from the same voxels of each
// input. It also says how large they are.
func (c comparison) differences(t stages.Tally, less func(a, b float64) float64) (population, string) {
	var count, squares, ours float64
	p := newPopulation(c.scatter.cells.count, func(n int) float64 {
		a := c.scatter.cells.get(t.Sums, n)
		d := less(a, c.other.scatter.cells.get(t.Sums, n))
		if !math.IsNaN(d) {
			count, squares, ours = count+1, squares+d*d, ours+a*a
		}
		return d
	}, c.geometry.Kind == volume.MapKind)
	if count == 0 {
		return p, "no sample that was counted is in both"
	}
	return p, fmt.Sprintf("rms of the input %.3g, of the difference %.3g", math.Sqrt(ours/count), math.Sqrt(squares/count))
}
