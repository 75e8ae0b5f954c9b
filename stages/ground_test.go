package stages_test

import (
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func TestLengthsAndSpeedsAreReadInTheSurveysUnit(t *testing.T) {
	for _, c := range []struct {
		kind             stages.Kind
		given            any
		ground, vertical volume.Unit
		want             float64
		fault            string
	}{
		{kind: stages.Length, given: "12.5m", want: 12.5},
		{kind: stages.Length, given: "1.2 km", ground: volume.Metres, want: 1200},
		{kind: stages.Length, given: "30.48m", ground: volume.Feet, want: 100},
		{kind: stages.Length, given: 25, ground: volume.Feet, want: 25},
		{kind: stages.Speed, given: "8000ft/s", want: 2438.4},
		{kind: stages.Speed, given: "2.5 KM/S", want: 2500},
		{kind: stages.Speed, given: "3048m/s", vertical: volume.Feet, want: 10000},
		{kind: stages.Speed, given: "3048m/s", ground: volume.Metres, vertical: volume.Feet, want: 3048},
		{kind: stages.Speed, given: 8000, ground: volume.Feet, want: 8000},
		{kind: stages.Speed, given: "2500m", fault: "takes a speed such as 2500m/s, not 2500m"},
		{kind: stages.Speed, given: "-1m/s", fault: "must be above 0"},
		{kind: stages.Speed, given: "2500/s", fault: "takes a speed"},
		{kind: stages.Length, given: "40ms", fault: "takes a length such as 12.5m, not 40ms"},
		{kind: stages.Window, given: "40m/s", fault: "takes an odd count"},
	} {
		var got float64
		registry := stages.Registry{Operators: []stages.Operator{{
			Name: "op", Params: []stages.Param{{Name: "p", Kind: c.kind, Range: stages.Above(0)}},
			Build: func(_ *stages.Stage, a *stages.Args) error { got = a.Float("p"); return nil },
		}}}
		spec, g := stages.Spec{Operator: "op", Args: map[string]any{"p": c.given}}, volume.Numbered(volume.Shape{1, 1, 9})
		if g.LengthUnit = c.ground; c.vertical != "" {
			g.Samples.Unit = c.vertical
		}
		_, _, early := registry.Check(spec)
		_, late := registry.Build(spec, g)
		for _, err := range []error{early, late} {
			if (err != nil) != (c.fault != "") || err != nil && !strings.Contains(err.Error(), c.fault) || got != c.want {
				t.Errorf("%+v: got %v and %v", c, got, err)
			}
		}
	}
}
