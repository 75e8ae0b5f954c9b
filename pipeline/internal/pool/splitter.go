package pool

import (
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/planner"
)

// A splitter finds a smaller chunk when the planned one turns out not to fit.
type splitter struct {
	plan    planner.Pass
	number  int
	budgets planner.Config
	meter   *meter.Meter
}

// halve returns a chunk that needs about half the memory of one that was refused.
// If there is none, the error is a [*planner.FitError].
func (s splitter) halve(chunk volume.Shape, cause error) (volume.Shape, error) {
	axis, grain := s.axisToHalve(chunk), s.plan.Grain
	if axis < 0 {
		return chunk, s.tooLarge(cause)
	}
	grains := (chunk[axis] + grain[axis] - 1) / grain[axis]
	chunk[axis] = (grains + 1) / 2 * grain[axis]
	s.meter.Retries.Add(1)
	return chunk, nil
}

// axisToHalve returns the longest axis of a resident chunk. A rolling one loses
// crosslines and then samples, since its inlines cost nothing. It is -1 if all are
// down to the grain.
func (s splitter) axisToHalve(chunk volume.Shape) int {
	best := -1
	for axis, n := range chunk {
		switch {
		case n <= s.plan.Grain[axis]:
		case !s.plan.Resident && axis > 0:
			return axis
		case s.plan.Resident && (best < 0 || n > chunk[best]):
			best = axis
		}
	}
	return best
}

// tooLarge returns the error for a worker that cannot fit. It names each budget
// that would keep a worker from getting a good deal more.
func (s splitter) tooLarge(cause error) error {
	refusal := &planner.FitError{What: fmt.Sprintf("pass %d (%s)", s.number+1, s.plan.Title)}
	c, wanted := s.budgets, 4*s.plan.WorkerBudget
	if c.WorkerBudget > 0 && c.WorkerBudget < wanted {
		refusal.WorkerBudget.Given = c.WorkerBudget
	}
	if c.WorkerBudget != s.plan.WorkerBudget || c.Budget < c.Reserve+s.plan.Memory.Shared+wanted {
		refusal.Budget.Given = c.Budget
	}
	return fmt.Errorf("%w (%v)", refusal, cause) //nolint:errorlint // the cause is no longer one to retry on
}
