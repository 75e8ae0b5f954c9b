package qc

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func channels() [3]string { return [3]string{"red", "green", "blue"} }

func rgbOperator() stages.Operator {
	params := []stages.Param{pathParam()}
	for _, name := range channels() {
		params = append(params, stages.Param{Name: name, Doc: "the result to show in " + name, Kind: stages.Result, Required: true,
			Takes: stages.Volumes | stages.Maps, Fit: stages.OneGrid})
	}
	return stages.Operator{
		Name:    "rgb",
		Family:  family,
		Summary: "Draw a colour blend of three results, and pass the input on",
		Doc: "They are three maps, or three volumes, which are cut as `qc` cuts them. Each colour runs from 0 to the 99th " +
			"percentile of its own result, less the zeros of a volume. The blend is beige where any of the three is absent.",
		Needs:  "one sweep of the three results",
		Grid:   stages.SameGrid,
		Takes:  anyKind,
		Params: slices.Concat(params, cutParams(), []stages.Param{titleParam()}),
		Check:  check,
		Build:  buildBlend,
	}
}

func buildBlend(s *stages.Stage, a *stages.Args) error {
	b := blend{title: titleOf(a), names: s.Names}
	var inputs []stages.Field
	for _, name := range channels() {
		input, _ := a.Field(name)
		if inputs = append(inputs, input); s.Inputs[input].Kind != s.Inputs[inputs[0]].Kind {
			return a.Errorf(name, "%s and %s must both be maps or both be volumes; `extract` makes a map from a volume", a.Text("red"), a.Text(name))
		}
	}
	g := s.Inputs[inputs[0]]
	at, err := cutOf(g, a)
	if err != nil {
		return err
	}
	collectors, sweep := collect(g, at, detail{sections: 2, across: 480, down: 384, slice: 64_000, whole: 190_000, scatter: 20_000}, inputs...)
	b.collectors, s.Sweeps = collectors, []stages.Sweep{sweep}
	s.Report = report(a, b)
	return nil
}

// A blend shows three results as the red, green and blue of one picture.
type blend struct {
	title      string
	names      []string
	collectors []*collector
}

func (b blend) height() int {
	if b.collectors[0].geometry.Kind == volume.MapKind {
		return pageHeight
	}
	return panelsBottom + pageMargin
}

func (b blend) draw(w io.Writer, t stages.Tally, _ []float64) error {
	page := newPage(pageWidth, b.height())
	page.writeHeading(b.title, b.collectors[0].summary(t))
	area := image.Rect(left, panelsTop, right-barWidth-barGap, b.height()-pageMargin)
	var scales [3]colourScale
	var panels [3][]panel
	for n, c := range b.collectors {
		scales[n] = colourScale{interval: interval{0, c.population(t).brightest()}, anchors: []rgb{0, 0xff0000 >> (8 * n)}, label: b.names[n]}
		panels[n] = picture{collector: c}.panels(t, scales[n], nil)
		const apart = 24
		third := (area.Dy() + apart) / 3
		page.drawBar(image.Rect(area.Min.X, area.Min.Y+n*third, area.Max.X, area.Min.Y+(n+1)*third-apart), scales[n])
	}
	for view, frame := range framesOf(area, panels[0]) {
		page.drawPanel(frame, panels[0][view], func(x, y float64) color.RGBA {
			var levels [3]uint8
			for n, scale := range scales {
				share := panels[n][view].value(x, y) / scale.high
				if math.IsNaN(share) {
					return absent.channels()
				}
				levels[n] = uint8(0xff*min(max(share, 0), 1) + 0.5)
			}
			return color.RGBA{R: levels[0], G: levels[1], B: levels[2], A: 0xff}
		})
	}
	return png.Encode(w, page.image)
}

// brightest returns the value that gets a full colour. It is positive.
func (p population) brightest() float64 {
	if len(p.sorted) > 0 {
		if x := stat.Quantile(0.99, stat.Empirical, p.sorted, nil); x > 0 {
			return x
		}
	}
	if p.extremes.high > 0 {
		return p.extremes.high
	}
	return 1
}
