package formula

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A formula is a checked expression. Its tree holds only floats, variables and
// calls of [functions]: operators have become calls, and params their values.
type formula struct {
	root    ast.Node
	names   []string // of the variables, in order of first use
	results []string // those of them that the workflow must supply
}

// variable starts the name of a variable in the tree, so that a result may
// have the name of a function.
const variable = "$"

// A scope gives params their values. The zero value has none.
type scope struct {
	param  func(name string) (any, bool)
	unit   volume.Unit            // of the sample axis, if it is known
	result func(name string) bool // reports whether an earlier one has the name
}

// builtIn reports whether a variable is one that needs no result.
func (s scope) builtIn(name string) bool {
	if name == "easting" || name == "northing" || name == "offset" {
		return s.result == nil || !s.result(name)
	}
	return slices.Contains([]string{"x", "inline", "crossline", "time", "depth"}, name)
}

func parse(text string, in scope) (formula, error) {
	config, known := conf.CreateNew(), functions()
	expr.DisableAllBuiltins()(config)
	float := reflect.TypeFor[float64]()
	for name, f := range known {
		signature := reflect.FuncOf(slices.Repeat([]reflect.Type{float}, f.arity), []reflect.Type{float}, false)
		expr.Function(name, nil, reflect.Zero(signature).Interface())(config)
	}
	tree, err := parser.ParseWithConfig(text, config)
	if err != nil {
		return formula{}, explain(err, syntaxHint(text))
	}
	r := rewriter{scope: in, known: known}
	if tree.Node = r.rewrite(tree.Node); r.err != nil {
		return formula{}, explain(r.err.Bind(tree.Source), "")
	}
	variables := map[string]float64{}
	for _, name := range r.names {
		variables[variable+name] = 0
	}
	config.WithEnv(variables)
	if _, err := checker.Check(tree, config); err != nil {
		return formula{}, explain(err, "")
	}
	return formula{root: tree.Node, names: r.names, results: slices.DeleteFunc(slices.Clone(r.names), in.builtIn)}, nil
}

// explain puts an error of expr-lang on one line.
func explain(err error, hint string) error {
	if at, ok := errors.AsType[*file.Error](err); ok {
		return fmt.Errorf("at character %d: %s%s", at.From+1, at.Message, hint)
	}
	return err
}

// syntaxHint names a habit from elsewhere that may be why text does not parse.
func syntaxHint(text string) string {
	for _, habit := range []struct{ pattern, hint string }{
		{`\b[0-9.]+ ?(?i:ms|s|k?hz|m|ft)\b`, "; numbers take no unit here, and time is in ms"},
		{`[^&|][&|][^&|]`, "; join conditions with `and` or `or`"},
		{`[^=<>!]=[^=]`, "; compare with ==, and name the result with `as`"},
		{`\$\{`, "; write a param by its bare name"},
	} {
		if regexp.MustCompile(habit.pattern).MatchString(text) {
			return habit.hint
		}
	}
	return ""
}

// A rewriter turns what the parser accepts into a formula's tree.
type rewriter struct {
	scope
	known map[string]function
	names []string
	nodes uint
	err   *file.Error // the first
}

func (r *rewriter) fail(at ast.Node, format string, args ...any) ast.Node {
	if r.err == nil {
		r.err = &file.Error{Location: at.Location(), Message: fmt.Sprintf(format, args...)}
	}
	return at
}

func (r *rewriter) rewrite(node ast.Node) ast.Node {
	// A chain such as a < b < c uses b twice, so nested ones outgrow their text.
	if r.nodes++; r.nodes > conf.DefaultMaxNodes {
		return r.fail(node, "the expression is too large")
	}
	if v, ok := r.constant(node); ok {
		return r.number(node, v)
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		if bare, found := strings.CutPrefix(n.Value, "$"); found {
			return r.fail(n, "write %s without the $", bare)
		}
		if !slices.Contains(r.names, n.Value) {
			r.names = append(r.names, n.Value)
		}
		return &ast.IdentifierNode{Value: variable + n.Value}
	case *ast.UnaryNode:
		return r.unary(n)
	case *ast.BinaryNode:
		return r.binary(n)
	case *ast.ConditionalNode:
		return r.call(n, "where", n.Cond, n.Exp1, n.Exp2)
	case *ast.CallNode:
		if name := n.Callee.String(); r.known[name].arity > 0 {
			return r.call(n, name, n.Arguments...)
		}
		return r.fail(n, "%v", stages.Unknown("function", n.Callee.String(), functionNames()))
	case *ast.MemberNode:
		return r.fail(n, "only a param that is a list has items, and they are counted from 0: %s", n)
	}
	return r.fail(node, "%s is not arithmetic on samples; `pipe ops expr` lists what is", node)
}

