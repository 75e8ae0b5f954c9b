package planner

import (
	"cmp"
	"context"
	"fmt"
	"sort"
	"strings"

	"github.com/seispipe/pipe/workflows"
)

const (
	// The budget that a refusal names must work on the next try, when the
	// process is a little larger or smaller and a model is fitted afresh.
	refusalShare = 0.03
	refusalSlack = mebibyte
)

// A FitError reports work that cannot be done within the budget.
type FitError struct {
	What string // the stage or pass that needs the most
	// Either or both must be raised. One that will do as it is, is zero.
	Budget, WorkerBudget Shortfall

	crawl      crawl  // is set if the work would be very slow in the least that it needs
	unmeasured string // a user's program that could not be run, so that its needs are unknown
}

// A Shortfall is a budget that is too small, in bytes.
type Shortfall struct {
	Given int64
	// Needed is the smallest that would do, or 0 if that is unknown.
	Needed int64
}

func (e *FitError) Error() string {
	given := FormatSize(cmp.Or(e.Budget, e.WorkerBudget).Given)
	flags := e.flags(1)
	if e.Budget != (Shortfall{}) && e.WorkerBudget != (Shortfall{}) {
		given += " with " + FormatSize(e.WorkerBudget.Given) + " for a worker"
	}
	if !e.known() {
		return fmt.Sprintf("%s does not fit in a budget of %s even on its smallest slice; try %s", e.What, given, flags)
	}
	if e.unmeasured != "" {
		return fmt.Sprintf("%s does not fit in a budget of %s; %s is not measured yet and may need more, but the smallest that would do for the rest is %s",
			e.What, given, e.unmeasured, flags)
	}
	if e.crawl != (crawl{}) {
		flags += fmt.Sprintf(", but that would take about %.0f times as long as %s", e.crawl.slowdown, e.flags(e.crawl.factor))
	}
	return fmt.Sprintf("%s does not fit in a budget of %s; the smallest that would do is %s", e.What, given, flags)
}

// flags returns those that give a multiple of what is needed.
func (e *FitError) flags(factor int64) string {
	var flags []string
	if e.Budget != (Shortfall{}) {
		flags = append(flags, fmt.Sprintf("--memory %dMiB", factor*e.Budget.mebibytes()))
	}
	if e.WorkerBudget != (Shortfall{}) {
		flags = append(flags, fmt.Sprintf("--worker-memory %dMiB", factor*e.WorkerBudget.mebibytes()))
	}
	return strings.Join(flags, " ")
}

// known reports whether e names a budget that would do.
func (e *FitError) known() bool { return e.Budget.Needed > 0 || e.WorkerBudget.Needed > 0 }

// shortfall returns the zero value if what is given is enough.
func shortfall(given, needed int64) Shortfall {
	if needed <= given {
		return Shortfall{}
	}
	return Shortfall{given, needed}
}

// mebibytes returns what is needed, rounded up, or else a guess at it.
func (s Shortfall) mebibytes() int64 { return (cmp.Or(s.Needed, 4*s.Given) + mebibyte - 1) / mebibyte }

func (s Shortfall) withMargin() Shortfall {
	if s.Needed > 0 {
		s.Needed += int64(refusalShare*float64(s.Needed)) + refusalSlack
	}
	return s
}

// refusal returns what the least chunk of a pass lacks, which may be nothing.
func (s *sizer) refusal() *FitError {
	needed := s.leastWorkerBudget()
	e := &FitError{What: s.String(), Budget: shortfall(s.Budget, s.Reserve+s.shared()+needed)}
	if s.Chunking.fixed() {
		e.What += " on chunks of " + s.fixedChunk().String()
	}
	if s.WorkerBudget > 0 {
		e.WorkerBudget = shortfall(s.WorkerBudget, needed)
	}
	return e
}

// profilingRefusal returns what the probes of a group are known to lack, which may
// be nothing.
func (p *Planner) profilingRefusal(g group) *FitError {
	return &FitError{What: "profiling " + g.String(), Budget: shortfall(p.ProbeBudget, g.executor.room(p, g).least)}
}

// reportRefusal returns what writing a node's report lacks, which may be nothing.
func (p *planning) reportRefusal(n *workflows.Node) *FitError {
	return &FitError{What: describe(n), Budget: shortfall(p.Budget, p.Reserve+p.reportBytes(n))}
}

// refuse turns the first refusal into one that names budgets in which the whole
// workflow would run. Stages that could not be profiled count by their
// estimates.
func (p *planning) refuse(ctx context.Context, first *FitError) *FitError {
	worst := *first
	consider := func(e *FitError) {
		if e.Budget.Needed > worst.Budget.Needed {
			if worst.Budget = e.Budget; worst.WorkerBudget.Needed == 0 {
				worst.What = e.What
			}
		}
		if e.WorkerBudget.Needed > worst.WorkerBudget.Needed {
			worst.What, worst.WorkerBudget = e.What, e.WorkerBudget
		}
	}
	profiling := func(g group, resident bool) {
		if _, known := p.models[modelKey(g, resident)]; !known {
			consider(p.profilingRefusal(g))
			if g.executor.room(p.Planner, g).least == 0 {
				worst.unmeasured = g.String()
			}
		}
	}
	for _, n := range p.graph.Nodes {
		if planned(n) {
			profiling(stageGroup(n), true)
		}
		if n.Stage.Report != nil {
			consider(p.reportRefusal(n))
		}
	}
	for _, pass := range p.finest().drafts() {
		resident := pass.executor.resident(p.Chunking)
		profiling(pass.group, resident)
		model, known := p.models[modelKey(pass.group, resident)]
		if !known {
			model = pass.executor.estimate(p, pass, resident)
			model.Gamma += float64(pass.executor.room(p.Planner, pass.group).slack)
		}
		consider(p.sizer(pass, model).refusal())
	}
	worst.Budget, worst.WorkerBudget = worst.Budget.withMargin(), worst.WorkerBudget.withMargin()
	if worst.WorkerBudget.Needed == 0 {
		p.lowerByCachedModels(ctx, &worst)
	}
	worst.crawl = p.crawl(&worst)
	return &worst
}

// lowerByCachedModels names a smaller budget, if the models at hand give a plan
// within one. A probe needs more room than most passes do.
func (p *planning) lowerByCachedModels(ctx context.Context, e *FitError) {
	for _, n := range p.graph.Nodes {
		if planned(n) && executorOf(n).room(p.Planner, stageGroup(n)).least == 0 {
			return // planning again might run its probes
		}
	}
	unprobing := *p.Planner
	unprobing.ProbeBudget = 0
	plans := func(budget int64) bool {
		c := p.Config
		c.Budget = budget
		_, err := unprobing.begin(p.graph, c).plan(ctx)
		return err == nil
	}
	more := sort.Search(int((e.Budget.Needed-p.Budget)/mebibyte), func(n int) bool { return plans(p.Budget + int64(n+1)*mebibyte) })
	lower := Shortfall{p.Budget, p.Budget + int64(more+1)*mebibyte}.withMargin()
	// The next process will have a little more room or less, and may then prefer passes
	// that have no model yet. So every budget about this one must do too.
	const nearby = 6 * mebibyte
	for budget := p.Budget + int64(more+1)*mebibyte; budget < min(lower.Needed+nearby, e.Budget.Needed); budget += mebibyte {
		if !plans(budget) {
			return
		}
	}
	if lower.Needed < e.Budget.Needed {
		e.What, e.Budget = "the workflow", lower
	}
}
