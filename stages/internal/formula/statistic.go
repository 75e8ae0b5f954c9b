package formula

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/statistics"
)

// statisticOf returns the fact that a function gives of a whole result, if it is one
// that does. With one argument, min and max are renamed to two of these.
func statisticOf(function string) (fact int, ok bool) {
	fact, ok = map[string]int{
		"_min": statistics.Least, "_max": statistics.Greatest, "mean": statistics.Mean, "std": statistics.Deviation, "rms": statistics.RMS,
	}[function]
	return fact, ok
}

// statistic rewrites a call for a statistic, whose argument must name a result.
func (r *rewriter) statistic(at ast.Node, function string, arg ast.Node) ast.Node {
	name, ok := r.rewrite(arg).(*ast.IdentifierNode)
	if !ok || name.Value != variable+"x" && r.builtIn(strings.TrimPrefix(name.Value, variable)) {
		return r.fail(at, "%s of one argument is a statistic of a whole result, so it takes x or the name of one; "+
			"compute %s in a stage of its own, and name that with `as`", strings.TrimPrefix(function, "_"), arg)
	}
	call := &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: []ast.Node{name}}
	call.SetLocation(at.Location())
	return call
}

// statistic returns one fact of an input, which it has the stage sweep.
func (g *graph) statistic(of *value, which int) *value {
	if !slices.Contains(g.swept, stages.Field(of.index)) {
		g.swept = append(g.swept, stages.Field(of.index))
	}
	return g.intern(value{op: fact, index: slices.Index(g.swept, stages.Field(of.index))*statistics.Described + which})
}

// sweep has a stage find the statistics that have been asked for.
func (g *graph) sweep(s *stages.Stage) {
	if len(g.swept) > 0 {
		s.Sweeps = []stages.Sweep{statistics.Describe(len(g.swept))}
		s.Sweeps[0].Inputs = g.swept
	}
}
