package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/seispipe/pipe/stages"
)

// present returns the value that is 1 where a formula's tree has a value, and 0
// elsewhere. It has one where all its names do, except within present, coalesce
// and statistics.
func (g *graph) present(node ast.Node, names map[string]*value) *value {
	always := g.constant(1)
	call, isCall := node.(*ast.CallNode)
	if !isCall {
		if v := g.lower(node, names); v.op == samples || v.op == spread {
			return g.leaf(presence, v.index)
		}
		return always
	}
	switch name := call.Callee.(*ast.IdentifierNode).Value; {
	case name == "coalesce":
		return g.apply("max", g.present(call.Arguments[0], names), g.present(call.Arguments[1], names))
	case needsNoValue(name):
		return always
	}
	all := always
	for _, arg := range call.Arguments {
		if p := g.present(arg, names); all == always {
			all = p
		} else if p != always && p != all {
			all = g.apply("min", all, p)
		}
	}
	return all
}

// needsNoValue reports whether a function has a value where its argument has none.
func needsNoValue(function string) bool {
	_, statistic := statisticOf(function)
	return statistic || function == "present"
}

// asksPresence reports whether a formula's tree calls any of those.
func asksPresence(node ast.Node) bool {
	call, isCall := node.(*ast.CallNode)
	if !isCall {
		return false
	}
	name := call.Callee.(*ast.IdentifierNode).Value
	return needsNoValue(name) || name == "coalesce" || slices.ContainsFunc(call.Arguments, asksPresence)
}

// outline returns the [stages.Stage.Outline] of a value that [graph.present] gave.
func (v *value) outline(inputs []stages.Presence, i, j int, live []bool) {
	for n := range live {
		live[n] = v.holds(inputs, i, j+n)
	}
}

func (v *value) holds(inputs []stages.Presence, i, j int) bool {
	switch v.op {
	case presence:
		return inputs[v.index].Live(i, j)
	case "min":
		return v.args[0].holds(inputs, i, j) && v.args[1].holds(inputs, i, j)
	case "max":
		return v.args[0].holds(inputs, i, j) || v.args[1].holds(inputs, i, j)
	}
	return true
}
