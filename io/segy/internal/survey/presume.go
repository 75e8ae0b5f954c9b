package survey

import (
	"context"
	"fmt"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

const (
	// A file is worth presuming on from so many bytes, if it is local or distant.
	leastPresumed, leastPresumedDistant = 1 << 30, 8 << 20
	presumedFrom                        = 256 // headers
)

// A Presumption is that a file holds every cell of a grid, in order and alive, with
// one sample axis. It spares a scan, so each header must be checked as it is read.
type Presumption struct {
	numbering
	first, step index.Cell
	along       int // the axis on which neighbours in the file differ
	length      int64
	model       header.Header
	steady      []header.Field // that must be as in the model
}

// Check returns an error that wraps [volume.ErrPresumed] unless the header at a
// position is as was presumed.
func (p *Presumption) Check(position int64, h header.Header) error {
	var want index.Cell
	want[p.along] = p.first[p.along] + int(position%p.length)*p.step[p.along]
	want[1-p.along] = p.first[1-p.along] + int(position/p.length)*p.step[1-p.along]
	agrees := p.cell(position, h) == want
	for _, f := range p.steady {
		agrees = agrees && h.Int(f) == p.model.Int(f)
	}
	if !agrees {
		return fmt.Errorf("trace %d is not like the few that were examined: %w", position+1, volume.ErrPresumed)
	}
	return nil
}

// presume returns the index that a few headers suggest, or nil if they suggest none.
func (r *reader) presume(ctx context.Context) (*index.Index, *Presumption) {
	if !r.opts.Presume || r.Size < leastPresumed && (!r.Distant || r.Size < leastPresumedDistant) || r.Traces < 4*presumedFrom {
		return nil, nil
	}
	x, p, err := r.tryPresuming(ctx)
	if x == nil || err != nil { // the scan will meet any fault, and say more
		r.found = findings{}
		return nil, nil
	}
	return x, p
}

func (r *reader) tryPresuming(ctx context.Context) (*index.Index, *Presumption, error) {
	r.inOrder = r.newCandidate(fileOrder, Words{})
	candidates, err := r.candidates()
	if asked := r.opts.Values().Text("gathers"); err != nil || candidates[0].role == fileOrder || asked != "" && asked != "none" {
		return nil, nil, err
	}
	c := candidates[0]
	ends, err := r.Examine([]int64{0, 1, r.Traces - 1})
	if err != nil {
		return nil, nil, err
	}
	p := &Presumption{numbering: c.numbering, first: c.cell(0, ends[0]), model: ends[0], steady: []header.Field{
		header.TraceKind, header.Delay, header.Samples, header.Interval, header.Weighting, header.TimeScalar,
	}}
	if r.Unix {
		p.steady = append(p.steady[:5], header.Word(header.UnixInterval.Byte), header.Word(header.UnixFirst.Byte))
	}
	shape, ok := p.fit(c.cell(1, ends[1]), c.cell(r.Traces-1, ends[2]), r.Traces)
	if !ok || ends[0].Dead() {
		return nil, nil, nil
	}
	axis := r.newAxisScan()
	if err := r.eachExamined(presumedFrom, func(position int64, h header.Header) {
		axis.add(position, h, false)
		ok = ok && p.Check(position, h) == nil
	}); err != nil || !ok {
		return nil, nil, err
	}

	order := index.Order{Along: p.along, Sorted: true}
	for n, step := range p.step {
		order.Descending[n] = step < 0
		r.found.Grid[n] = volume.Lines{First: min(p.first[n], p.first[n]+step*(shape[n]-1)), Step: max(step, -step), Count: shape[n]}
	}
	r.found.numbering, r.found.Rule, r.found.Decoding.Weighted = c.numbering, "rule 1, the stated line numbers", r.weighted(axis.weights)
	if r.found.Samples, err = r.sampleAxis(axis); err != nil || !withinLimits(r.found.Grid) || c.Floats != (numbering{}).Floats {
		return nil, nil, err
	}
	r.found.Infer("%d trace headers fit a full, sorted grid at bytes %v; the rest are not yet checked, as a run does while it reads "+
		"them, and pipe validate at once", presumedFrom, c.Words)
	x, err := index.Full(ctx, shape, order, r.limits)
	return x, p, err
}

// fit finds the grid of so many traces that starts at p.first, given the second cell and the last.
func (p *Presumption) fit(second, last index.Cell, traces int64) (shape index.Cell, ok bool) {
	if second[0] == p.first[0] {
		p.along = 1
	}
	along, across := p.along, 1-p.along
	p.step[along] = second[along] - p.first[along]
	if p.step[along] == 0 || second[across] != p.first[across] {
		return shape, false
	}
	shape[along] = (last[along]-p.first[along])/p.step[along] + 1
	if p.length = int64(shape[along]); p.length < 2 || traces%p.length != 0 || traces/p.length < 2 {
		return shape, false
	}
	shape[across] = int(traces / p.length)
	p.step[across] = (last[across] - p.first[across]) / (shape[across] - 1)
	return shape, p.step[across] != 0
}
