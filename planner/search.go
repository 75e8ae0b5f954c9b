package planner

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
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
		for _, n := range pass.Stages {
			runs[n]++
		}
	}
	var spills []*workflows.Node
	for _, pass := range drafts {
		v := p.judge(pass)
		total.excess += v.excess
		total.seconds += v.seconds
		cramped := v.cramped
		if goals := pass.goals; cramped && len(goals) > 1 {
			cuts = append(cuts, func() division { return d.parting(goals[len(goals)/2:]) })
		}
		if len(pass.goals) > mostCuts {
			continue // no one spill helps so many
		}
		for _, n := range pass.Stages {
			if cramped || runs[n] > 1 {
				spills = appendNew(spills, n)
			}
		}
		for _, n := range pass.Reads {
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

// judge returns the verdict on a pass. A cut leaves most passes as they were.
func (p *planning) judge(pass *draft) verdict {
	key := fmt.Sprint(pass.Reads, pass.spilled, pass.Stages, pass.goals, pass.region)
	v, known := p.verdicts[key]
	if known {
		return v
	}
	s := p.sizer(pass, p.estimate(pass))
	if choice, fits := s.choose(); fits {
		v = verdict{score{seconds: choice.seconds}, choice.seconds > (1+2*cutGain)*s.ideal()}
	} else {
		v = verdict{score{excess: max(s.leastWorkerBudget()-s.workerBudget(1), 1)}, true}
	}
	p.verdicts[key] = v
	return v
}

// estimate stands in for the model of a pass that has not been probed: memory
// from its declared buffers, and time from the models of its stages.
func (p *planning) estimate(pass *draft) Model {
	if pass.reach.program {
		return p.stageModels[pass.Stages[0]]
	}
	m := p.declared(pass, false)
	for _, n := range pass.Stages {
		t := p.stageModels[n].Time
		m.Time.call += t.call
		m.Time.voxel += t.voxel
		m.Time.uncached += t.uncached
	}
	return m
}

// declared returns the memory model that a pass's declared buffers alone give.
func (p *planning) declared(pass *draft, resident bool) Model {
	var points []Point
	for _, chunk := range []volume.Shape{{1, 1}, {1, 64}, {64, 64}} {
		chunk[2] = pass.region.Shape()[2]
		point := Point{Measurement: Measurement{Peak: p.Prober.Declared(pass.slice(chunk, resident))}}
		point.Voxels, point.Area = pass.reach.size(chunk, resident)
		points = append(points, point)
	}
	m := fit(points, resident, false)
	return Model{Alpha: m.Alpha, Beta: m.Beta, Gamma: math.Ceil(m.Gamma)}
}
