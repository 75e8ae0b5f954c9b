package engine

import (
	"slices"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// unfinished reports whether a node is a segment of a stage, and not the last.
func unfinished(n *workflows.Node) bool { return n.Stage.Segment != nil && !n.Stage.Segment.Last }

// inputs returns the fields that a stage starts from, those of them that must be
// read for their absent traces, and the steps to run. Segments that share a pass join
// up again, into just the ops of the whole stage.
func (c *compiler) inputs(n *workflows.Node) (fields, unread []field, steps []stages.Wired) {
	_, stored := c.pass.Inputs[n.Inputs[0]]
	joined := unfinished(n.Inputs[0]) && !stored
	for place, input := range n.Inputs {
		if joined && place == 0 {
			fields = append(fields, c.segment(input))
		} else {
			fields = append(fields, c.result(input))
		}
	}
	if joined {
		return append(fields, fields[0]), nil, n.Stage.Steps[1:]
	}
	return fields, slices.Clone(fields), n.Stage.Steps
}

// segment returns the field in which an unfinished node ends.
func (c *compiler) segment(n *workflows.Node) field {
	if _, ok := c.segments[n]; !ok {
		c.segments[n] = field{op: c.steps(n)}
	}
	return c.segments[n]
}

// allPresent adds a copy of a field in which no trace is absent, so that scratch
// keeps the samples of them all.
func (c *compiler) allPresent(f field) *op {
	copying := selectStep([3]int{1, 1, 1})
	return c.add(&op{geometry: f.op.geometry, step: copying, in: edges(copying, f), outline: func([]stages.Presence, int, int, []bool) {}})
}
