package engine

import (
	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A Counter runs a sweep into a tally of its own.
type Counter struct {
	*Tally
	// Traces holds the trace of each swept input that Add counts, or nil if it is absent.
	Traces [][]float32

	sweep   stages.Sweep
	scratch []byte
}

// NewCounter returns a counter for a sweep over so many inputs.
func NewCounter(alloc *volume.Allocator, s stages.Sweep, inputs int) (*Counter, error) {
	scratch, err := alloc.Bytes(arrow.Float32SizeBytes * s.Scratch)
	if err != nil {
		return nil, err
	}
	tally, err := NewTally(alloc, s)
	if err != nil {
		alloc.Free(scratch)
		return nil, err
	}
	return &Counter{Tally: tally, Traces: make([][]float32, inputs), sweep: s, scratch: scratch}, nil
}

// Count counts the traces of one box, given a block of each input.
func (c *Counter) Count(blocks []volume.Block, facts []float64) {
	box := blocks[0].Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			present := false
			for n := range blocks {
				if c.Traces[n] = nil; blocks[n].Live(i, j) {
					c.Traces[n], present = blocks[n].Trace(i, j), true
				}
			}
			if present {
				c.Add(i, j, facts)
			}
		}
	}
}

// Add counts c.Traces as those at (i, j).
func (c *Counter) Add(i, j int, facts []float64) {
	if c.sweep.AddAll != nil {
		c.sweep.AddAll(c.Tally.Tally, i, j, c.Traces, facts, arrow.Float32Traits.CastFromBytes(c.scratch))
	} else if c.Traces[0] != nil {
		c.sweep.Add(c.Tally.Tally, i, j, c.Traces[0], facts)
	}
}

// Release gives the counter's memory back.
func (c *Counter) Release() {
	c.alloc.Free(c.scratch)
	c.Tally.Release()
}
