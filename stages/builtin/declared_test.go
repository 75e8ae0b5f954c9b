package builtin_test

import (
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

// What is left undeclared would be learnt by building on a made-up survey.
func TestPathsAndGridsAreDeclaredTruly(t *testing.T) {
	r, input := builtin.Registry(), volume.Numbered(volume.Shape{9, 9, 99})
	for _, op := range r.Operators {
		for _, p := range op.Params {
			if (p.Kind == stages.Path) != (p.Access != 0) && p.Kind != stages.Speed { // which may be a pick file
				t.Errorf("%s: %s must have an Access if it is a Path, and only then", op.Name, p.Name)
			}
		}
		if op.Source != (op.Grid == 0) {
			t.Errorf("%s must have a Grid unless it is a source", op.Name)
		}
		s, err := r.Build(stages.Spec{Operator: op.Name}, input)
		if err != nil || op.Source {
			continue // it has a required parameter
		}
		want := stages.SameGrid
		if s.Select != nil {
			want = stages.PartOfGrid
		} else if s.Geometry != input {
			want = stages.NewGrid
		}
		if op.Grid != want {
			t.Errorf("%s declares Grid %d, but with its defaults it gives %d", op.Name, op.Grid, want)
		}
	}
}
