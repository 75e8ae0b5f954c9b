package workflows

import (
	"slices"
	"strings"

	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// skip passes over a stage or a loop that the params turn off.
func (p *parser) skip(item *document.Node, input *entry) {
	p.skipped = true
	p.excuse(item, input)
}

// excuse marks as used all that a skipped or faulty item might have read: its
// input, and every result that it mentions. So none is reported as unused.
func (p *parser) excuse(item *document.Node, input *entry) {
	if input != nil {
		input.used = true
	}
	for _, word := range value.Words(item.Text) {
		if e := p.results[word]; e != nil {
			e.used = true
		}
	}
	for _, child := range item.Items {
		p.excuse(child, nil)
	}
	for _, pair := range item.Pairs {
		if pair.Key.Text == "from" && strings.Contains(pair.Value.Text, "$") {
			p.excuseAll()
		}
		p.excuse(pair.Value, nil)
	}
}

// excuseAll counts every named result as used, because params choose among them.
func (p *parser) excuseAll() {
	for _, e := range p.results {
		e.used = true
	}
}

// checkUse reports work that no setting of the params could put to use.
func (p *parser) checkUse(list document.Mark) {
	entries := p.w.entries
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.output != "" || e.broken || e.unsure }) {
		if p.skipped {
			p.errorf(list, "the workflow writes nothing with these params: `when` or an empty loop leaves it no output")
		} else {
			p.errorf(list, "the workflow writes nothing; end it with a stage such as `- write: result.sgy`")
		}
		return
	}
	for _, e := range entries {
		switch {
		case e.used || e.broken || e.unsure || e.output != "":
		case e.name != "":
			p.errorf(e.mark, "nothing uses the result %q; write it, read it with `from` or `expr`, or remove the stage", e.name)
		default:
			p.errorf(e.mark, "nothing uses the result of %s; write it, name it with `as` and read it later, or remove the stage", e.spec.Operator)
		}
	}
}

// needed drops the entries that only skipped stages would have read. Faulty ones
// stay, so that their inputs are checked too.
func needed(entries []*entry) []*entry {
	keep := map[*entry]bool{}
	for _, e := range slices.Backward(entries) {
		if keep[e] = keep[e] || e.output != "" || e.broken || e.unsure || !e.used; keep[e] {
			for _, input := range e.inputs {
				keep[input] = true
			}
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return !keep[e] })
}
