//go:build peers

package pipeline_test

import "testing"

func TestEveryOperatorStaysWithinATightBudgetInARandomWorkflow(t *testing.T) {
	runHands(t, 1, deal(1))
}
