// Package formula holds the operators that compute a user's expression, or combine
// several results.
//
// The text is parsed and checked by expr-lang (parse.go), lowered to a graph of
// elementwise operations (graph.go), and scheduled as a short program in which
// each instruction is a vector kernel on a row of samples (program.go).
package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

const parameter = "expression"

const family = "Pointwise and geometry"

// Operators returns the operators of this package.
func Operators() []stages.Operator {
	return []stages.Operator{expression(), combine(), headers(), selectTraces()}
}

func expression() stages.Operator {
	return stages.Operator{
		Name:    "expr",
		Called:  []string{"calculator", "math", "formula"},
		Family:  family,
		Summary: "Compute an expression at each sample",
		Doc: "Names are earlier results, `x` (the stage's input), params (`gains[0]` from a list), `inline`, " +
			"`crossline`, `time` in ms or `depth`, `easting`, `northing`, the signed `offset` of gathers, and `pi`. A param with a unit is read in Hz, in ms, or in the " +
			"unit of the depth axis (metres on time data).\n\n" +
			"Operators are `+ - * / % **`, `< <= > >= == !=`, `and`, `or`, `not` and `c ? a : b`. A comparison gives " +
			"1 or 0, and any number but 0 is true. Every number is a float64, so `1/2` is 0.5; `%` has the sign of " +
			"its divisor. A number that is compared with a volume is first rounded as samples are, so " +
			"`x == -999.99` finds that value.\n\n" +
			"Functions are `" + strings.Join(functionNames(), "`, `") + "`. Angles are in radians, `log` is " +
			"natural, and `round` takes ties to even.\n\n" +
			"`mean(a)`, `std(a)`, `rms(a)`, `min(a)` and `max(a)` are statistics of the whole of a result, which is " +
			"swept first: `x / rms(x)`, or `monitor * rms(base) / rms(monitor)`. They take `x` or a name, and leave out " +
			"absent traces.\n\n" +
			"A map is spread down the traces of the volumes, and a volume across each gather. Maps alone give a map, which has no unit. The result " +
			"is absent wherever a name is, except within `present(a)`, which is 1 or 0, and `coalesce(a, b, ...)`, " +
			"which is the first that is present. So to fill gaps write `coalesce(a, 0)`, not `where(present(a), a, 0)`.\n\n" +
			"A NaN or Inf in the result is an error that gives its position. The branch that `where(c, a, b)` " +
			"does not choose may hold them: write `where(b != 0, a / b, 0)`.",
		Takes:  stages.Volumes | stages.Maps,
		Needs:  "one sample",
		Grid:   stages.SameGrid,
		Params: []stages.Param{{Name: parameter, Doc: "what to compute", Kind: stages.Expression, Required: true}},
		Uses: func(a *stages.Args) ([]string, error) {
			f, err := parse(a.Text(parameter), scope{param: a.Param, result: a.HasResult})
			if err != nil {
				return nil, a.Errorf(parameter, "%w", err)
			}
			return f.results, nil
		},
		Check: checkDomain,
		Build: build,
	}
}

// checkDomain refuses an expression of both time and depth, which no survey has.
func checkDomain(a *stages.Args) error {
	f, err := parse(a.Text(parameter), scope{param: a.Param})
	if err != nil {
		return a.Errorf(parameter, "%w", err)
	}
	if slices.Contains(f.names, "time") && slices.Contains(f.names, "depth") {
		return a.Errorf(parameter, "a survey is in time or in depth, so use only one of the two")
	}
	return nil
}

func build(s *stages.Stage, a *stages.Args) error {
	text := a.Text(parameter)
	f, err := parse(text, scope{param: a.Param, result: a.HasResult, unit: s.Geometry.Samples.Unit})
	if err != nil {
		return a.Errorf(parameter, "%w", err)
	}
	g := newGraph()
	names := g.leaves(s)
	for _, name := range f.names {
		if names[name] == nil {
			return a.Errorf(parameter, "%w", lacking(name, s.Geometry))
		}
		if name == "time" {
			_, _, _ = a.Time() // to warn of an assumed interval
		}
	}
	if asksPresence(f.root) {
		s.Outline = g.present(f.root, names).outline
	}
	g.addStep(s, g.lower(f.root, names), fmt.Sprintf("expr %q", text))
	return nil
}

// addStep has a stage compute a value. The title is for errors.
func (g *graph) addStep(s *stages.Stage, result *value, title string) {
	if s.Geometry.Kind == volume.MapKind {
		s.Geometry = s.Geometry.AsMap("")
	}
	g.sweep(s)
	p, geometry := schedule(result, s.Geometry), s.Geometry
	step := stages.Step{Scratch: p.scratch, Run: func(c *stages.Call) error {
		p.run(c)
		return checkFinite(c, geometry, title)
	}}
	if slices.ContainsFunc(s.Inputs, func(input volume.Geometry) bool { return input.Kind != geometry.Kind }) {
		step.Trace, step.Samples = true, geometry.Samples.Count
	}
	s.Add(step, s.Read()...)
}

// input returns the value of one of a stage's inputs.
func (g *graph) input(s *stages.Stage, n int) *value {
	if s.Inputs[n].Kind != s.Geometry.Kind {
		return g.leaf(spread, n)
	}
	return g.leaf(samples, n)
}

// leaves returns the value of each name that a stage's expression may use.
func (g *graph) leaves(s *stages.Stage) map[string]*value {
	names := map[string]*value{}
	for n, axis := range survey.Axes(s.Geometry) {
		if n < 2 || s.Geometry.Kind != volume.MapKind {
			names[axis.Name] = g.leaf(coordinate, n)
		}
	}
	if s.Geometry.Map != (volume.Map{}) {
		names["easting"], names["northing"] = g.leaf(position, 0), g.leaf(position, 1)
	}
	if gathers, _ := s.Lifted(); gathers.OffsetUnit != "" {
		names["offset"] = g.leaf(offset, 0)
	}
	for n, name := range append([]string{"x"}, s.Names...) {
		names[name] = g.input(s, n)
	}
	return names
}

// lacking says why a built-in name has no value on a grid.
func lacking(name string, g volume.Geometry) error {
	switch axis := survey.Axes(g)[2]; {
	case name == "easting" || name == "northing":
		return fmt.Errorf("%s needs coordinates, and the stage's input has none", name)
	case name == "offset":
		return errors.New("offset needs gathers whose traces have offsets")
	case g.Kind == volume.MapKind:
		return fmt.Errorf("%s is the sample axis, and maps alone have none; name a volume too, or give the stage one with `from`", name)
	default:
		return fmt.Errorf("%s is the sample axis, but the stage's input is in %s (%s)", name, axis.Name, axis.Unit)
	}
}

func checkFinite(c *stages.Call, g volume.Geometry, title string) error {
	for j := range c.Out[0].Rows {
		row := c.Out[0].Row(j)
		if k := kernels.FirstNonFinite(row); k >= 0 && c.Live[j] {
			return volume.BadData(title, "gives %v at %s; guard what overflows or is undefined, "+
				"as in where(b != 0, a / b, 0)", row[k], g.Where(c.At[0], c.At[1]+j, c.At[2]+k))
		}
	}
	return nil
}
