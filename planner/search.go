package planner

import (
	"fmt"

	"github.com/seispipe/pipe/workflows"
)

const (
	// cutGain is the share of the time that a cut must save, since it also
	// costs scratch space.
	cutGain = 0.15
	// mostCuts bounds the cuts that are weighed at each step of the search.
	mostCuts = 16
)

// A score ranks divisions: first by the bytes by which their passes fail to
// fit, then by time.
type score struct {
	excess  int64
	seconds float64
}

func (s score) beats(other score, gain float64) bool {
	if s.excess != other.excess {
		return s.excess < other.excess
	}
	return s.seconds < (1-gain)*other.seconds
}

// fuse returns the division that a greedy search finds best. It starts from
// everything fused, and makes the best cut for as long as one helps.
func (p *planning) fuse() division {
	best := p.divide(false)
	least, cuts := p.weigh(best)
	for {
		next, nextScore, nextCuts := best, least, cuts
		for n := 0; n < len(cuts); n += (len(cuts) + mostCuts - 1) / mostCuts {
			d := cuts[n]()
			if s, more := p.weigh(d); s.beats(least, cutGain) && s.beats(nextScore, 0) {
				next, nextScore, nextCuts = d, s, more
			}
		}
		if nextScore == least {
			return best
		}
		best, least, cuts = next, nextScore, nextCuts
	}
}

// weigh scores a division, and returns the cuts that might improve on it.
func (p *planning) weigh(d division) (total score, cuts []func() division) {
	drafts := d.drafts()
	runs := map[*workflows.Node]int{}
	for _, pass := range drafts {
		for _, n := range pass.stages {
			runs[n]++
		}
	}
	var spills []*workflows.Node
	for _, pass := range drafts {
		v := p.judge(pass)
		total.excess += v.excess
		total.seconds += v.seconds
		cramped := v.cramped
		if targets := pass.targets; cramped && len(targets) > 1 {
			cuts = append(cuts, func() division { return d.parting(targets[len(targets)/2:]) })
		}
		if len(pass.targets) > mostCuts {
			continue // it must be parted first: no one spill helps so many targets
		}
		for _, n := range pass.stages {
			if cramped || runs[n] > 1 {
				spills = appendNew(spills, n)
			}
		}
		for _, n := range pass.reads {
			if cramped && p.chunked(n) {
				spills = appendNew(spills, n)
			}
		}
	}
	for _, n := range spills {
		if !d.spilled[n] {
			cuts = append(cuts, func() division { return d.spilling(n) })
		}
	}
	return total, cuts
}

// A verdict is the score of one pass.
type verdict struct {
	score
	// cramped is set unless it runs about as fast as it would with no halo.
	cramped bool
}

// judge returns the verdict on a pass. It keeps them, since a cut leaves most passes
// as they were.
func (p *planning) judge(pass *draft) verdict {
	var entries []Target
	for _, t := range pass.targets {
		entries = append(entries, t.entry())
	}
	key := fmt.Sprint(pass.reads, pass.spilled, pass.stages, entries, pass.region)
	v, known := p.verdicts[key]
	if known {
		return v
	}
	s := p.sizer(pass, pass.executor.estimate(p, pass, pass.executor.resident(p.Chunking)))
	if choice, fits := s.choose(); fits {
		v = verdict{score{seconds: max(choice.seconds, s.drainSeconds())}, choice.seconds > (1+2*cutGain)*s.ideal()}
	} else {
		v = verdict{score{excess: max(s.leastWorkerBudget()-s.workerBudget(1), 1)}, true}
	}
	p.verdicts[key] = v
	return v
}
