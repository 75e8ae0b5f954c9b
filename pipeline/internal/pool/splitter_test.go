package pool

import (
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/planner"
)

func TestAChunkThatCannotBeHalvedNamesEachBudgetInItsWay(t *testing.T) {
	const mebibyte = 1 << 20
	for want, c := range map[string]struct{ budget, workerBudget, share int64 }{ // in MiB
		"try --memory 400MiB (":                        {100, 0, 80},
		"try --memory 200MiB (":                        {50, 500, 30},
		"try --worker-memory 40MiB (":                  {100, 10, 10},
		"try --memory 400MiB --worker-memory 280MiB (": {100, 70, 70},
		"try --memory 400MiB --worker-memory 360MiB (": {100, 90, 80},
	} {
		config := planner.Config{Budget: c.budget * mebibyte, WorkerBudget: c.workerBudget * mebibyte, Reserve: 20 * mebibyte}
		p := splitter{budgets: config, plan: planner.Pass{WorkerBudget: c.share * mebibyte}}
		if err := p.tooLarge(volume.ErrOverBudget); !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %q, want %q", c, err, want)
		}
	}
}
