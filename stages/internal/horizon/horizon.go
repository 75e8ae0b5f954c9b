// Package horizon reads the horizons that workstations export, and puts them on a
// survey's grid.
package horizon

import (
	"context"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// Operators returns the operators of this family.
func Operators() []stages.Operator { return []stages.Operator{horizon()} }

func horizon() stages.Operator {
	return stages.Operator{
		Name:    "horizon",
		Family:  "Maps and horizons",
		Summary: "Read a horizon file onto the input's grid, as a map",
		Doc: "It reads columns, OpendTect, OpenWorks, Charisma, IESX, IRAP and ZMAP+, and tells them apart by their " +
			"content. The input lends its grid and its unit, but not its outline. What is ambiguous is refused, " +
			"with the parameter that settles it. [Maps](maps.md#horizon-files) has the rules.",
		Needs: "its input's grid",
		Grid:  stages.NewGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "path", Kind: stages.Path, Access: stages.Reads, Required: true, Doc: "the file to read"},
			{Name: "name", Kind: stages.Text, Doc: "which horizon, if the file has several"},
			{Name: "columns", Kind: stages.Text, Count: stages.Any, Choices: append(roleNames(), "skip"), Doc: "what each column of numbers holds"},
			{Name: "unit", Kind: stages.Text, Choices: []string{"ms", "s", "m", "ft"}, Doc: "the unit of the file's values, if not the one that it states or else the survey's"},
			{Name: "negate", Kind: stages.Bool, Doc: "whether to change the sign of the values"},
			{Name: "fill", Kind: stages.Length, Range: stages.Above(0), Choices: []string{"all"}, Doc: "the widest gap to interpolate across"},
		},
		Check: checkColumns,
		Build: func(s *stages.Stage, a *stages.Args) error {
			r, grid := requestOf(a), s.Geometry
			if r.fill > 0 && !math.IsInf(r.fill, 1) && grid.Map == (volume.Map{}) {
				return a.Errorf("fill", "a length needs coordinates, and the input has none; `all` needs none")
			}
			s.Geometry = grid.AsMap(grid.Samples.Unit)
			s.Open = &stages.Open{Path: r.path, Source: func(ctx context.Context, opts volume.ReadOptions) (volume.Source, error) {
				return r.open(ctx, &grid, opts)
			}}
			return nil
		},
	}
}

// A request is the parameters of a stage.
type request struct {
	path, name, unit string
	columns          []string
	sign             float64 // 0 if it is not given
	fill             float64
}

func requestOf(a *stages.Args) request {
	r := request{path: a.Text("path"), name: a.Text("name"), unit: a.Text("unit"), columns: a.Texts("columns"), fill: a.Float("fill")}
	if a.Text("fill") == "all" {
		r.fill = math.Inf(1)
	}
	if a.Bool("negate") {
		r.sign = -1
	} else if a.Has("negate") {
		r.sign = 1
	}
	return r
}

func checkColumns(a *stages.Args) error {
	if !a.Has("columns") {
		return nil
	}
	given := a.Texts("columns")
	for n, word := range given {
		if word != "skip" && slices.Contains(given[:n], word) {
			return a.Errorf("columns", "%s is there twice; write skip for a column that is not needed", word)
		}
	}
	if l := layoutOf(given); l[z] < 0 || !l.has(inline) && !l.has(x) {
		return a.Errorf("columns", "needs z, and either inline and crossline or x and y")
	}
	return nil
}
