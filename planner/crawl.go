package planner

import (
	"cmp"
	"maps"
)

const (
	// Work crawls if more memory would make it crawling times as fast, and save
	// worthSaying seconds. It is brisk within that many times its best.
	crawling, worthSaying, brisk = 3, 10, 1.5
	// mostFactor bounds the multiples of the least budget that are weighed.
	mostFactor = 1 << 10
	// nominalVoxel stands for the seconds of a voxel in a step that has not been timed.
	nominalVoxel = 1e-9
)

// A crawl says that work is slowdown times as fast in factor times its least budget.
type crawl struct {
	factor   int64
	slowdown float64
}

// crawl returns the least doubling of the budgets that a refusal names in which the
// work is brisk, or zero if it would not crawl in those. It runs no probe.
func (p *planning) crawl(e *FitError) crawl {
	models := maps.Clone(p.stageModels)
	for _, n := range p.graph.Nodes {
		if _, known := models[n]; !known {
			voxel := nominalVoxel * float64(len(n.Stage.Steps))
			models[n] = Model{Time: TimeModel{voxel: voxel, uncached: leastUncached * voxel}}
		}
	}
	seconds := func(factor int64) (float64, bool) {
		trial := p.begin(p.graph, p.Config)
		trial.stageModels, trial.held = models, p.held
		trial.Budget, trial.WorkerBudget = cmp.Or(factor*e.Budget.Needed, p.Budget), cmp.Or(factor*e.WorkerBudget.Needed, p.WorkerBudget)
		s, _ := trial.weigh(trial.division())
		return s.seconds, s.excess == 0
	}
	slowest, fits := seconds(1)
	if !fits || slowest < worthSaying {
		return crawl{}
	}
	best, _ := seconds(mostFactor)
	if slowest < crawling*best || slowest < best+worthSaying {
		return crawl{}
	}
	for factor := int64(2); factor < mostFactor; factor *= 2 {
		if s, fits := seconds(factor); fits && s <= brisk*best {
			return crawl{factor, slowest / s}
		}
	}
	return crawl{mostFactor, slowest / best}
}
