package stages_test

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func TestFormatsShareParameters(t *testing.T) {
	declaring := func(name string, options ...volume.Option) volume.Format {
		return volume.Format{Name: name, Options: &volume.Options{Read: options}}
	}
	var got volume.Values
	r := stages.Registry{
		Operators: []stages.Operator{{
			Name: "open", Source: true,
			Params:  []stages.Param{{Name: "path", Kind: stages.Path}},
			Options: func(o volume.Options) []volume.Option { return o.Read },
			Build:   func(_ *stages.Stage, a *stages.Args) error { got = a.Options(); return nil },
		}},
		Formats: []volume.Format{
			declaring("A",
				volume.Option{Name: "bits", Type: volume.IntegerOption, Min: 1, Max: 8, Doc: "bits to keep"},
				volume.Option{Name: "mode", Choices: []string{"fast"}},
				volume.Option{Name: "level", Type: volume.IntegerOption},
				volume.Option{Name: "flip", Type: volume.BoolOption},
			),
			{Name: "Undeclared"},
			declaring("B",
				volume.Option{Name: "bits", Type: volume.IntegerOption, Min: 4, Max: math.Inf(1), Doc: "bits to drop"},
				volume.Option{Name: "mode", Choices: []string{"small"}},
				volume.Option{Name: "level"},
				volume.Option{Name: "tile", Type: volume.ShapeOption},
				volume.Option{Name: "path", Type: volume.BoolOption},
			),
		},
	}
	_, err := r.Build(stages.Spec{Operator: "open", Args: map[string]any{"path": "a", "bits": 20, "mode": "Fast", "level": "high", "tile": 2}})
	if want := (volume.Values{"bits": 20.0, "mode": "fast", "level": "high", "tile": volume.Shape{2, 2, 2}}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	_, err = r.Build(stages.Spec{Operator: "open", Args: map[string]any{"bits": 0, "mode": "zip"}})
	for _, want := range []string{"bits: must be at least 1", "fast", "small"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
	once := r.List()[0].Help()
	if r.Operators = r.List(); r.List()[0].Help() != once || !strings.Contains(once, "Bits to keep; for B, bits to drop.") {
		t.Errorf("got\n%s\nand then\n%s", once, r.List()[0].Help())
	}
}
