package workflows

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// parameter returns an operator's declaration of a parameter, or nil.
func parameter(op stages.Operator, name string) *stages.Param {
	if n := slices.IndexFunc(op.Params, func(p stages.Param) bool { return p.Name == name }); n >= 0 {
		return &op.Params[n]
	}
	if op.ParamFor != nil {
		if p, err := op.ParamFor(name); err == nil {
			return &p
		}
	}
	return nil
}

// arguments fills in and checks a stage's spec, and returns the names of the
// results that it reads besides its own input.
func (p *parser) arguments(e *entry, call document.Pair) (names []string) {
	e.args, e.spec.Args = map[string]document.Pair{}, map[string]any{}
	unsettled := map[string]bool{} // parameters whose fault is already reported
	settle := func(name string, pair document.Pair, v any, ok bool) {
		e.args[name] = pair
		if ok {
			e.spec.Args[name], ok = p.argument(parameter(e.op, name), pair.Value, v)
		}
		if !ok {
			e.broken, unsettled[name] = true, true
			delete(e.spec.Args, name)
		}
	}
	switch n := call.Value; n.Kind {
	case document.Null:
	case document.Mapping:
		for _, pair := range n.Pairs {
			v, ok := p.expandArgument(e.op, pair)
			settle(pair.Key.Text, pair, v, ok)
		}
	default:
		main := &document.Node{Mark: n.Mark}
		if len(e.op.Params) > 0 {
			main.Text = e.op.Params[0].Name
		}
		v, ok := p.expandArgument(e.op, document.Pair{Key: main, Value: n})
		mapping, isMapping := v.(map[string]any) // from a param that holds all the parameters
		if ok && !isMapping && main.Text == "" {
			takes := "no parameters"
			if e.op.ParamFor != nil {
				takes = "a mapping, as in {name: value}"
			}
			p.errorf(n.Mark, "%s takes %s", e.op.Name, takes)
			ok = false
		}
		if !isMapping {
			mapping = map[string]any{main.Text: v}
		}
		for _, name := range slices.Sorted(maps.Keys(mapping)) {
			settle(name, document.Pair{Key: main, Value: n}, mapping[name], ok)
		}
	}
	return p.check(e, unsettled)
}

func (p *parser) expandArgument(op stages.Operator, pair document.Pair) (any, bool) {
	name, n := pair.Key.Text, pair.Value
	param := parameter(op, name)
	switch misread := unknownKey(name, nil); {
	case param == nil && (name == "as" || name == "from" || name == "when"):
		p.errorf(pair.Key.Mark, "`%s` belongs to the stage, not to its parameters; put it on a line of its own, level with %s", name, op.Name)
		return nil, false
	case param == nil && misread != nil:
		p.errorf(pair.Key.Mark, "%w", misread)
		return nil, false
	case param == nil:
		return p.expand(n, true)
	case n.Kind == document.Null:
		p.errorf(pair.Key.Mark, "%s: %s: has no value", op.Name, name)
		return nil, false
	case n.Kind == document.Scalar && param.Kind == stages.Expression:
		text, err := p.values.ExpandExpression(&p.work, n.Text)
		if err != nil {
			p.reportValue(n, "", err)
		}
		return text, err == nil
	}
	return p.expand(n, !param.Kind.IsText() || param.OrPoints && n.Kind != document.Scalar)
}

// argument returns a value in the form of a spec.
func (p *parser) argument(param *stages.Param, n *document.Node, v any) (any, bool) {
	if _, isList := v.([]any); param == nil || !param.Kind.IsText() || isList && param.OrPoints {
		return value.Plain(v), true
	}
	if list, ok := v.([]any); ok {
		texts := []any{}
		for _, item := range list {
			text, ok := p.argument(param, n, item)
			if !ok {
				return nil, false
			}
			if inner, ok := text.([]any); ok { // a param that holds several words of a command
				texts = append(texts, inner...)
			} else {
				texts = append(texts, text)
			}
		}
		return texts, true
	}
	text, err := value.Text(v)
	if err != nil {
		p.errorf(n.Mark, "%s: %w", param.Name, err)
		return nil, false
	}
	if home, err := os.UserHomeDir(); err == nil && param.Kind == stages.Path && strings.HasPrefix(text, "~/") {
		text = home + text[1:]
	}
	return text, true
}

// check holds a spec to its operator's declaration.
func (p *parser) check(e *entry, unsettled map[string]bool) (names []string) {
	if e.op.Uses != nil {
		e.spec.Params, e.spec.Results = map[string]any{}, p.named
		for name, v := range p.values {
			if _, faulty := v.(value.Faulty); !faulty {
				e.spec.Params[name] = value.Plain(v)
			}
			p.charge(e.mark, value.Size(v))
		}
	}
	var err error
	e.spec, names, err = p.w.registry.Check(e.spec)
	for _, fault := range flatten(err) {
		e.broken = true
		if named, ok := errors.AsType[*stages.ParamError](fault); !ok || !unsettled[named.Param] {
			p.report(e, fault)
		}
	}
	if len(e.spec.Args) == 0 {
		e.spec.Args = nil // as it is after a trip through JSON
	}
	return names
}

// checkParams lets an operator check its parameters together. It is only for
// stages that run: the values of the others need make no sense.
func (p *parser) checkParams(e *entry) {
	if e.broken {
		return
	}
	for _, fault := range flatten(p.w.registry.CheckParams(e.spec)) {
		p.report(e, fault)
		e.broken = true
		if named, ok := errors.AsType[*stages.ParamError](fault); ok {
			param := parameter(e.op, named.Param)
			e.badPath = e.badPath || param != nil && param.Kind == stages.Path
		}
	}
}

// checkSkipped checks the keys of a stage that does not run. Its values need
// make no sense, as in a sigma of 0 under `when: sigma > 0`.
func (p *parser) checkSkipped(op stages.Operator, args *document.Node) {
	var known []string
	for _, param := range op.Params {
		known = append(known, param.Name)
	}
	for _, pair := range args.Pairs {
		if key := pair.Key; parameter(op, key.Text) == nil {
			p.errorf(key.Mark, "%s: %w", op.Name, unknownKey(key.Text, stages.Unknown("parameter", key.Text, known)))
		}
	}
}

// report records each fault of a stage, at its parameter if it names one.
func (f *findings) report(e *entry, err error) {
	for _, fault := range flatten(err) {
		at := e.mark
		if named, ok := errors.AsType[*stages.ParamError](fault); ok {
			param := parameter(e.op, named.Param)
			if pair, given := e.args[named.Param]; given && param == nil {
				at, fault = pair.Key.Mark, named.Err
			} else if given {
				at = pair.Value.Mark
			}
			if param != nil && param.Kind == stages.Expression {
				fault = named.Err
			}
		}
		f.errorf(at, "%s: %w", e.op.Name, fault)
	}
}

// flatten returns the errors that [errors.Join] joined.
func flatten(err error) (list []error) {
	joined, ok := err.(interface{ Unwrap() []error }) //nolint:errorlint // only the outermost error counts
	switch {
	case err == nil:
		return nil
	case !ok || !strings.Contains(err.Error(), "\n") && len(joined.Unwrap()) > 1: // one sentence with two causes
		return []error{err}
	}
	for _, inner := range joined.Unwrap() {
		list = append(list, flatten(inner)...)
	}
	return list
}
