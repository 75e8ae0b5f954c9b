package advise

import (
	"errors"
	"math/bits"

	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/planner/advisor"
)

const (
	gibibyte = 1 << 30
	// launchSeconds is about what a scheduler takes to start the tasks of a pass.
	launchSeconds = 2
)

// A kind is all that a plan depends on in a configuration.
type kind struct {
	memory int64
	cores  int
}

func kindOf(c advisor.Config) kind { return kind{int64(c.MemoryGiB * gibibyte), c.Cores} }

// nodePlans are a job's plans for the kinds of node in a catalog.
type nodePlans struct {
	make    func(memory int64, cores int) (*planner.Plan, error)
	profile *Profile
	made    map[kind]*planner.Plan // nil where the job does not fit
	// needed is the memory that a node must have, once one has had too little.
	needed float64
	// err is the first fault that no other node would mend.
	err error
}

// predict returns the time of the job on a configuration, if it fits there. The
// nodes share the chunks of each pass.
func (p *nodePlans) predict(c advisor.Config) (seconds float64, fits bool) {
	// Memory to spare hardly changes the time, so many kinds can share the plan
	// for the power of two below theirs.
	k := kindOf(c)
	plan := p.plan(kind{1 << (bits.Len64(uint64(k.memory)) - 1), k.cores})
	if plan == nil || plan.Workers < k.cores {
		plan = p.plan(k)
	}
	if plan == nil {
		return 0, false
	}
	for _, pass := range plan.Passes {
		rounds := float64(pass.Chunks) / float64(pass.Workers)
		seconds += launchSeconds + pass.PredictedSeconds/max(min(float64(c.Nodes), rounds), 1)
	}
	return seconds, true
}

func (p *nodePlans) plan(k kind) *planner.Plan {
	if plan, known := p.made[k]; known || p.err != nil {
		return plan
	}
	plan, err := p.make(k.memory, k.cores)
	switch refusal, refused := errors.AsType[*planner.FitError](err); {
	case refused && refusal.Budget.Needed > 0 && refusal.WorkerBudget.Given == 0:
		p.lacks(k, refusal.Budget.Given, refusal.Budget.Needed)
	case err != nil:
		p.err = err
	case p.profile.OneNode && p.profile.Need > plan.Budget:
		p.lacks(k, plan.Budget, p.profile.Need)
		plan = nil
	}
	p.made[k] = plan
	return plan
}

// lacks notes that a kind of node gives a budget below what is needed.
func (p *nodePlans) lacks(k kind, budget, needed int64) {
	p.needed = float64(needed) * float64(k.memory) / float64(budget)
}
