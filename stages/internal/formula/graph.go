package formula

import (
	"math"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/seispipe/pipe/stages"
)

// The operations that have no arguments. All others are named after a kernel.
const (
	constant   = "constant"
	samples    = "samples"    // of the input at index
	coordinate = "coordinate" // on the axis at index
	spread     = "spread"     // of the map at index, down a trace
	position   = "position"   // on the ground: easting at index 0, and northing at 1
	word       = "word"       // of a trace header, at index among those that are read
	offset     = "offset"     // of a trace of a gather
	presence   = "presence"   // 1 or 0, of the input at index
	fact       = "fact"       // at index, of those that the sweep finds
)

// A value is a number at each sample.
type value struct {
	op    string
	args  [3]*value
	index int
	bits  uint64 // of a constant
	// varies is set if the value differs from one row of a plane to the next.
	varies bool
}

func (v *value) number() float64 { return math.Float64frombits(v.bits) }

// A graph makes each distinct value once, and works out those that are constant.
type graph struct {
	values      map[value]*value
	functions   map[string]function
	definitions map[string]ast.Node
	swept       []stages.Field // the inputs whose statistics are used
}

func newGraph() *graph {
	return &graph{values: map[value]*value{}, functions: functions(), definitions: map[string]ast.Node{}}
}

func (g *graph) intern(v value) *value {
	if g.values[v] == nil {
		g.values[v] = &v
	}
	return g.values[v]
}

func (g *graph) constant(x float64) *value {
	return g.intern(value{op: constant, bits: math.Float64bits(x)})
}

func (g *graph) leaf(op string, index int) *value {
	return g.intern(value{op: op, index: index, varies: op != coordinate || index == 1})
}

// lower returns the value of a formula's tree.
func (g *graph) lower(node ast.Node, names map[string]*value) *value {
	switch n := node.(type) {
	case *ast.FloatNode:
		return g.constant(n.Value)
	case *ast.IdentifierNode:
		return names[strings.TrimPrefix(n.Value, variable)]
	}
	call := node.(*ast.CallNode)
	name := call.Callee.(*ast.IdentifierNode).Value
	if name == "present" {
		return g.present(call.Arguments[0], names)
	}
	var args [3]*value
	for n, arg := range call.Arguments {
		args[n] = g.lower(arg, names)
	}
	if which, ok := statisticOf(name); ok {
		return g.statistic(args[0], which)
	}
	if name == "coalesce" {
		return g.call("where", [3]*value{g.present(call.Arguments[0], names), args[0], args[1]})
	}
	return g.call(name, args)
}

func (g *graph) call(name string, args [3]*value) *value {
	a, b := args[0], args[1]
	switch {
	case name == "log10" || name == "log2":
		return g.expand(snapped, [3]*value{g.expand(g.functions[name].definition, args)})
	case g.functions[name].definition != "":
		return g.expand(g.functions[name].definition, args)
	case name == "**":
		return g.power(a, b)
	case name == "where" && a.op == constant && a.number() != 0:
		return b
	case name == "where" && a.op == constant:
		return args[2]
	case name == "<" || name == "<=" || name == "==":
		return g.apply(name, g.comparable(a, b), g.comparable(b, a))
	}
	return g.apply(name, args[:g.functions[name].arity]...)
}

// comparable rounds a constant to the precision of the samples that it meets.
func (g *graph) comparable(v, other *value) *value {
	if v.op == constant && (other.op == samples || other.op == spread) {
		return g.constant(float64(float32(v.number())))
	}
	return v
}

func (g *graph) expand(definition string, args [3]*value) *value {
	if g.definitions[definition] == nil {
		f, err := parse(definition, scope{})
		if err != nil {
			panic("formula: " + definition + ": " + err.Error()) // not a user's text
		}
		g.definitions[definition] = f.root
	}
	return g.lower(g.definitions[definition], map[string]*value{"a": args[0], "b": args[1], "c": args[2]})
}

// power multiplies out small whole exponents and halves, which is quicker and
// gives whole numbers exactly.
func (g *graph) power(base, exponent *value) *value {
	const small = 64
	n := exponent.number()
	switch {
	case base.op == constant && exponent.op == constant:
		return g.constant(math.Pow(base.number(), n))
	case exponent.op != constant || n == 0 || math.Abs(n) > small || math.Mod(n, 0.5) != 0:
		return g.expand(power, [3]*value{base, exponent})
	case n < 0:
		return g.apply("/", g.constant(1), g.power(base, g.constant(-n)))
	case n == 0.5:
		return g.apply("sqrt", base)
	case n == 1:
		return base
	case math.Mod(n, 2) == 0:
		return g.power(g.apply("*", base, base), g.constant(n/2))
	}
	return g.apply("*", base, g.power(base, g.constant(n-1)))
}

// apply returns the result of a kernel.
func (g *graph) apply(op string, args ...*value) *value {
	v, fixed := value{op: op}, true
	var numbers [3]float64
	for n, arg := range args {
		v.args[n], numbers[n] = arg, arg.number()
		v.varies, fixed = v.varies || arg.varies, fixed && arg.op == constant
	}
	if !fixed {
		return g.intern(v)
	}
	kernel(op).Apply(numbers[:1], numbers[:1], numbers[1:], numbers[2:])
	return g.constant(numbers[0])
}
