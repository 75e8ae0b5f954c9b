package planner

const (
	// The budget that a refusal names must work on the next try, when the
	// process is a little larger or smaller and a model is fitted afresh.
	refusalShare = 0.03
	refusalSlack = mebibyte
)

// refusal returns the error for a pass whose least chunk does not fit.
func (s *sizer) refusal() *FitError {
	what, needed := s.String(), s.leastWorkerBudget()
	if s.Chunking.fixed() {
		what += " on chunks of " + s.fixedChunk().String()
	}
	if s.WorkerBudget > 0 && s.WorkerBudget < needed {
		return &FitError{What: what, Budget: s.WorkerBudget, Needed: needed, Flag: workerBudgetFlag}
	}
	return &FitError{What: what, Budget: s.Budget, Needed: s.Reserve + s.shared() + needed, Flag: budgetFlag}
}

// refuse turns the first refusal into one that names a budget in which the
// whole workflow would run. Stages that could not be profiled count by their
// declared buffers.
func (p *planning) refuse(first *FitError) *FitError {
	worst := first
	consider := func(e *FitError) {
		if e.Flag == worst.Flag && e.Needed > worst.Needed {
			worst = e
		}
	}
	profiling := func(g group, resident bool) {
		if _, known := p.models[modelKey(g, resident)]; !known && g.program() == nil {
			consider(&FitError{What: "profiling " + g.String(), Budget: p.Budget, Needed: p.leastBudget(g), Flag: budgetFlag})
		}
	}
	for _, n := range p.graph.Nodes {
		if planned(n) {
			profiling(stageGroup(n), true)
		}
		if n.Stage.Report != nil {
			consider(&FitError{What: describe(n), Budget: p.Budget, Needed: p.Reserve + p.reportBytes(n), Flag: budgetFlag})
		}
	}
	for _, pass := range p.divide(true).drafts() {
		resident := p.Chunking.Cubic || pass.reach.program
		profiling(pass.group, resident)
		model, known := p.models[modelKey(pass.group, resident)]
		if !known && !pass.reach.program {
			model = p.declared(pass, resident)
			model.Gamma += float64(p.slack(pass.group))
		}
		consider(p.sizer(pass, model).refusal())
	}
	named := *worst
	named.Needed += int64(refusalShare*float64(named.Needed)) + refusalSlack
	return &named
}