func (r *rewriter) unary(n *ast.UnaryNode) ast.Node {
	switch n.Operator {
	case "+":
		return r.rewrite(n.Node)
	case "-":
		return r.call(n, "-", &ast.FloatNode{}, n.Node)
	}
	return r.call(n, "==", &ast.FloatNode{}, n.Node)
}

func (r *rewriter) binary(n *ast.BinaryNode) ast.Node {
	name := strings.NewReplacer("and", "&&", "or", "||", "^", "**").Replace(n.Operator)
	if r.known[name].arity == 0 {
		return r.fail(n, "there is no operator %s here; `pipe ops expr` lists them", n.Operator)
	}
	if left, ok := n.Left.(*ast.UnaryNode); ok && (left.Operator == "not" || left.Operator == "!") && strings.ContainsAny(name, "<>=") {
		return r.fail(left, "`%s` applies before `%s`: write %[1]s (%[3]s %[2]s %[4]s)", left.Operator, name, left.Node, n.Right)
	}
	// A param that is text can choose between branches.
	left, _ := r.constant(n.Left)
	right, _ := r.constant(n.Right)
	if isText(left) && isText(right) && (name == "==" || name == "!=") {
		return r.number(n, (left == right) == (name == "=="))
	}
	return r.call(n, name, n.Left, n.Right)
}

func (r *rewriter) call(at ast.Node, name string, args ...ast.Node) ast.Node {
	if (name == "min" || name == "max") && len(args) == 1 {
		name = "_" + name
	}
	if _, ok := statisticOf(name); ok && len(args) == 1 {
		return r.statistic(at, name, args[0])
	}
	if (name == "min" || name == "max" || name == "coalesce") && len(args) > 2 {
		args = []ast.Node{args[0], &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args[1:]}}
	}
	call := &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}}
	call.SetLocation(at.Location())
	for _, arg := range args {
		call.Arguments = append(call.Arguments, r.rewrite(arg))
	}
	return call
}

// constant returns the value of a literal, a param or an item of one.
func (r *rewriter) constant(node ast.Node) (any, bool) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return float64(n.Value), true
	case *ast.FloatNode:
		return n.Value, true
	case *ast.BoolNode:
		return n.Value, true
	case *ast.StringNode:
		return n.Value, true
	case *ast.IdentifierNode:
		if r.param != nil {
			if v, ok := r.param(n.Value); ok {
				return v, true
			}
		}
		return math.Pi, n.Value == "pi"
	case *ast.MemberNode:
		v, _ := r.constant(n.Node)
		list, _ := v.([]any)
		if index, ok := n.Property.(*ast.IntegerNode); ok && index.Value < len(list) {
			return list[index.Value], true
		}
	}
	return nil, false
}

func isText(v any) bool {
	text, ok := v.(string)
	_, numeric := stages.ParseQuantity(text)
	return ok && !numeric
}

// number returns a constant as a float, in the units of the stage's input.
func (r *rewriter) number(at ast.Node, v any) ast.Node {
	result := &ast.FloatNode{}
	result.SetLocation(at.Location())
	switch v := v.(type) {
	case float64:
		result.Value = v
		return result
	case bool:
		if v {
			result.Value = 1
		}
		return result
	case []any:
		return r.fail(at, "%s is a list: take one item, as in %[1]s[0], or loop over it with `for`", at)
	}
	var ok bool
	if result.Value, ok = inUnits(fmt.Sprint(v), r.unit); !ok {
		return r.fail(at, "%s is text (%v), not a number", at, v)
	}
	return result
}

// inUnits reads a quantity in the unit of the sample axis, or else in ms, Hz or m.
func inUnits(text string, axis volume.Unit) (float64, bool) {
	if q, ok := stages.ParseQuantity(text); ok {
		for _, unit := range []string{string(axis), "ms", "Hz", "m"} {
			if number, ok := q.In(unit); ok {
				return number, true
			}
		}
	}
	return 0, false
}
