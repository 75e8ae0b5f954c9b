package workflows

import (
	"slices"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// maxResults bounds those of one stage.
const maxResults = 256

// nameResults names the results that a stage gives, and adds an entry for each
// after its own. Those need not all be used.
func (p *parser) nameResults(e *entry) {
	for _, param := range e.op.Params {
		if !param.Gives || e.spec.Args[param.Name] == nil {
			continue
		}
		at := e.args[param.Name].Value
		names, isList := e.spec.Args[param.Name].([]any)
		if !isList {
			names = []any{e.spec.Args[param.Name]}
		}
		if len(names) > maxResults {
			p.errorf(at.Mark, "%s: %s: %d results are past the limit of %d", e.op.Name, param.Name, len(names), maxResults)
			return
		}
		for n, name := range names {
			result := e
			if n > 0 && p.count(at) {
				other := *e
				other.name, other.owner, other.used, other.spec.Output = "", e, false, n
				result = p.add(&other)
			}
			if name, _ := name.(string); p.results[name] != result && !p.bind(name, p.doc.Locate(at, name), result) {
				e.used = true
			}
		}
	}
}

// skipResults lets the first result of a skipped stage stand for its input, as `as` would.
func (p *parser) skipResults(op stages.Operator, args *document.Node, input *entry) {
	for _, param := range op.Params {
		names := args.Find(param.Name).Value
		if !param.Gives || names == nil {
			continue
		}
		if len(names.Items) > 0 {
			names = names.Items[0]
		}
		if _, taken := p.defined[names.Text]; !taken && value.IsName(names.Text) {
			p.bind(names.Text, names.Mark, input)
		}
	}
}

// shareUse counts all the results of a stage as used if any one is.
func shareUse(entries []*entry) {
	for _, e := range entries {
		if e.owner != nil {
			e.owner.used, e.used = e.owner.used || e.used, true
		}
	}
}

// SharesRun reports whether one run of a program gives the results of both nodes.
func (n *Node) SharesRun(other *Node) bool {
	a, b := n.Stage.Program, other.Stage.Program
	return a != nil && b != nil && a.Key != "" && a.Key == b.Key && slices.Equal(n.Inputs, other.Inputs)
}
