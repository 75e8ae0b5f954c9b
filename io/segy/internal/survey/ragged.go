package survey

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
)

const (
	// requestWorth is the bytes that a scan reads in the time of one small request.
	requestWorth = 32 << 10
	// mostRuns bounds the memory of a ragged outline.
	mostRuns = 32 << 10
)

// A landmark is a trace whose header has been read.
type landmark struct {
	position int64
	cell     index.Cell
}

// A ragged outline is that of a sorted file whose lines differ in length, or have holes.
type ragged struct {
	along   int        // the axis on which neighbours in the file differ
	heading index.Cell // their step along it, and the sign of that from line to line
	starts  []landmark // of each run of neighbours, in order
}

func (o *ragged) cellAt(position int64) index.Cell {
	start := o.starts[sort.Search(len(o.starts), func(n int) bool { return o.starts[n].position > position })-1]
	start.cell[o.along] += int(position-start.position) * o.heading[o.along]
	return start.cell
}

// compare reports whether a sorted file can have b after a, and if so whether all the
// traces between them must be one run.
func (o *ragged) compare(a, b landmark) (sorted, joined bool) {
	along, across := o.along, 1-o.along
	if lines := (b.cell[across] - a.cell[across]) * o.heading[across]; lines != 0 {
		return lines > 0, false
	}
	moved, step, traces := b.cell[along]-a.cell[along], o.heading[along], b.position-a.position
	return int64(moved/step) >= traces, int64(moved) == traces*int64(step)
}

// A tracer finds where the runs of a file start. Two traces of one line that are as
// far apart in the file as on the grid need none between them read, so it halves the
// other gaps until each is a break.
type tracer struct {
	*reader
	ragged
	presumption *Presumption
	gaps        [][2]landmark // that hold a break, somewhere
	requests    int64         // that are still worth making
}

// traceOutline returns the outline of a file, or nil unless that is sorted and takes few requests.
func (r *reader) traceOutline(ctx context.Context, p *Presumption) (*ragged, error) {
	t := &tracer{reader: r, presumption: p, requests: r.Size / requestWorth}
	var known []landmark
	if err := r.eachExamined(presumedFrom, func(position int64, h header.Header) {
		known = append(known, landmark{position, p.cell(position, h)})
	}); err != nil {
		return nil, err
	}
	if ok, err := t.findHeading(known); !ok || err != nil {
		return nil, err
	}
	t.starts = []landmark{known[0]}
	for n := range known[1:] {
		if !t.weigh(known[n], known[n+1]) {
			return nil, nil
		}
	}
	for len(t.gaps) > 0 {
		if ok, err := t.halveGaps(); !ok || cmp.Or(err, ctx.Err()) != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
	}
	slices.SortFunc(t.starts, func(a, b landmark) int { return cmp.Compare(a.position, b.position) })
	return &t.ragged, nil
}

// findHeading takes the step that most of a few traces have to their neighbours.
func (t *tracer) findHeading(known []landmark) (ok bool, err error) {
	const asked = 9
	var positions []int64
	for n := range asked {
		positions = append(positions, known[(n+1)*len(known)/(asked+1)].position)
		positions = append(positions, positions[2*n]+1)
	}
	pairs, ok, err := t.visit(positions)
	if !ok || err != nil {
		return false, err
	}
	votes := map[index.Cell]int{}
	for pair := range slices.Chunk(pairs, 2) {
		step := index.Cell{pair[1].cell[0] - pair[0].cell[0], pair[1].cell[1] - pair[0].cell[1]}
		if votes[step]++; votes[step] > asked/2 {
			t.heading = step
		}
	}
	if t.heading[0] == 0 {
		t.along = 1
	}
	across := 1 - t.along
	if t.heading[t.along] == 0 || t.heading[across] != 0 {
		return false, nil
	}
	t.heading[across] = cmp.Compare(known[len(known)-1].cell[across], known[0].cell[across])
	return t.heading[across] != 0, nil
}

// visit reads some headers, and reports whether that was worth it and they are all alike.
func (t *tracer) visit(positions []int64) (marks []landmark, ok bool, err error) {
	if t.requests -= int64(len(positions)); t.requests < 0 {
		return nil, false, nil
	}
	ok = true
	err = t.EachHeader(positions, func(position int64, h header.Header) {
		marks, ok = append(marks, landmark{position, t.presumption.cell(position, h)}), ok && t.presumption.alike(h)
	})
	return marks, ok, err
}

// weigh notes what lies between two traces, and reports whether it is worth going on.
func (t *tracer) weigh(a, b landmark) bool {
	sorted, joined := t.compare(a, b)
	switch {
	case joined:
	case b.position == a.position+1:
		t.starts = append(t.starts, b)
	default:
		t.gaps = append(t.gaps, [2]landmark{a, b})
	}
	return sorted && len(t.starts)+len(t.gaps) <= mostRuns
}

// halveGaps reads the middle of every gap, all at once.
func (t *tracer) halveGaps() (ok bool, err error) {
	gaps, positions := t.gaps, make([]int64, len(t.gaps))
	for n, gap := range gaps {
		positions[n] = (gap[0].position + gap[1].position) / 2
	}
	middles, ok, err := t.visit(positions)
	t.gaps = nil
	for n := 0; n < len(middles) && ok; n++ {
		ok = t.weigh(gaps[n][0], middles[n]) && t.weigh(middles[n], gaps[n][1])
	}
	return ok, err
}

// indexRagged returns the index that a scan would give if the outline is true, or nil
// if the scan would not take c for the grid.
func (r *reader) indexRagged(ctx context.Context, c *candidate, o *ragged) (*index.Index, error) {
	defer c.log.Discard()
	for n, start := range o.starts {
		end := r.Traces
		if n+1 < len(o.starts) {
			end = o.starts[n+1].position
		}
		for position, cell := start.position, start.cell; position < end; position++ {
			if err := c.follow(position, cell[0], cell[1], false, r.Traces); err != nil {
				return nil, err
			}
			cell[o.along] += o.heading[o.along]
		}
	}
	if err := c.log.End(); err != nil || c.fill(r.Traces) < MinFill || !withinLimits(c.grid()) || r.oblique(c) {
		return nil, err
	}
	r.found.Grid = c.grid()
	return index.Build(ctx, c.log.Record(), c.grid(), r.limits, nil) // a sorted file repeats no cell
}
