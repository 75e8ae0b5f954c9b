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

// A Presumption is that a file holds the cells of an outline, in order and alive, with
// one sample axis. It spares a scan, so each header must be checked as it is read.
type Presumption struct {
	numbering
	outline interface {
		// cellAt returns the line numbers of the trace at a position.
		cellAt(position int64) index.Cell
	}
	model  header.Header
	steady []header.Field // that must be as in the model
}

// Check returns an error that wraps [volume.ErrPresumed] unless the header at a
// position is as was presumed.
func (p *Presumption) Check(position int64, h header.Header) error {
	if p.cell(position, h) != p.outline.cellAt(position) || !p.alike(h) {
		return fmt.Errorf("trace %d is not like the few that were examined: %w", position+1, volume.ErrPresumed)
	}
	return nil
}

func (p *Presumption) alike(h header.Header) bool {
	for _, f := range p.steady {
		if h.Int(f) != p.model.Int(f) {
			return false
		}
	}
	return true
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
	p := &Presumption{numbering: c.numbering, model: ends[0], steady: []header.Field{
		header.TraceKind, header.Delay, header.Samples, header.Interval, header.Weighting, header.TimeScalar,
	}}
	if r.Unix {
		p.steady = append(p.steady[:5], header.Word(header.UnixInterval.Byte), header.Word(header.UnixFirst.Byte))
	}
	axis, alike := r.newAxisScan(), !ends[0].Dead() && c.Floats == (numbering{}).Floats
	if err := r.eachExamined(presumedFrom, func(position int64, h header.Header) {
		axis.add(position, h, false)
		alike = alike && p.alike(h)
	}); err != nil || !alike {
		return nil, nil, err
	}
	r.found.numbering, r.found.Rule, r.found.Decoding.Weighted = c.numbering, "rule 1, the stated line numbers", r.weighted(axis.weights)
	if r.found.Samples, err = r.sampleAxis(axis); err != nil {
		return nil, nil, err
	}
	const unchecked = "; the rest are not yet checked, as a run does while it reads them, and pipe validate at once"
	if x, err := r.presumeFull(ctx, p, ends); x != nil || err != nil {
		r.found.Infer("%d trace headers fit a full, sorted grid at bytes %v"+unchecked, presumedFrom, c.Words)
		return x, p, err
	}
	if !r.Distant { // a scan of a local file skips its samples, and is sure
		return nil, nil, nil
	}
	outline, err := r.traceOutline(ctx, p)
	if outline == nil || err != nil {
		return nil, nil, err
	}
	p.outline = outline
	r.found.Infer("the trace headers at the ends of %d runs fit a ragged, sorted grid at bytes %v"+unchecked, len(outline.starts), c.Words)
	x, err := r.indexRagged(ctx, c, outline)
	return x, p, err
}

// presumeFull returns the index of the full grid that the first two headers and the last
// suggest, if the others that were examined fit it.
func (r *reader) presumeFull(ctx context.Context, p *Presumption, ends []header.Header) (*index.Index, error) {
	g := &fullGrid{first: p.cell(0, ends[0])}
	shape, ok := g.fit(p.cell(1, ends[1]), p.cell(r.Traces-1, ends[2]), r.Traces)
	if !ok {
		return nil, nil
	}
	p.outline = g
	if err := r.eachExamined(presumedFrom, func(position int64, h header.Header) { ok = ok && p.Check(position, h) == nil }); err != nil || !ok {
		return nil, err
	}
	order := index.Order{Along: g.along, Sorted: true}
	for n, step := range g.step {
		order.Descending[n] = step < 0
		r.found.Grid[n] = volume.Lines{First: min(g.first[n], g.first[n]+step*(shape[n]-1)), Step: max(step, -step), Count: shape[n]}
	}
	if !withinLimits(r.found.Grid) {
		return nil, nil
	}
	return index.Full(ctx, shape, order, r.limits)
}

// A fullGrid is the outline of a sorted file that holds every cell.
type fullGrid struct {
	first, step index.Cell
	along       int // the axis on which neighbours in the file differ
	length      int64
}

func (g *fullGrid) cellAt(position int64) (cell index.Cell) {
	cell[g.along] = g.first[g.along] + int(position%g.length)*g.step[g.along]
	cell[1-g.along] = g.first[1-g.along] + int(position/g.length)*g.step[1-g.along]
	return cell
}

// fit finds the grid of so many traces that starts at g.first, given the second cell and the last.
func (g *fullGrid) fit(second, last index.Cell, traces int64) (shape index.Cell, ok bool) {
	if second[0] == g.first[0] {
		g.along = 1
	}
	along, across := g.along, 1-g.along
	g.step[along] = second[along] - g.first[along]
	if g.step[along] == 0 || second[across] != g.first[across] {
		return shape, false
	}
	shape[along] = (last[along]-g.first[along])/g.step[along] + 1
	if g.length = int64(shape[along]); g.length < 2 || traces%g.length != 0 || traces/g.length < 2 {
		return shape, false
	}
	shape[across] = int(traces / g.length)
	g.step[across] = (last[across] - g.first[across]) / (shape[across] - 1)
	return shape, g.step[across] != 0
}
