package advisor

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/planner/advisor/internal/search"

	"pgregory.net/rapid"
)

func methods() []Method { return []Method{"default", "ruya", "cherrypick", "cheapest"} }

// weekly returns a question about a job that scales well, and its true time.
// The planner does not know that one family of machines is twice as fast.
func weekly() (Question, func(Config) float64) {
	predicted := func(c Config) float64 { return 60 + 36000/float64(c.Nodes*c.Cores) }
	q := Question{
		Catalog: cloud(rand.New(rand.NewPCG(3, 4)), 3, 1, 2, 4, 8, 16),
		Job:     Job{InputBytes: 1e9, Flat: true, Predict: func(c Config) (float64, bool) { return predicted(c), true }},
	}
	return q, func(c Config) float64 {
		if strings.HasPrefix(c.Machine, "f1") {
			return predicted(c) / 2
		}
		return predicted(c)
	}
}

type fataler interface{ Fatal(...any) }

func advise(t fataler, q Question) *Advice {
	a, err := q.Advise()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func runOn(c Config, seconds float64) Run {
	return Run{Machine: c.Machine, Nodes: c.Nodes, Seconds: seconds, InputBytes: 1e9}
}

// settle follows the advice until it stops exploring.
func settle(t *testing.T, q Question, truth func(Config) float64) *Advice {
	t.Helper()
	for range len(q.Catalog) + 1 {
		a := advise(t, q)
		if !a.Exploring {
			return a
		}
		q.Runs = append(q.Runs, runOn(a.Next.Config, truth(a.Next.Config)))
	}
	t.Fatal("the search never ends")
	return nil
}

func TestSearchSettlesNearTheOptimumWithinTheDeadline(t *testing.T) {
	for _, deadline := range []float64{0, 1000} {
		runs := map[Method]int{}
		for _, method := range methods() {
			q, truth := weekly()
			q.Method, q.Deadline = method, deadline
			optimum := math.Inf(1)
			for _, c := range q.Catalog {
				if deadline == 0 || truth(c) <= deadline {
					optimum = min(optimum, c.Cost(truth(c)))
				}
			}
			a := settle(t, q, truth)
			if a.Next != *a.Best || a.Next.Cost > 1.05*optimum || deadline > 0 && a.Next.Seconds > deadline {
				t.Errorf("%s, deadline %g: %#v; the optimum costs %g", method, deadline, a, optimum)
			}
			if runs[method] = a.Runs; a.Runs < runs["default"] {
				t.Errorf("deadline %g: %s settles before the default: %v", deadline, method, runs)
			}
		}
	}
}

func TestASavingIsAShareOfTheCost(t *testing.T) {
	if why := new(state).whyTry(search.Forecast{Gain: math.Log(4)}, true); !strings.HasSuffix(why, " 75.0%") {
		t.Errorf("a quarter of the cost: %s", why)
	}
}

func TestFewerRemainingRunsExploreLess(t *testing.T) {
	var runs []int
	for _, remaining := range []int{1, 20, 100000} {
		q, truth := weekly()
		q.RemainingRuns = remaining
		a := settle(t, q, truth)
		if runs = append(runs, a.Runs); !strings.Contains(a.Reason, "no longer pays") {
			t.Errorf("with %d to go: %s", remaining, a.Reason)
		}
	}
	if runs[0] != 1 || runs[1] <= runs[0] || runs[2] <= runs[1] {
		t.Errorf("explored for %v runs", runs)
	}
}

func TestAnImpossibleDeadlineGetsTheFastestAndAWarning(t *testing.T) {
	q, _ := weekly()
	q.Deadline = 5
	if a := advise(t, q); a.Next.Nodes*a.Next.Cores != 128 || len(a.Warnings) != 1 || !strings.Contains(a.Reason, "fastest") {
		t.Errorf("got %#v", a)
	}
}

func TestEarlierRuns(t *testing.T) {
	q, _ := weekly()
	config := q.Catalog[0]
	good, failed, resumed, larger := runOn(config, 100), runOn(config, 1), runOn(config, 1), runOn(config, 1)
	failed.Failed, resumed.Resumed, larger.Failed, larger.InputBytes = true, true, true, 9e9
	q.Job.InputBytes = 3e9
	for name, test := range map[string]struct {
		runs []Run
		best float64 // seconds; 0 for none
	}{
		"scale with the input":      {[]Run{good}, 300},
		"are averaged":              {[]Run{good, runOn(config, 400)}, 600},
		"are not fast if resumed":   {[]Run{good, resumed}, 300},
		"are not cheap if failed":   {[]Run{failed}, 0},
		"outvote one failure":       {[]Run{good, good, failed}, 300},
		"yield to two failures":     {[]Run{good, good, good, failed, failed}, 0},
		"may fail on larger inputs": {[]Run{good, larger}, 300},
		"may have left the catalog": {[]Run{runOn(Config{Machine: "gone", Nodes: 1}, 1)}, 0},
	} {
		q.Runs = test.runs
		a := advise(t, q)
		if (a.Best == nil) != (test.best == 0) || a.Best != nil && math.Abs(a.Best.Seconds-test.best) > 1e-6 {
			t.Errorf("runs %s: best is %#v, want %g s", name, a.Best, test.best)
		}
	}
}

func TestAFailureIsFollowedByTwiceTheMemory(t *testing.T) {
	q, _ := weekly()
	first := advise(t, q).Next
	q.Runs = []Run{{Machine: first.Machine, Nodes: first.Nodes, Failed: true}}
	if next := advise(t, q).Next; next.MemoryGiB*float64(next.Nodes) < 2*first.MemoryGiB*float64(first.Nodes) {
		t.Errorf("%v failed, and then came %v", first, next)
	}
}

func TestAdviceAlwaysFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q, truth := weekly()
		q.Catalog = q.Catalog[:rapid.IntRange(1, len(q.Catalog)).Draw(t, "configurations")]
		need := rapid.Float64Range(0, 20).Draw(t, "need")
		fits := func(c Config) bool { return c.MemoryGiB >= need }
		q.Job.Predict = func(c Config) (float64, bool) { return truth(c), fits(c) }
		q.Method = rapid.SampledFrom(methods()).Draw(t, "method")
		q.Deadline = rapid.Float64Range(0, 9000).Draw(t, "deadline")
		q.RemainingRuns = rapid.IntRange(0, 9).Draw(t, "remaining")
		for _, c := range rapid.SliceOfN(rapid.SampledFrom(q.Catalog), 0, 8).Draw(t, "tried") {
			run := runOn(c, rapid.Float64Range(1e-3, 1e6).Draw(t, "seconds"))
			run.Failed = rapid.Bool().Draw(t, "failed")
			q.Runs = append(q.Runs, run)
		}
		a, err := q.Advise()
		switch {
		case errors.Is(err, ErrNoFit) == slices.ContainsFunc(q.Catalog, fits):
			t.Fatalf("got %v", err)
		case err == nil && (!fits(a.Next.Config) || !(a.Next.Cost > 0) || math.IsInf(a.Next.Cost, 0) || a.Next != advise(t, q).Next):
			t.Fatalf("got %#v", a)
		}
	})
}

// BenchmarkAdviseOver1000 takes the slowest case: every cliff, and a long history.
func BenchmarkAdviseOver1000(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	q := Question{Catalog: cloud(rng, 34, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32)[:1000], RemainingRuns: 1e6}
	job := amdahl(rng, q.Catalog, 0.02, 200)
	for _, n := range rng.Perm(1000)[:50] {
		q.Runs = append(q.Runs, runOn(q.Catalog[n], job.outcomes[n].Seconds))
	}
	for _, q.Method = range methods() {
		b.Run(string(q.Method), func(b *testing.B) {
			for b.Loop() {
				advise(b, q)
			}
		})
	}
}
