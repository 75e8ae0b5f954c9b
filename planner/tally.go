package planner

import (
	"slices"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A tally is what one of a stage's sweeps finds in the inputs that it sees.
type tally struct {
	node  *workflows.Node
	sweep int
}

func (t tally) inputs() []*workflows.Node { return t.node.Swept(t.sweep) }

func (t tally) place(d division, needed regions) placement {
	if t.node.Stage.Report == nil && needed[t.node].box.Empty() {
		return placement{}
	}
	return placement{region: region{box: wholeOf(t.inputs()[0])}, delay: d.sweepRound(d.ready, t.node, t.sweep) - d.ready.latest(t.inputs())}
}

func (t tally) demand(p *planning) demand {
	return demand{wholeTraces: true, bytes: tallyBytes(t.node.Stage.Sweeps[t.sweep]), seconds: p.stageModels[t.node].Time.sweep}
}

func (t tally) entry() Target { return Target{Kind: Sweep, Node: t.node.Index, Sweep: t.sweep} }

func (t tally) label() string {
	if t.node.Stage.Computes() {
		return "statistics for " + t.node.Label()
	}
	return t.node.Label()
}

// sweeps reports whether any sweep of a stage sees an input.
func sweeps(n, input *workflows.Node) bool {
	for sweep := range n.Stage.Sweeps {
		if slices.Contains(n.Swept(sweep), input) {
			return true
		}
	}
	return false
}

func tallyBytes(s stages.Sweep) int64 { return 8*int64(s.Sums+s.Maxima) + sampleBytes*int64(s.Scratch) }
