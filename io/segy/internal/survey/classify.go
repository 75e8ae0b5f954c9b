package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// A verdict is what a file holds: a stack, placed by a candidate, or gathers.
type verdict struct {
	rule    string       // that decided, in words for the user
	by      *candidate   // of gathers, only if their line numbers are known
	index   *index.Index // of a stack
	gathers string       // what shows that it holds gathers, if it does
}

func (v verdict) reached() bool { return v.index != nil || v.gathers != "" }

func ofGathers(format string, args ...any) (verdict, error) {
	return verdict{gathers: fmt.Sprintf(format, args...)}, nil
}

// classify decides what the scanned file holds. The first rule to reach a
// verdict wins, and docs/segy.md numbers them likewise.
func (r *reader) classify(ctx context.Context, all []*candidate) (v verdict, err error) {
	if by := r.asked(); by != "" {
		return verdict{rule: "the option gathers", gathers: "gathers is " + string(by)}, nil
	}
	for n, rule := range []struct {
		name  string
		apply func(context.Context, []*candidate) (verdict, error)
	}{
		{"the stated line numbers", r.byStatedGrid},
		{"source and receiver positions", r.bySpread},
		{"guessed line numbers", r.byGuessedGrid},
		{"the CDP numbers", r.byCDP},
		{"signs of acquisition", r.byAcquisition},
		{"file order", r.byFileOrder},
	} {
		if v, err = rule.apply(ctx, all); err != nil || v.reached() {
			v.rule = fmt.Sprintf("rule %d, %s", n+1, rule.name)
			break
		}
	}
	return v, err
}

// stacked reports whether the user says that the file holds no gathers.
func (r *reader) stacked() bool { return r.opts.Values().Text("gathers") == "none" }

// byStatedGrid tries the words that the user or the format names.
func (r *reader) byStatedGrid(ctx context.Context, all []*candidate) (verdict, error) {
	c := all[0]
	if c.role == fileOrder {
		return r.inFileOrder(ctx)
	}
	if r.oblique(c) && !r.evidence.shotSpread() {
		return r.obliqueLine(ctx, c, all)
	}
	v, err := r.try(ctx, c)
	switch {
	case err != nil:
	case v.reached():
		r.explain(c, c)
	case c.role == given:
		err = cmp.Or(r.refuseStray(c), r.refuseSize(c))
	}
	return v, err
}

func (r *reader) bySpread(context.Context, []*candidate) (verdict, error) {
	if r.stacked() || !r.evidence.shotSpread() {
		return verdict{}, nil
	}
	return ofGathers("%s", spreadEvidence())
}

func spreadEvidence() string {
	return fmt.Sprintf("a source position (bytes %v) has several receiver positions (%v)", Words(header.SourceXY), Words(header.ReceiverXY))
}

// byGuessedGrid tries the words of older software, the fullest grid first. Shots
// and their channels make such grids too.
func (r *reader) byGuessedGrid(ctx context.Context, all []*candidate) (verdict, error) {
	guesses := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.role != customary })
	slices.SortStableFunc(guesses, func(a, b *candidate) int { return cmp.Compare(b.fill(r.Traces), a.fill(r.Traces)) })
	for _, c := range guesses {
		v, err := r.try(ctx, c)
		if err != nil {
			return v, err
		} else if !v.reached() {
			continue
		}
		shots, err := r.shotsIn(c, v.index)
		if shots == "" && err == nil && !r.oblique(c) {
			r.explain(c, all[0])
			return v, nil
		}
		v.index.Close()
		if shots == "" && err == nil {
			return r.obliqueLine(ctx, c, all)
		}
		return verdict{gathers: shots}, err
	}
	return verdict{}, nil
}

// shotsIn says what shows that a guessed grid is made of shots, if anything does.
func (r *reader) shotsIn(c *candidate, x *index.Index) (string, error) {
	if r.stacked() {
		return "", nil
	}
	if r.evidence.everyChannel() && (c.Words[1] == header.Channel || c.fill(r.Traces) < 1) {
		return fmt.Sprintf("bytes %v resemble a grid, but every record (bytes %v) holds the same channels (%v)",
			c.Words, header.FieldRecord, header.Channel), nil
	}
	if !r.evidence.offsetsVary() {
		return "", nil
	}
	if even, err := r.evenOffsets(x, c.grid()); !even {
		return "", err
	}
	return fmt.Sprintf("bytes %v resemble a grid, but the offsets (bytes %v) step evenly along its lines", c.Words, r.evidence.offset), nil
}

