package workflows

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// A round is one run of a loop's body.
type round struct {
	result *entry
	value  any // of the loop's last variable
}

// loop unrolls a loop. It returns the combination of its rounds if it asks for
// one, and else its input.
func (p *parser) loop(item *document.Node, input *entry) *entry {
	variables, body := item.Find("for"), item.Find("stages")
	combines := item.Find("combine").Key != nil
	if from := item.Find("from"); from.Key != nil {
		input = p.from(from)
	}
	if as := item.Find("as"); as.Key != nil && !combines {
		p.errorf(as.Key.Mark, "a loop has no result to name: the stage after it reads the loop's input; give it one with `combine`")
	} else {
		p.checkKeys(item, "for", "stages", "from", "when", "combine", "as")
	}
	before := p.stages
	var rounds []round
	switch {
	case variables.Key == nil:
		p.errorf(body.Key.Mark, "nested `stages` need a `for`, such as `for: {f: [15Hz, 30Hz]}`")
	case len(variables.Value.Pairs) == 0:
		p.errorf(variables.Key.Mark, "`for` takes a mapping of names to lists, such as {f: [15Hz, 30Hz]}")
	case body.Key == nil:
		p.errorf(variables.Key.Mark, "a loop needs `stages`, indented level with `for`")
	case p.isStageList(body) && p.iterate(variables.Value.Pairs, func(last any) { rounds = p.body(rounds, item, input, last) }):
		if p.stages == before {
			p.skip(item, input)
		}
		if combines {
			return p.combine(item, rounds)
		}
		return input
	}
	p.excuse(item, input)
	if faulty := p.add(&entry{mark: item.Mark, broken: true}); combines {
		p.name(item, faulty)
		return faulty
	}
	return input
}

// iterate calls body for every combination of a loop's variables, with the value of
// the last, which changes fastest. It reports whether their lists were sound.
func (p *parser) iterate(variables []document.Pair, body func(last any)) bool {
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
		if !p.charge(key.Mark, 1) {
			return false
		}
		if len(variables) == 1 {
			body(item)
		} else if !p.iterate(variables[1:], body) {
			return false
		}
	}
	return true
}

// body expands one round of a loop, and appends it to the others unless it is skipped.
func (p *parser) body(rounds []round, loop *document.Node, input *entry, last any) []round {
	switch runs, ok := p.condition(loop); {
	case !ok:
		p.count(loop)
		p.excuse(loop, input)
		rounds = append(rounds, round{p.add(&entry{mark: loop.Mark, broken: true}), last})
	case !runs:
		p.count(loop)
		p.skip(loop, input)
	default:
		outer := len(p.named)
		rounds = append(rounds, round{p.stageList(loop.Find("stages").Value, input), last})
		for _, name := range p.named[outer:] {
			p.forget(name)
		}
		p.named = p.named[:outer]
	}
	return rounds
}

// combine adds the stage that combines the rounds of a loop, and returns it.
func (p *parser) combine(loop *document.Node, rounds []round) *entry {
	key, variables := loop.Find("combine"), loop.Find("for").Value.Pairs
	op, err := p.w.registry.Lookup("combine")
	by, ok := p.text(key)
	e := &entry{mark: key.Key.Mark, op: op, args: map[string]document.Pair{"by": key}, broken: true}
	var others, values []any
	for n, r := range rounds {
		text, _ := value.Text(r.value) // the operator refuses what is no number
		if values = append(values, text); n > 0 {
			others = append(others, fmt.Sprintf("round %d", n+1))
		}
		e.inputs = append(e.inputs, cmp.Or(r.result, &entry{broken: true}))
	}
	switch {
	case err != nil:
		p.errorf(e.mark, "%w", err)
	case len(rounds) == 0:
		p.errorf(e.mark, "the loop runs no round with these params, so there is nothing to combine")
	case ok && len(variables) > 1 && strings.HasPrefix(strings.ToLower(by), "value_at_"):
		p.errorf(key.Value.Mark, "%s needs a loop with one variable, and this has %d; nest two loops", by, len(variables))
	case ok:
		e.broken, e.spec = false, stages.Spec{Operator: op.Name, Args: map[string]any{"by": by, "values": values}}
		if len(others) > 0 {
			e.spec.Args["with"] = others
		}
		p.check(e, nil)
	}
	p.name(loop, p.add(e))
	return e
}
