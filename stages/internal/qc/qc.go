// Package qc holds the operator that draws a picture of a volume.
//
// One sweep copies a bounded selection of samples into its tally, and the
// picture is drawn from that alone.
package qc

import (
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// drawingBytes is the resident memory that drawing adds: the canvas, the PNG
// encoder, the fonts, the code and its garbage.
const drawingBytes = 14 << 20

// Operators returns the qc operator.
func Operators() []stages.Operator {
	return []stages.Operator{{
		Name:    "qc",
		Family:  "Input and output",
		Summary: "Draw three slices, the spectrum and the histogram, and pass the volume on",
		Doc: "The slices are the middle ones unless told, or the nearest to those named; a 2D line gets one wide " +
			"section. Large slices are thinned to the size of the picture, and absent traces are beige. The " +
			"histogram counts up to 90,000 samples from all over the volume, and the spectrum is the mean over " +
			"about 2,000 traces, each less its mean and scaled to the same energy. The range under the title is exact.\n\n" +
			"`auto` colours are cyclic for angles that fill a circle (±180, ±π or 0 to 360), diverging for data " +
			"of both signs, and otherwise sequential. Without `limits`, they span the 1st to the 99th percentile " +
			"of the non-zero samples; diverging colours are centred on zero.",
		Needs: "one sweep of the volume",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "path", Doc: "the PNG file to write", Kind: stages.Path, Access: stages.WritesReport, Required: true},
			{Name: "inline", Doc: "the inline to show", Kind: stages.Integer},
			{Name: "crossline", Doc: "the crossline to show", Kind: stages.Integer},
			{Name: "time", Doc: "the time slice to show, in ms unless a unit is given", Kind: stages.Position},
			{Name: "depth", Doc: "the depth slice to show, for depth data", Kind: stages.Position},
			{Name: "colours", Doc: "the colour map", Kind: stages.Text, Default: auto,
				Choices: []string{auto, diverging, sequential, cyclic, grey}},
			{Name: "limits", Doc: "the values at the two ends of the colour bar", Count: 2,
				Range: stages.Between(-math.MaxFloat32, math.MaxFloat32)},
			{Name: "title", Doc: "the heading; without one, the file's name", Kind: stages.Text},
		},
		Check: check,
		Build: build,
	}}
}

func check(a *stages.Args) error {
	if path := a.Text("path"); !strings.EqualFold(filepath.Ext(path), ".png") {
		return a.Errorf("path", "the picture is a PNG, so %q must end in .png", path)
	}
	if limits := a.Floats("limits"); a.Has("limits") && float32(limits[0]) >= float32(limits[1]) {
		return a.Errorf("limits", "the first must be less than the second, but they are %g and %g", limits[0], limits[1])
	}
	return survey.CheckDomain(a)
}

func build(s *stages.Stage, a *stages.Args) error {
	path := a.Text("path")
	style := style{title: a.Text("title"), colours: a.Text("colours"), limits: a.Floats("limits")}
	if !a.Has("title") {
		style.title = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	axes, err := survey.AxesFor(s.Geometry, a)
	if err != nil {
		return err
	}
	var at [3]int
	for n, axis := range axes {
		at[n] = axis.Count / 2
		if a.Has(axis.Name) {
			index := axis.Index(a.Float(axis.Name))
			if index < 0 || index > float64(axis.Count-1) {
				return a.Errorf(axis.Name, "%.10g lies outside the input, which has %v", a.Float(axis.Name), axis)
			}
			at[n] = int(math.Round(index))
		}
	}
	c := newCollector(axes, at)
	s.Sweeps = []stages.Sweep{c.sweep()}
	s.Report = &stages.Report{Path: path, Heap: drawingBytes, Write: func(w io.Writer, t stages.Tally, facts []float64) error {
		return drawPicture(w, c, style, t.Sums, interval{facts[0], facts[1]})
	}}
	return nil
}

// A style is what the user chose about the look of a picture.
type style struct {
	title, colours string
	limits         []float64 // nil, or two
}
