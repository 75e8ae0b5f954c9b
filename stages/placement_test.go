package stages_test

import (
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

func TestSurveysThatLieApartAreWarnedOf(t *testing.T) {
	type xy = [2]float64
	at := func(east, north float64, inline, crossline xy) volume.Map {
		return volume.Map{Origin: xy{500_000 + east, 6_000_000 + north}, Inline: inline, Crossline: crossline}
	}
	north, east, none := xy{0, 25}, xy{12.5, 0}, xy{}
	cube, line, trace := volume.Shape{5, 9, 4}, volume.Shape{1, 9, 4}, volume.Shape{1, 1, 4}
	for name, c := range map[string]struct {
		shape volume.Shape
		a, b  volume.Map
		want  string // the distance, if there is a warning
	}{
		"the same":                       {cube, at(0, 0, north, east), at(0, 0, north, east), ""},
		"kilometres apart":               {cube, at(0, 0, north, east), at(3000, 4000, north, east), "5000.0"},
		"within half the long side":      {cube, at(0, 0, north, east), at(0, 12, north, east), ""},
		"past half the long side":        {cube, at(0, 0, north, east), at(0, 13, north, east), "13.0"},
		"past half the short side":       {cube, at(0, 0, north, east), at(7, 0, north, east), "7.0"},
		"turned about the first trace":   {cube, at(0, 0, north, east), at(0, 0, xy{25, 0}, xy{0, -12.5}), "200.0"},
		"wider bins":                     {cube, at(0, 0, north, east), at(0, 0, north, xy{25, 0}), "100.0"},
		"no coordinates in the first":    {cube, volume.Map{}, at(0, 0, north, east), ""},
		"no coordinates in the second":   {cube, at(0, 0, north, east), volume.Map{}, ""},
		"no coordinates":                 {cube, volume.Map{}, volume.Map{}, ""},
		"lines that nearly coincide":     {line, at(0, 0, none, east), at(0, 6, none, east), ""},
		"parallel lines":                 {line, at(0, 0, none, east), at(0, 7, none, east), "7.0"},
		"a line shot the other way":      {line, at(0, 0, none, east), at(100, 0, none, xy{-12.5, 0}), "100.0"},
		"a line and a cube's inline":     {line, at(0, 0, none, east), at(0, 12, north, east), ""},
		"traces with rounded positions":  {trace, at(0, 0, none, none), at(1, 1, none, none), ""},
		"traces apart":                   {trace, at(0, 0, none, none), at(30, 40, none, none), "50.0"},
		"a trace inside a cube's corner": {trace, at(0, 0, none, none), at(5, 10, north, east), ""},
	} {
		a, b := volume.Numbered(c.shape), volume.Numbered(c.shape)
		a.Map, b.Map = c.a, c.b
		// The stage's own input has no coordinates, and must not hide the others.
		spec := stages.Spec{Operator: "expr", Args: map[string]any{"expression": "x + a - b"}}
		s, err := builtin.Registry().Build(spec, volume.Numbered(c.shape), a, b)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := strings.Join(s.Warnings, "\n")
		warned := strings.HasPrefix(got, "a and b ") && strings.Contains(got, "up to "+c.want+" apart") && strings.Contains(got, "`regrid`")
		if c.want == "" && got != "" || c.want != "" && !warned {
			t.Errorf("%s: got %q, want a distance of %q", name, got, c.want)
		}
	}
}
