package workflows

import (
	"errors"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// A parser expands a document into a workflow's entries. It reports a fault and
// carries on, marking what it could not settle so that no fault is told twice.
type parser struct {
	*findings
	w         *Workflow
	operators []string
	found     map[string]stages.Operator

	work    value.Work
	values  value.Scope              // params and loop variables
	results map[string]*entry        // by the names that are in scope
	defined map[string]document.Mark // where each name in scope, of a value or a result, was made
	local   map[string]document.Mark // the names made in loops that have ended
	sources map[string]*entry        // by their spec, so that a file is opened once
	named   []string                 // the results in scope, oldest first

	stages, expanded int  // the stages and values so far, counted against the limits
	halted           bool // a limit was passed, so expansion has stopped
	skipped          bool // the params turn some stage off
}

func newParser(w *Workflow) *parser {
	var operators []string
	for _, op := range w.registry.Operators {
		operators = append(operators, op.Name)
	}
	return &parser{
		operators: operators,
		found:     map[string]stages.Operator{},
		findings:  &w.findings,
		w:         w,
		values:    value.Scope{},
		results:   map[string]*entry{},
		defined:   map[string]document.Mark{},
		local:     map[string]document.Mark{},
		sources:   map[string]*entry{},
	}
}

func (p *parser) workflow(root *document.Node, set map[string]string) {
	switch root.Kind {
	case document.Null:
		p.errorf(root.Mark, "the workflow is empty; it needs `stages:` and a list of them")
		return
	case document.Scalar, document.List:
		p.errorf(root.Mark, "a workflow is a mapping: it needs `stages:` above its list of stages")
		return
	}
	known := p.checkKeys(root, "version", "params", "resources", "stages")
	if version := root.Find("version").Value; version != nil && version.Text != "1" && version.Text != "1.0" {
		p.errorf(version.Mark, "this pipe reads workflows of version 1, not %q", version.Text)
		return
	}
	p.params(root.Find("params"), set)
	p.resources(root.Find("resources").Value)
	list := root.Find("stages")
	if list.Key == nil {
		if known {
			p.errorf(root.Mark, "the workflow has no `stages`")
		}
		return
	}
	if !p.isStageList(list) {
		return
	}
	p.stageList(list.Value, nil)
	if p.halted {
		p.w.entries = nil
		return
	}
	shareUse(p.w.entries)
	p.checkUse(list.Key.Mark)
	running := needed(slices.Clone(p.w.entries))
	for _, e := range running {
		p.checkParams(e)
	}
	p.checkPaths(p.w.entries)
	p.w.entries = running
}

// checkKeys reports the keys of a mapping that are not known. Those that start
// with x- are free to hold anchors.
func (p *parser) checkKeys(mapping *document.Node, known ...string) (ok bool) {
	ok = true
	for _, pair := range mapping.Pairs {
		if key := pair.Key; !slices.Contains(known, key.Text) && !strings.HasPrefix(key.Text, "x-") {
			p.errorf(key.Mark, "%w", unknownKey(key.Text, stages.Unknown("key", key.Text, known)))
			ok = false
		}
	}
	return ok
}

// unknownKey returns err, unless the key is really a key and a value.
func unknownKey(key string, err error) error {
	if name, rest, found := strings.Cut(key, ":"); found && value.IsName(name) {
		return errors.New("a space must follow the colon: write `" + name + ": " + rest + "`")
	}
	if name, rest, found := strings.Cut(key, "="); found && value.IsName(strings.TrimSpace(name)) {
		return errors.New("YAML sets a key with a colon: write `" + strings.TrimSpace(name) + ": " + strings.TrimSpace(rest) + "`")
	}
	return err
}

// define brings a name into scope, and reports whether it was free.
func (p *parser) define(name string, at document.Mark) bool {
	earlier, taken := p.defined[name]
	switch {
	case !value.IsName(name):
		p.errorf(at, "%w", unknownKey(name, errors.New("a name is letters, digits and underscores, and starts with no digit")))
	case name == "x" || name == "inline" || name == "crossline" || name == "time":
		p.errorf(at, "the name %q is taken: expressions use x, inline, crossline and time", name)
	case taken:
		p.errorf(at, "the name %q is already used on line %d; params, loop variables and results need names of their own", name, earlier.Line)
	default:
		p.defined[name] = at
		return true
	}
	return false
}

// expand returns the value of a node with the params put in. If typed is false,
// scalars stay text as they were written.
func (p *parser) expand(n *document.Node, typed bool) (v any, ok bool) {
	if p.halted {
		return nil, false
	}
	switch {
	case n.Kind == document.List:
		list := make([]any, len(n.Items))
		ok = true
		for index, item := range n.Items {
			var fine bool
			list[index], fine = p.expand(item, typed)
			ok = ok && fine
		}
		return list, ok
	case n.Kind == document.Mapping:
		mapping := map[string]any{}
		ok = true
		for _, pair := range n.Pairs {
			var fine bool
			mapping[pair.Key.Text], fine = p.expand(pair.Value, typed)
			ok = ok && fine
		}
		return mapping, ok
	case strings.Contains(n.Text, "$"):
		var err error
		if v, err = p.values.Expand(&p.work, n.Text); err != nil {
			p.reportValue(n, "", err)
			return nil, false
		}
	case n.Quoted || !typed:
		v = n.Text
	case n.Kind == document.Scalar:
		v = value.Read(n.Text)
	}
	return v, p.charge(n.Mark, value.Size(v))
}

// charge counts more values, and reports whether the workflow is within its limits.
func (p *parser) charge(at document.Mark, values int) bool {
	if p.expanded += values; p.expanded > document.MaxValues && !p.halted {
		p.errorf(at, "params and loops expand the workflow past the limit of %d values", document.MaxValues)
		p.halted = true
	}
	return !p.halted
}

// reportValue reports a fault in a scalar's substitutions or expression.
func (p *parser) reportValue(n *document.Node, prefix string, err error) {
	if p.work.Spent() {
		if p.halted {
			return
		}
		p.halted = true
	}
	unknown, ok := errors.AsType[*value.UnknownError](err)
	if !ok {
		if !errors.Is(err, value.ErrFaulty) {
			p.errorf(n.Mark, "%s%w", prefix, err)
		}
		return
	}
	name := unknown.Name
	at := p.doc.Locate(n, name)
	start := slices.IndexFunc(unknown.Known, func(known string) bool {
		return strings.HasPrefix(name, known+"_") && strings.Contains(n.Text, "$"+name)
	})
	switch made, wasLocal := p.local[name]; {
	case p.results[name] != nil:
		p.errorf(at, "%q is a result, not a param; `from` and `expr` name it with no dollar, and `when` cannot see it", name)
	case wasLocal:
		p.errorf(at, "%q is local to the loop that makes it on line %d", name, made.Line)
	case start >= 0:
		p.errorf(at, "unknown param %q; did you mean ${%s}%s?", name, unknown.Known[start], name[len(unknown.Known[start]):])
	case stages.Nearest(name, unknown.Known) != "":
		p.errorf(at, "%w", err)
	case name == strings.ToUpper(name):
		p.errorf(at, "unknown param %q; the environment is not read, so declare it under `params` and pass it with --set, or write $$ for a dollar", name)
	default:
		p.errorf(at, "unknown param %q; declare it under `params`", name)
	}
}
