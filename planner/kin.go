package planner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/seispipe/pipe/workflows"
)

// manyKin is the most stages of one kind that are each probed.
const manyKin = 8

// modelStages finds the model of each stage on its own. Where a loop has made many of
// one kind, a few are probed and lend their models to the rest. Those guide the
// search only: the chunks come from the probes of each pass.
func (p *planning) modelStages(ctx context.Context) error {
	lenders := p.lenders()
	for _, n := range p.graph.Nodes {
		if !planned(n) {
			continue
		}
		m, err := p.model(ctx, stageGroup(cmp.Or(lenders[n], n)), true)
		if err == nil && (m.Shared > 0 || m.Class == Unclear) { // which may be the lender's alone
			m, err = p.model(ctx, stageGroup(n), true)
		}
		if err != nil {
			return err
		}
		p.stageModels[n], p.held = m, p.held+m.Shared
	}
	return nil
}

// lenders returns, for each of many stages of a kind, the least, the middle or the
// greatest of them: the first that is at least as large.
func (p *planning) lenders() map[*workflows.Node]*workflows.Node {
	kinds := map[string][]*workflows.Node{}
	for _, n := range p.graph.Nodes {
		if len(n.Stage.Steps) > 0 && len(n.Stage.Sweeps) == 0 && !p.Chunking.Cubic {
			kind := kindOf(n)
			kinds[kind] = append(kinds[kind], n)
		}
	}
	lenders, sizes := map[*workflows.Node]*workflows.Node{}, map[*workflows.Node]int64{}
	for _, kin := range kinds {
		if len(kin) <= manyKin {
			continue
		}
		for _, n := range kin {
			sizes[n] = p.Prober.Declared(smallest(stageGroup(n)))
		}
		slices.SortStableFunc(kin, func(a, b *workflows.Node) int { return cmp.Compare(sizes[a], sizes[b]) })
		probed := []*workflows.Node{kin[0], kin[len(kin)/2], kin[len(kin)-1]}
		for _, n := range kin {
			lenders[n] = probed[slices.IndexFunc(probed, func(lender *workflows.Node) bool { return sizes[lender] >= sizes[n] })]
		}
	}
	return lenders
}

// kindOf is the same for stages that differ only in their numbers.
func kindOf(n *workflows.Node) string {
	args := maps.Clone(n.Spec.Args)
	for name, value := range args {
		// Without its digits, a number, a quantity such as 8Hz or a list of them is like any other.
		args[name] = strings.Map(func(r rune) rune {
			if r == '.' || unicode.IsDigit(r) {
				return -1
			}
			return r
		}, fmt.Sprint(value))
	}
	return fmt.Sprint(n.Spec.Operator, args, len(n.Stage.Steps), n.Stage.Inputs)
}
