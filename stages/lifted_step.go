package stages

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// liftedRows is the most traces that a lifted step is given at once: enough to fill
// the lanes of a kernel, and few enough to stay in the cache.
const liftedRows = 64

// A liftedStep runs a step on the traces of gathers. A volume or a map among its
// inputs gives the same trace to all those of a gather.
type liftedStep struct {
	inner   Step
	inputs  []volume.Geometry
	result  volume.Geometry
	rows    int
	scratch int // the inner step's
}

// liftedCall holds the arguments of the inner step, from one call to the next.
type liftedCall struct {
	Call
	lacking kernels.Presence // of an input that has no trace here
}

func newLiftedStep(inner Step, inputs []volume.Geometry, result volume.Geometry) Step {
	l := &liftedStep{inner: inner, inputs: inputs, result: result, rows: 1}
	if inner.Anywhere {
		l.rows = min(liftedRows, result.Gathers.Fold)
	}
	if inner.Scratch != nil {
		l.scratch = volume.Stride(inner.Scratch(l.rows, result.Samples.Count))
	}
	total := l.scratch
	for _, input := range inputs {
		total += l.rows * l.paddedStride(input)
	}
	return Step{
		Key: inner.Key, Trace: true, Samples: result.Shape()[2], Outputs: inner.Outputs,
		Scratch: func(int, int) int { return total }, Run: l.run,
	}
}

func (l *liftedStep) paddedStride(input volume.Geometry) int {
	return volume.Stride(input.Samples.Count + 2*l.inner.Halo[2])
}

func (l *liftedStep) run(c *Call) error {
	if c.lifted == nil {
		c.lifted = l.newCall(len(c.Out))
	}
	for row, live := range c.Live {
		lead, err := l.lead(c, row)
		if err != nil {
			return err
		}
		if c.Live[row] = live && lead >= 0; !c.Live[row] {
			for _, out := range c.Out {
				l.result.Gather(out.Row(row)).SetFold(0)
			}
			continue
		}
		gather := l.inputs[lead].Gather(c.In[lead][0].Row(row))
		for _, out := range c.Out {
			l.result.Gather(out.Row(row)).CopyLabels(gather)
		}
		for first := 0; first < gather.Fold(); first += l.rows {
			if err := l.runTraces(c, row, gather, first, min(l.rows, gather.Fold()-first)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *liftedStep) newCall(outputs int) *liftedCall {
	c := &liftedCall{lacking: kernels.Presence{make([]bool, l.rows)}, Call: Call{
		Out: make([]kernels.Plane, outputs), Live: make([]bool, l.rows), Offsets: make([]float32, l.rows),
		Present: make([]kernels.Presence, len(l.inputs)),
	}}
	for range l.inputs {
		c.In = append(c.In, make([]kernels.Plane, 1))
	}
	return c
}

// lead returns the first input that has a gather at a row, or -1. The gathers of the
// others must hold the same offsets, or their traces could not be paired.
func (l *liftedStep) lead(c *Call, row int) (int, error) {
	lead := -1
	var first volume.Gather
	for n := range l.inputs {
		if !isGathers(l.inputs[n]) || !c.Present[n].Has(0, row) {
			continue
		}
		gather := l.inputs[n].Gather(c.In[n][0].Row(row))
		if lead < 0 {
			lead, first = n, gather
		} else if !sameOffsets(first, gather) || gather.Fold() > l.result.Gathers.Fold {
			return 0, volume.BadData("the gathers", "differ in their traces at %s, where one input has %d and another %d; "+
				"`select` the same offsets of both", l.result.AsMap("").Where(c.At[0], c.At[1]+row, 0), first.Fold(), gather.Fold())
		}
	}
	if lead >= 0 && first.Fold() > l.result.Gathers.Fold {
		return 0, volume.BadData("the gathers", "of a later input have more traces than any of the first; name that input first")
	}
	return lead, nil
}

func sameOffsets(a, b volume.Gather) bool {
	if a.Fold() != b.Fold() {
		return false
	}
	for n := range a.Fold() {
		if a.Offset(n) != b.Offset(n) {
			return false
		}
	}
	return true
}

// runTraces runs the inner step on some traces of the gather at a row.
func (l *liftedStep) runTraces(c *Call, row int, gather volume.Gather, first, count int) error {
	inner, spare := &c.lifted.Call, c.Scratch[l.scratch:]
	inner.At, inner.Facts, inner.Scratch = [3]int{c.At[0], c.At[1] + row, 0}, c.Facts, slices.Clip(c.Scratch[:l.scratch])
	inner.Live, inner.Offsets = inner.Live[:count], inner.Offsets[:count]
	for n := range count {
		inner.Live[n], inner.Offsets[n] = true, gather.Offset(first+n)
	}
	for n := range l.inputs {
		input := &l.inputs[n]
		traces := kernels.Plane{Data: c.In[n][0].Row(row), Rows: count, Cols: input.Samples.Count}
		if isGathers(*input) {
			traces = someRows(input.Traces(traces.Data), first, count)
		}
		padded := kernels.Plane{Data: spare, Rows: count, Cols: traces.Cols + 2*l.inner.Halo[2], Stride: l.paddedStride(*input)}
		spare = spare[l.rows*padded.Stride:]
		switch inner.Present[n] = nil; {
		case !c.Present[n].Has(0, row):
			clear(padded.Data[:count*padded.Stride])
			traces, inner.Present[n] = padded, c.lifted.lacking
		case padded.Cols > traces.Cols:
			traces = reflectInto(padded, traces)
		}
		inner.In[n][0] = traces
	}
	for n, out := range c.Out {
		inner.Out[n] = someRows(l.result.Traces(out.Row(row)), first, count)
	}
	if err := l.inner.Run(inner); err != nil {
		return err
	}
	// A gather keeps the traces that its headers list, so one that is dropped is zeroed.
	for n, live := range inner.Live {
		for _, out := range inner.Out {
			if !live {
				clear(out.Row(n))
			}
		}
	}
	return nil
}

func someRows(p kernels.Plane, first, count int) kernels.Plane {
	if p.Rows > first {
		p.Data = p.Data[first*p.Stride:]
	}
	p.Rows = count
	return p
}

// reflectInto copies each row of src to the middle of a longer one of dst, and
// fills the ends as the engine does at the faces of a volume.
func reflectInto(dst, src kernels.Plane) kernels.Plane {
	halo := (dst.Cols - src.Cols) / 2
	for j := range dst.Rows {
		row := dst.Row(j)
		copy(row[halo:], src.Row(j))
		for k := range halo {
			row[halo-1-k] = row[halo+volume.Mirror(-1-k, src.Cols)]
			row[halo+src.Cols+k] = row[halo+volume.Mirror(src.Cols+k, src.Cols)]
		}
	}
	return dst
}
