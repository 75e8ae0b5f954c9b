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
	if !ok || !p.bind(name, as.Value.Mark, result) {
		result.used = result.used || as.Key != nil
	}
}

// bind gives a result a name, and reports whether that was free.
func (p *parser) bind(name string, at document.Mark, result *entry) bool {
	if name == "depth" || name == "pi" {
		// A param may take either name, and then hides the built-in one.
		p.errorf(at, "the name %q is taken: an expression could not read a result of that name", name)
		return false
	}
	if !p.define(name, at) {
		return false
	}
	p.results[name], p.named = result, append(p.named, name)
	result.name = cmp.Or(result.name, name)
	return true
}
