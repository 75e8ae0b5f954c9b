package workflows

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// An entry is one stage of the unrolled workflow, before its geometry is known.
type entry struct {
	mark   document.Mark
	name   string
	op     stages.Operator
	spec   stages.Spec
	args   map[string]document.Pair // where each parameter was given
	inputs []*entry
	owner  *entry // that of the stage's own result, if this is another that it gives
	output string // the file that the stage writes
	// replaces reports whether a folder at that path may go. It is nil for a file.
	replaces func(path string) bool

	used    bool // some stage reads it, with some setting of the params
	broken  bool // it has a fault, which is already reported
	badPath bool // the fault is in a path, which is then checked no further
	unsure  bool // only a build on its real input can show whether it writes
	absent  bool // it stands for a source that is skipped
}

func (p *parser) add(e *entry) *entry {
	for _, input := range e.inputs {
		input.used = true
	}
	p.w.entries = append(p.w.entries, e)
	return e
}

// stage expands one stage that follows previous, and returns its result.
func (p *parser) stage(item *document.Node, previous *entry) *entry {
	op, call, known := p.operator(item)
	runs, ok := p.condition(item)
	input, from := previous, item.Find("from")
	if from.Key != nil && op.Source {
		p.errorf(from.Key.Mark, "%s takes no input, so it has no `from`", op.Name)
	} else if from.Key != nil {
		input = p.from(from)
	}
	e := &entry{mark: item.Mark, op: op, spec: stages.Spec{Operator: op.Name}}
	if known && ok && !runs {
		p.checkSkipped(op, call.Value)
		p.skip(item, input)
		if op.Source || input == nil {
			e.absent = true
			p.name(item, e)
		} else {
			p.name(item, input)
			p.skipResults(op, call.Value, input)
		}
		return input
	}
	if e.broken = !known || !ok; op.Name == "" && call.Key != nil {
		e.spec.Operator = stages.Nearest(call.Key.Text, p.operators) // what was probably meant, for builder.guess
	}
	if !e.broken {
		e.mark = call.Key.Mark
		names := p.arguments(e, call)
		p.connect(e, input, from.Key != nil, names)
	}
	if e.broken {
		p.excuse(item, input)
		if len(e.inputs) == 0 && input != nil && !op.Source {
			e.inputs = []*entry{input}
		}
	}
	e = p.addOnce(e)
	p.name(item, e)
	p.nameResults(e)
	return e
}

// addOnce adds an entry, or returns the earlier source that is just the same.
func (p *parser) addOnce(e *entry) *entry {
	key, err := json.Marshal(e.spec)
	if err != nil || !e.op.Source || e.broken || len(e.inputs) > 0 {
		return p.add(e)
	}
	if p.sources[string(key)] == nil {
		p.sources[string(key)] = p.add(e)
	}
	return p.sources[string(key)]
}

// operator finds the one key of a stage that names an operator.
func (p *parser) operator(item *document.Node) (op stages.Operator, call document.Pair, ok bool) {
	own := []string{"as", "from", "when"}
	pairs := item.Pairs
	if item.Kind == document.Scalar {
		pairs = []document.Pair{{Key: item, Value: &document.Node{Mark: item.Mark}}}
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair document.Pair) bool { return slices.Contains(own, pair.Key.Text) })
	if len(pairs) == 0 {
		p.errorf(item.Mark, "this stage has no operator; `as`, `from` and `when` go under their stage, with no dash of their own")
		return op, call, false
	}
	main := max(0, slices.IndexFunc(pairs, func(pair document.Pair) bool { return slices.Contains(p.operators, pair.Key.Text) }))
	call = pairs[main]
	op, err := p.lookup(call.Key.Text)
	if err != nil {
		p.errorf(call.Key.Mark, "%w", unknownKey(call.Key.Text, err))
		return op, call, false
	}
	extra := slices.Delete(pairs, main, main+1)
	for _, pair := range extra {
		switch key := pair.Key; {
		case parameter(op, key.Text) != nil:
			p.errorf(key.Mark, "%q is a parameter of %s; indent it further, or write `%[2]s: {%[1]s: ...}`", key.Text, op.Name)
		case slices.Contains(p.operators, key.Text):
			p.errorf(key.Mark, "a stage has one operator, and this one has %s; start %s with a dash of its own", op.Name, key.Text)
		default:
			p.errorf(key.Mark, "%w", stages.Unknown("key", key.Text, own))
		}
	}
	return op, call, len(extra) == 0
}

// lookup finds an operator. The stages of a long loop share its parameters.
func (p *parser) lookup(name string) (op stages.Operator, err error) {
	op, ok := p.found[name]
	if !ok {
		if op, err = p.w.registry.Lookup(name); err == nil {
			p.found[name] = op
		}
	}
	return op, err
}

// connect gives a stage its inputs: its own, then the results that it names.
func (p *parser) connect(e, input *entry, explicit bool, names []string) {
	if e.broken || e.op.Source && len(names) == 0 {
		return
	}
	source, ignoresInput := e.expression()
	var others []string
	if source != nil {
		others = append(slices.Sorted(maps.Keys(p.values)), "x", "inline", "crossline", "time", "easting", "northing")
	}
	e.inputs = []*entry{input}
	for _, name := range names {
		e.inputs = append(e.inputs, p.result(name, e.mention(name), others))
	}
	if e.op.Source {
		e.inputs = e.inputs[1:]
	} else if ignoresInput && !explicit && len(names) > 0 {
		e.inputs[0] = e.inputs[1]
	}
	if e.inputs[0] == nil {
		p.errorf(e.mark, "%s has no input; put a source such as `- read: survey.sgy` before it", e.op.Name)
		e.inputs[0] = &entry{broken: true}
	}
	for _, input := range e.inputs {
		if input.absent {
			p.errorf(e.mark, "%s reads %q, but the source on line %d is skipped; give this stage the same `when`", e.op.Name, input.name, input.mark.Line)
		}
	}
	p.findOutput(e)
}

// expression returns the stage's expression, if it has one, and whether that
// leaves the stage's own input unread.
func (e *entry) expression() (source *document.Node, ignoresInput bool) {
	for _, param := range e.op.Params {
		if text, ok := e.spec.Args[param.Name].(string); ok && param.Kind == stages.Expression {
			return e.args[param.Name].Value, !slices.Contains(value.Words(text), "x")
		}
	}
	return nil, false
}

// mention returns the parameter in which the name of a result stands.
func (e *entry) mention(name string) *document.Node {
	for _, param := range e.op.Params {
		if text, ok := e.spec.Args[param.Name].(string); ok && strings.Contains(text, name) && param.Kind != stages.Text {
			return e.args[param.Name].Value
		}
	}
	return &document.Node{Mark: e.mark}
}
