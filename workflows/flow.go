package workflows

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// maxStages bounds a workflow once its loops are unrolled. Skipped stages count.
const maxStages = 10_000

func (p *parser) isStageList(pair document.Pair) bool {
	if len(pair.Value.Items) == 0 {
		p.errorf(pair.Key.Mark, "`stages` takes a list of stages, each on a line that starts with a dash and a space")
	}
	return len(pair.Value.Items) > 0
}

// stageList expands stages that follow input, which is nil if nothing comes
// before them, and returns what the next stage would read.
func (p *parser) stageList(list *document.Node, input *entry) *entry {
	for _, item := range list.Items {
		switch {
		case !p.charge(item.Mark, item.Size):
		case item.Kind == document.List: // an alias of several stages
			input = p.stageList(item, input)
		case item.Find("for").Key != nil || item.Find("stages").Key != nil:
			input = p.loop(item, input)
		case p.count(item):
			input = p.stage(item, input)
		}
	}
	return input
}

// count counts one more stage, and reports whether the workflow is within its limits.
func (p *parser) count(item *document.Node) bool {
	if p.stages++; p.stages > maxStages && !p.halted {
		p.errorf(item.Mark, "the workflow expands past the limit of %d stages", maxStages)
		p.halted = true
	}
	return !p.halted
}

// loop unrolls a loop and returns its input.
func (p *parser) loop(item *document.Node, input *entry) *entry {
	variables, body := item.Find("for"), item.Find("stages")
	if from := item.Find("from"); from.Key != nil {
		input = p.from(from)
	}
	if as := item.Find("as"); as.Key != nil {
		p.errorf(as.Key.Mark, "a loop has no result to name: the stage after it reads the loop's input")
	} else {
		p.checkKeys(item, "for", "stages", "from", "when")
	}
	before := p.stages
	switch {
	case variables.Key == nil:
		p.errorf(body.Key.Mark, "nested `stages` need a `for`, such as `for: {f: [15Hz, 30Hz]}`")
	case len(variables.Value.Pairs) == 0:
		p.errorf(variables.Key.Mark, "`for` takes a mapping of names to lists, such as {f: [15Hz, 30Hz]}")
	case body.Key == nil:
		p.errorf(variables.Key.Mark, "a loop needs `stages`, indented level with `for`")
	case p.isStageList(body) && p.iterate(variables.Value.Pairs, item, input):
		if p.stages == before {
			p.skip(item, input)
		}
		return input
	}
	p.excuse(item, input)
	p.add(&entry{mark: item.Mark, broken: true})
	return input
}

// iterate runs a loop's body for every combination of its variables, the last
// changing fastest. It reports whether their lists were sound.
func (p *parser) iterate(variables []document.Pair, loop *document.Node, input *entry) bool {
	if len(variables) == 0 {
		p.body(loop, input)
		return true
	}
	key := variables[0].Key
	v, ok := p.expand(variables[0].Value, true)
	if !ok || !p.define(key.Text, key.Mark) {
		return false
	}
	defer p.forget(key.Text)
	list, isList := v.([]any)
	if text, isText := v.(string); v == nil || isText && strings.Contains(text, ",") {
		p.errorf(key.Mark, "the loop variable %q takes a list in brackets, such as [15Hz, 30Hz]", key.Text)
		return false
	} else if !isList {
		list = []any{v}
	}
	for _, item := range list {
		p.values[key.Text] = item
		if !p.charge(key.Mark, 1) || !p.iterate(variables[1:], loop, input) {
			return false
		}
	}
	return true
}

func (p *parser) body(loop *document.Node, input *entry) {
	switch runs, ok := p.condition(loop); {
	case !ok:
		p.count(loop)
		p.excuse(loop, input)
		p.add(&entry{mark: loop.Mark, broken: true})
	case !runs:
		p.count(loop)
		p.skip(loop, input)
	default:
		outer := len(p.named)
		p.stageList(loop.Find("stages").Value, input)
		for _, name := range p.named[outer:] {
			p.forget(name)
		}
		p.named = p.named[:outer]
	}
}

// forget ends the scope of a name that was made in a loop.
func (p *parser) forget(name string) {
	p.local[name] = p.defined[name]
	delete(p.defined, name)
	delete(p.values, name)
	delete(p.results, name)
}

// condition evaluates the `when` of a stage or a loop.
func (p *parser) condition(item *document.Node) (runs, ok bool) {
	when := item.Find("when")
	if when.Key == nil {
		return true, true
	}
	if when.Value.Kind != document.Scalar {
		p.errorf(when.Key.Mark, "`when` takes an expression over params, such as `sigma > 0`")
		return false, false
	}
	runs, err := p.values.Condition(&p.work, when.Value.Text)
	if err != nil {
		p.reportValue(when.Value, "when: ", err)
	}
	return runs, err == nil
}

// from returns the result that a `from` key names.
func (p *parser) from(pair document.Pair) *entry {
	if pair.Value.Kind == document.List {
		p.errorf(pair.Value.Mark, "`from` names one result; combine several with `expr`")
	} else if name, ok := p.text(pair); ok {
		return p.result(name, pair.Value, nil)
	}
	p.excuse(pair.Value, nil)
	return &entry{broken: true}
}

// result finds an earlier result, whose name is written in n. If there is none,
// the error suggests the nearest of the results and the other names.
func (p *parser) result(name string, n *document.Node, others []string) *entry {
	// If params choose the name, another setting may choose any other result.
	if strings.Contains(n.Text, "$") && (strings.Contains(n.Text, "?") || !slices.Contains(value.Words(n.Text), name)) {
		p.excuseAll()
	}
	if e := p.results[name]; e != nil {
		return e
	}
	at := p.doc.Locate(n, name)
	known := append(slices.Sorted(maps.Keys(p.results)), others...)
	_, faulty := p.values[name].(value.Faulty)
	switch made, wasLocal := p.local[name]; {
	case faulty:
	case p.values[name] != nil:
		p.errorf(at, "%q is a param, not a result; its value is $%[1]s", name)
	case wasLocal:
		p.errorf(at, "%q is local to the loop that makes it on line %d", name, made.Line)
	case len(known) == 0:
		p.errorf(at, "unknown name %q; name an earlier result with `as: %[1]s`", name)
	default:
		p.errorf(at, "%w", stages.Unknown("name", name, known))
		if meant := p.results[stages.Nearest(name, known)]; meant != nil {
			meant.used = true
		}
	}
	return &entry{broken: true}
}

// name applies the `as` of a stage to its result.
func (p *parser) name(item *document.Node, result *entry) {
	as := item.Find("as")
	name, ok := p.text(as)
	if ok && (name == "depth" || name == "pi") {
		// A param may take either name, and then hides the built-in one.
		ok = false
		p.errorf(as.Value.Mark, "the name %q is taken: an expression could not read a result of that name", name)
	}
	if !ok || !p.define(name, as.Value.Mark) {
		result.used = result.used || as.Key != nil
		return
	}
	p.results[name], p.named = result, append(p.named, name)
	result.name = cmp.Or(result.name, name)
}
