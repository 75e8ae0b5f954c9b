package advisor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/seispipe/pipe/planner/advisor/internal/search"
)

// Advice names the configuration to run on next.
type Advice struct {
	Method Method   `json:"method"`
	Next   Estimate `json:"next"`
	Reason string   `json:"reason"`
	// Exploring is set if Next is yet to be tried.
	Exploring bool `json:"exploring"`
	// Best is the cheapest configuration so far to meet the deadline, if any.
	Best *Estimate `json:"best"`
	// Runs is how many earlier runs the advice rests on, and Fitting how many
	// configurations it chose from.
	Runs     int      `json:"runs"`
	Fitting  int      `json:"configurations_that_fit"`
	Warnings []string `json:"warnings,omitempty"`
}

// An Estimate is the time and cost of a run on today's input. Both are zero if
// there is nothing to go by.
type Estimate struct {
	Config
	Seconds float64 `json:"seconds"`
	Cost    float64 `json:"cost"`
}

const (
	// The search ends when this many configurations have been tried and no other
	// is expected to save that share of the cost.
	fewestTrials = 3
	leastGain    = 0.002
	// leastChance of meeting the deadline makes a configuration worth a trial.
	leastChance = 0.05
)

// Advise answers q. The same question always gets the same answer.
func (q Question) Advise() (*Advice, error) {
	if err := q.Method.Check(); err != nil {
		return nil, err
	}
	s, err := q.state()
	if err != nil {
		return nil, err
	}
	a := &Advice{Method: cmp.Or(q.Method, "default"), Runs: s.runs, Fitting: len(s.configs)}
	if s.resumed > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("resumed runs did only part of the work, so their times are left out (%d)", s.resumed))
	}
	if best, found := s.problem.Best(s.trials); found {
		a.Best = new(s.estimate(best.Option, best.Seconds))
	}

	forecasts := s.problem.Forecasts(s.trials)
	open, whyNone := s.worthTrying(forecasts, a.Best != nil)
	switch {
	case len(open) > 0:
		next, _ := q.Method.search()
		option := next(&s.problem, s.trials, open, rand.New(rand.NewPCG(q.Seed, uint64(len(s.trials)))))
		a.Next, a.Exploring = s.estimate(option, forecasts[option].Seconds), true
		a.Reason = s.whyTry(forecasts[option], a.Best != nil)
	case a.Best != nil:
		a.Next, a.Reason = *a.Best, whyNone+", so keep to the best"
	default:
		if a.Next, err = s.fastest(forecasts); err != nil {
			return nil, err
		}
		a.Exploring = !s.tried(s.configs.Index(a.Next.Machine, a.Next.Nodes))
		a.Reason = "no configuration is likely to meet the deadline, and this is the fastest"
	}
	if q.Deadline > 0 && a.Next.Seconds > q.Deadline {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%v is expected to miss the deadline by %.0f%%", a.Next.Config, 100*(a.Next.Seconds/q.Deadline-1)))
	}
	return a, nil
}

func (s *state) estimate(option int, seconds float64) Estimate {
	return Estimate{Config: s.configs[option], Seconds: seconds, Cost: s.configs[option].Cost(seconds)}
}

func (s *state) tried(option int) bool {
	return slices.ContainsFunc(s.trials, func(t search.Trial) bool { return t.Option == option })
}

// worthTrying returns the options that deserve a trial, or else why none does.
func (s *state) worthTrying(forecasts []search.Forecast, haveBest bool) (open []int, whyNone string) {
	if open = slices.DeleteFunc(s.problem.All(), s.tried); len(open) == 0 {
		return nil, "every configuration that fits has been tried"
	}
	if open = slices.DeleteFunc(open, func(n int) bool { return forecasts[n].Timely < leastChance }); len(open) == 0 {
		return nil, "no other configuration is likely to meet the deadline"
	}
	switch {
	case !haveBest:
	case s.RemainingRuns > 0:
		// A worse trial is paid for once; a better one saves on every run.
		open = slices.DeleteFunc(open, func(n int) bool { return float64(s.RemainingRuns)*forecasts[n].Gain <= forecasts[n].Excess })
		whyNone = fmt.Sprintf("exploring no longer pays over the remaining runs (%d)", s.RemainingRuns)
	case len(s.trials) >= fewestTrials && !slices.ContainsFunc(open, func(n int) bool { return forecasts[n].Gain >= leastGain }):
		return nil, fmt.Sprintf("exploring no longer pays: no other configuration is expected to save %g%%", 100*leastGain)
	}
	return open, whyNone
}

func (s *state) whyTry(f search.Forecast, haveBest bool) string {
	switch {
	case s.Method == "cheapest":
		return "it has the lowest hourly price of those left that suit the job's memory"
	case s.Method == "ruya" || s.Method == "cherrypick":
		if len(s.trials) < search.RandomPicks {
			return fmt.Sprintf("it is random pick %d of the %d that the method starts with", len(s.trials)+1, search.RandomPicks)
		}
		return "it is nearest to the highest expected improvement"
	case haveBest:
		return fmt.Sprintf("it has the highest expected saving on the best so far, %.1f%%", -100*math.Expm1(-f.Gain))
	case f.Timely < 0.5:
		return fmt.Sprintf("it has the best chance of meeting the deadline, %.0f%%", 100*f.Timely)
	case slices.ContainsFunc(s.trials, func(t search.Trial) bool { return t.Failed }):
		return "it is the most promising of those left, with twice the memory of what failed where possible"
	case s.Deadline > 0:
		return "it has the lowest expected cost of those likely to meet the deadline"
	}
	return "it has the lowest expected cost"
}

// fastest returns the option, tried or not, that should take the least time.
func (s *state) fastest(forecasts []search.Forecast) (Estimate, error) {
	var estimates []Estimate
	for option, f := range forecasts {
		if !s.tried(option) {
			estimates = append(estimates, s.estimate(option, f.Seconds))
		}
	}
	for _, t := range s.trials {
		if !t.Failed {
			estimates = append(estimates, s.estimate(t.Option, t.Seconds))
		}
	}
	if estimates == nil {
		return Estimate{}, errors.New("the job has failed on every configuration that fits; mend it and record a run that succeeds, or add to the catalog")
	}
	return slices.MinFunc(estimates, func(a, b Estimate) int { return cmp.Compare(a.Seconds, b.Seconds) }), nil
}
