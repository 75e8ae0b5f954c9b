// Package qc holds the operators that draw pictures.
//
// One sweep copies a bounded selection of samples into its tally, and the
// picture is drawn from that alone.
package qc

import (
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

const (
	family  = "Input and output"
	anyKind = stages.Volumes | stages.Maps | stages.Gathers
	// drawingBytes is the resident memory that drawing a page of the usual height
	// adds: the canvas, the PNG encoder, the fonts, the code and its garbage.
	drawingBytes = 14 << 20
)

// Operators returns the operators of this family.
func Operators() []stages.Operator { return []stages.Operator{qcOperator(), rgbOperator()} }

func qcOperator() stages.Operator {
	return stages.Operator{
		Name:    "qc",
		Family:  family,
		Summary: "Draw a volume, a map or gathers, and pass the input on",
		Doc: "A volume gets three slices: the middle ones unless told, or the nearest to those named. A 2D line gets one wide " +
			"section. Gathers get four of their number, from along the middle or the named line, and their fold. Maps and time slices are drawn " +
			"to scale if the survey has coordinates. What is large is thinned to the size of the picture, and absent traces are beige. The " +
			"histogram counts up to 90,000 samples from all over the input, and the spectrum is the mean over " +
			"about 2,000 traces, each less its mean and scaled to the same energy. The range under the title is exact.\n\n" +
			"`auto` colours are cyclic for angles that fill a circle (±180, ±π or 0 to 360), diverging for data " +
			"of both signs, and otherwise sequential. Without `limits`, they span the 1st to the 99th percentile " +
			"of the samples, less the zeros of traces; diverging colours are centred on zero. [Pictures](pictures.md) has examples.",
		Needs: "one sweep of the input",
		Grid:  stages.SameGrid,
		Takes: anyKind,
		Params: slices.Concat([]stages.Param{pathParam()}, cutParams(), []stages.Param{
			{Name: "colours", Doc: "the colour map", Kind: stages.Text, Default: auto,
				Choices: []string{auto, diverging, sequential, cyclic, grey}},
			{Name: "limits", Doc: "the values at the two ends of the colour bar", Count: 2,
				Range: stages.Between(-math.MaxFloat32, math.MaxFloat32)},
			titleParam(),
			{Name: "label", Doc: "what the colour bar measures, with its unit; a horizon's is known", Kind: stages.Text},
			{Name: "horizons", Doc: "maps to draw on the sections of a volume", Kind: stages.Result, Count: stages.Any,
				Takes: stages.Maps, Fit: stages.OneGrid},
			{Name: "velocity", Doc: "picked velocities to draw on the panels of a scan", Kind: stages.Result, Fit: stages.OneGrid},
			{Name: "compare", Doc: "a result to show beside the input, with their difference", Kind: stages.Result,
				Takes: anyKind, Fit: stages.OneGrid},
		}),
		Check: check,
		Build: build,
	}
}

func pathParam() stages.Param {
	return stages.Param{Name: "path", Doc: "the PNG file to write", Kind: stages.Path, Access: stages.WritesReport, Required: true}
}

func titleParam() stages.Param {
	return stages.Param{Name: "title", Doc: "the heading; without one, the file's name", Kind: stages.Text}
}

func cutParams() []stages.Param {
	return []stages.Param{
		{Name: "inline", Doc: "the inline to show", Kind: stages.Integer},
		{Name: "crossline", Doc: "the crossline to show", Kind: stages.Integer},
		{Name: "time", Doc: "the time slice to show, in ms unless a unit is given", Kind: stages.Position},
		{Name: "depth", Doc: "the depth slice to show, for depth data", Kind: stages.Position},
	}
}

func check(a *stages.Args) error {
	if path := a.Text("path"); !strings.EqualFold(filepath.Ext(path), ".png") {
		return a.Errorf("path", "the picture is a PNG, so %q must end in .png", path)
	}
	if limits := a.Floats("limits"); a.Has("limits") && float32(limits[0]) >= float32(limits[1]) {
		return a.Errorf("limits", "the first must be less than the second, but they are %g and %g", limits[0], limits[1])
	}
	if count := len(a.Texts("horizons")); count > len(trackColours()) {
		return a.Errorf("horizons", "there are colours for %d, not %d; draw the rest in another picture", len(trackColours()), count)
	}
	return survey.CheckDomain(a)
}

func build(s *stages.Stage, a *stages.Args) error {
	g := s.Inputs[stages.Input]
	at, err := cutOf(g, a)
	if err != nil {
		return err
	}
	inputs, d := []stages.Field{stages.Input}, fullDetail()
	other, compared := a.Field("compare")
	if compared {
		if s.Inputs[other].Kind != g.Kind {
			return a.Errorf("compare", "%s is not of the input's kind; compare two volumes, two maps or two sets of gathers", a.Text("compare"))
		}
		inputs, d = append(inputs, other), detail{sections: 1, gathers: 1, across: 360, down: rowHeight, slice: 90_000, whole: 120_000, scatter: 45_000}
	}
	collectors, sweep := collect(g, at, d, inputs...)
	p := picture{collector: collectors[0], style: style{title: titleOf(a), label: a.Text("label"), colours: a.Text("colours"), limits: a.Floats("limits")}}
	p.scan = a.Has("velocity") || isSpeed(g.Gathers.OffsetUnit)
	if p.overlay, err = overlayOf(p.collector, a); err != nil {
		return err
	}
	if p.overlay.mark != nil {
		s.Sweeps = append(s.Sweeps, p.overlay.sweep)
	}
	if s.Sweeps, s.Report = append(s.Sweeps, sweep), report(a, p); compared {
		s.Report = report(a, comparison{p, collectors[1], a.Text("compare")})
	}
	return nil
}

// fullDetail is that of a picture of one result.
func fullDetail() detail {
	return detail{sections: 2, gathers: 4, across: 600, down: 512, slice: 90_000, whole: 400_000, scatter: 90_000}
}

func cutOf(g volume.Geometry, a *stages.Args) (c cut, err error) {
	axes, err := survey.AxesFor(g, a)
	if err != nil {
		return c, err
	}
	for n, axis := range axes {
		if c.at[n], c.given[n] = axis.Count/2, a.Has(axis.Name); !c.given[n] {
			continue
		}
		switch index := axis.Index(a.Float(axis.Name)); {
		case g.Kind == volume.MapKind:
			return c, a.Errorf(axis.Name, "a map is drawn whole; `crop` it to see a part")
		case g.Kind == volume.GatherKind && n == 2:
			return c, a.Errorf(axis.Name, "gathers have no %s slice; `crop` them to see a part, or `stack` them", axis.Name)
		case index < 0 || index > float64(axis.Count-1):
			return c, a.Errorf(axis.Name, "%.10g lies outside the input, which has %v", a.Float(axis.Name), axis)
		default:
			c.at[n] = int(math.Round(index))
		}
	}
	return c, nil
}

// overlayOf returns the zero overlay if none is asked for.
func overlayOf(c *collector, a *stages.Args) (overlay, error) {
	first, hasHorizons := a.Field("horizons")
	velocity, hasVelocity := a.Field("velocity")
	_, hasSections := c.views[0].(*section)
	switch unit := c.geometry.Gathers.OffsetUnit; {
	case hasHorizons && !hasSections:
		return overlay{}, a.Errorf("horizons", "they are drawn on the sections of a volume, and the input has none; give `qc` a volume with `from`")
	case hasVelocity && (unit == "" || unit == volume.Degrees):
		return overlay{}, a.Errorf("velocity", "it is drawn on the panels of `velocity_scan`, and the input is not such gathers; give `qc` those with `from`")
	case hasHorizons:
		var inputs []stages.Field
		for n := range a.Texts("horizons") {
			inputs = append(inputs, first+stages.Field(n))
		}
		return horizons(c, inputs, a.Texts("horizons")), nil
	case hasVelocity:
		return pick(c, velocity, a.Text("velocity")), nil
	}
	return overlay{}, nil
}

func titleOf(a *stages.Args) string {
	if a.Has("title") {
		return a.Text("title")
	}
	name := filepath.Base(a.Text("path"))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// A style is what the user chose about the look of a picture.
type style struct {
	title, label, colours string
	limits                []float64 // nil, or two
}

// A drawing is a page that is drawn from the tally of a stage's last sweep.
type drawing interface {
	height() int
	draw(w io.Writer, t stages.Tally, facts []float64) error
}

func report(a *stages.Args, d drawing) *stages.Report {
	// A taller page has more on it, and each horizon leaves the garbage of its strokes.
	const rowBytes, horizonBytes = 8 * pageWidth, 640 << 10
	more := rowBytes*max(d.height()-pageHeight, 0) + horizonBytes*len(a.Texts("horizons"))
	return &stages.Report{Path: a.Text("path"), Heap: drawingBytes + int64(more), Write: d.draw}
}