func (r *reader) byCDP(ctx context.Context, all []*candidate) (verdict, error) {
	// A 3D survey with one bad number must not pass for a 2D line.
	if err := r.refuseStray(all[0]); err != nil {
		return verdict{}, err
	}
	c := all[len(all)-1]
	v, err := r.try(ctx, c)
	if v.reached() {
		r.explain(c, all[0])
	}
	return v, err
}

// byAcquisition looks for weaker signs of gathers, in a file that has no grid.
func (r *reader) byAcquisition(context.Context, []*candidate) (verdict, error) {
	const lead = "it has no inline and crossline numbers, and "
	switch e := &r.evidence; {
	case r.stacked():
	case e.spread():
		return ofGathers(lead+"%s", spreadEvidence())
	case e.offsetsVary() && e.uneven:
		return ofGathers(lead+"the offsets (bytes %v) vary from %d to %d", r.evidence.offset, e.offsets.Min, e.offsets.Max)
	case e.channelled():
		return ofGathers(lead+"each trace has its own record and channel (bytes %v)", Words{header.FieldRecord, header.Channel})
	}
	return verdict{}, nil
}

// byFileOrder always reaches a verdict, or refuses.
func (r *reader) byFileOrder(ctx context.Context, all []*candidate) (verdict, error) {
	if err := r.refuseHiddenGrid(all); err != nil {
		return verdict{}, err
	}
	r.found.Warn("no header words form a grid, and the CDP number at bytes %v does not rise or fall steadily, so the traces "+
		"are read as one 2D line in file order; set layout: line to confirm that, or inline_byte and crossline_byte", header.CDP)
	return r.inFileOrder(ctx)
}

// oblique reports whether the traces cross c's grid as a line. One sampled more
// finely than the grid stays in a cell, but so does a gather.
func (r *reader) oblique(c *candidate) bool {
	return c.role != given && !r.stacked() && c.path.oblique(c.grid(), r.Traces) && (c.path.stays == 0 || !r.evidence.offsetsVary())
}

func (r *reader) obliqueLine(ctx context.Context, c *candidate, all []*candidate) (verdict, error) {
	r.found.Infer("a 2D line: the traces cross the grid of bytes %v obliquely; "+
		"set inline_byte and crossline_byte to read them as a cube", c.Words)
	if cdp := all[len(all)-1]; !cdp.out && cdp.fill(r.Traces) == 1 {
		r.explain(cdp, c)
		return r.try(ctx, cdp)
	}
	return r.inFileOrder(ctx)
}

func (r *reader) inFileOrder(ctx context.Context) (verdict, error) {
	c := r.inOrder
	if !withinLimits(c.grid()) {
		return verdict{}, r.Bad("%d traces are too many for one line, whose limit is %d; set inline_byte and crossline_byte",
			r.Traces, volume.MaxLines)
	}
	r.found.Infer("the traces are inline 1, with crosslines from 1 in file order")
	return r.try(ctx, c)
}

// try indexes the file by c. It reaches no verdict if c is not the grid.
func (r *reader) try(ctx context.Context, c *candidate) (verdict, error) {
	if ok, err := r.qualifies(c); !ok || err != nil {
		return verdict{}, err
	}
	r.found.numbering, r.found.Grid = c.numbering, c.grid()
	judge := r.newRepeats(c.role == customary, r.trusts(c))
	x, err := index.Build(ctx, c.log.Record(), c.grid(), r.limits, judge.decide)
	switch {
	case judge.gathers != "":
		return verdict{by: c, gathers: judge.gathers}, nil
	case err != nil && !errors.Is(err, errRepeats):
		return verdict{}, err
	case err == nil && judge.duplicate == "":
		return verdict{by: c, index: x}, nil
	case err == nil:
		x.Close()
	}
	if !r.trusts(c) {
		return verdict{}, nil
	}
	return verdict{}, r.Bad("duplicate traces: %s; set duplicates to first or last to keep one, layout: line to keep all "+
		"in file order, or inline_byte and crossline_byte if the line numbers lie elsewhere", judge.duplicate)
}

// trusts reports whether a repeated cell is a fault of the file, rather than a
// sign that c's words are something else.
func (r *reader) trusts(c *candidate) bool { return c.role == given || c.role == standard && !r.Unix }
