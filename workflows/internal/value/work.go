package value

import (
	"fmt"
	"reflect"

	"github.com/expr-lang/expr/ast"
)

// maxWork is how many values the expressions of one workflow may handle. It is
// a count, not a time, so that a workflow is valid on every machine or on none.
const maxWork = 10_000_000

const chargeName = "_charge"

var errTooMuchWork = fmt.Errorf("the workflow's expressions pass the limit of %d steps; use shorter lists, or fewer loops inside loops", maxWork)

// Work counts the steps that the expressions of one workflow have taken.
type Work struct{ steps int }

// Spent reports whether the limit has been passed.
func (w *Work) Spent() bool { return w.steps > maxWork }

// Visit implements [ast.Visitor]. It has each turn of a loop charged, and each
// value that a function or an operator may go through.
func (*Work) Visit(node *ast.Node) {
	charge := func(operand *ast.Node, taker string) {
		if loop, ok := (*operand).(*ast.PredicateNode); ok {
			operand = &loop.Node
		}
		ast.Patch(operand, &ast.CallNode{
			Callee: &ast.IdentifierNode{Value: chargeName}, Arguments: []ast.Node{*operand, &ast.StringNode{Value: taker}},
		})
	}
	switch n := (*node).(type) {
	case *ast.BuiltinNode:
		for at := range n.Arguments {
			if n.Name != "len" {
				charge(&n.Arguments[at], n.Name)
			}
		}
	case *ast.BinaryNode:
		charge(&n.Left, n.Operator)
		charge(&n.Right, n.Operator)
	}
}

// charge counts its first argument, and returns it. The second names what takes it.
func (w *Work) charge(args ...any) (any, error) {
	before := w.steps
	w.count(reflect.ValueOf(args[0]))
	if args[1] == "uniq" && !w.Spent() { // which compares every pair
		w.steps += (w.steps - before) * (w.steps - before) / 2
	}
	if w.Spent() {
		return nil, errTooMuchWork
	}
	return args[0], nil
}

// count stops at the limit, since a list that holds another twice is cheap to make.
func (w *Work) count(v reflect.Value) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch w.steps++; v.Kind() {
	case reflect.String:
		w.steps += v.Len() / 8
	case reflect.Slice:
		for n := 0; n < v.Len() && !w.Spent(); n++ {
			w.count(v.Index(n))
		}
	case reflect.Map:
		for items := v.MapRange(); items.Next() && !w.Spent(); {
			w.count(items.Value())
		}
	}
}
