package pool

import (
	"iter"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/planner"
)

// columns hands out the work of a pass. The last few columns are split between
// inlines, so that the workers end together.
type columns struct {
	samples int // in a chunk
	grain   int // of inlines
	close   func()

	mu   sync.Mutex
	next func() (volume.Box, bool)
	// claims holds those that a worker with no column left may split.
	claims map[*engine.Claim]bool
}

func newColumns(plan planner.Pass) *columns {
	c := &columns{samples: plan.Chunk[2], grain: plan.Grain[0], claims: map[*engine.Claim]bool{}}
	c.next, c.close = iter.Pull(func(yield func(volume.Box) bool) {
		for _, box := range plan.Needed() {
			for column := range box.Tiles(volume.Shape{plan.Chunk[0], plan.Chunk[1], box.Shape()[2]}) {
				if !yield(column) {
					return
				}
			}
		}
	})
	return c
}

// take returns the next column that no worker has had, with the number of its
// chunks. After the last, it returns the far ends of those that are under way.
func (c *columns) take() (column volume.Box, chunks int64, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if column, ok = c.next(); ok {
		return column, int64((column.Shape()[2] + c.samples - 1) / c.samples), true
	}
	var longest *engine.Claim
	for claim := range c.claims {
		if longest == nil || claim.Left() > longest.Left() {
			longest = claim
		}
	}
	if longest != nil {
		column, ok = longest.Split(c.grain)
	}
	return column, 0, ok
}

// offer lets other workers split a claim, until withdraw is called.
func (c *columns) offer(claim *engine.Claim) (withdraw func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.claims[claim] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.claims, claim)
	}
}
