// Package engine computes one chunk of a pass.
//
// [Compile] flattens the pass's stages into a list of operations. A [Worker]
// gives each operation a ring of planes and moves them all along the inline
// axis in lockstep, each just far enough ahead of its readers to cover their
// halos. A rolling chunk advances a plane at a time and a resident one all at
// once; nothing else differs, so the two give the same bits.
package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A Pass is the work between stored volumes: every stage on the way from its
// inputs to its outputs. The outputs share one grid.
type Pass struct {
	Inputs  map[*workflows.Node]Input
	Outputs []Output
	// Facts holds what the sweeps of each stage found.
	Facts map[*workflows.Node][]float64
	// Buffer is the bytes of working space that reads and writes are lent.
	Buffer int
	// Program runs the patches of a stage that has a user's program. It serves one
	// worker, so no other may share the schedule.
	Program func(ctx context.Context, p *stages.Patch) error
}

// An Input is a stored result.
type Input struct {
	Read  func(dst volume.Block, buf []byte) error
	Batch int // planes to read at a time while rolling; 0 means 1
	// Expect, if set, is told before each read what is left of the box, and the inline
	// at which the reads are likely to end.
	Expect func(rest volume.Box, end int)
}

// An Output is a result that leaves the pass.
type Output struct {
	Node  *workflows.Node
	Batch int // planes to hand over at a time while rolling; 0 means 1
}

// A Schedule is a compiled pass. Many workers may share it.
type Schedule struct {
	ops     []*op // each after those that it reads
	outputs []output
	program func(context.Context, *stages.Patch) error
	buffer  int
	batch   int // the most planes that are read at a time
}

// An op fills the planes of one or more fields, from an input or by a step.
type op struct {
	index    int
	geometry volume.Geometry // in which a gather is one long trace
	gathers  bool            // it holds a stage's gathers
	input    Input
	step     stages.Step
	in       []edge
	// outline, if set, says which traces are present, in place of the edges.
	outline func(inputs []stages.Presence, i, j int, live []bool)
	facts   []float64
	stage   *workflows.Node // that the step belongs to
	result  bool            // the last of a stage, which zeroes absent traces

	// When the outputs have reached plane t, the op has reached scale*t+ahead,
	// and its readers still need the planes from scale*t+behind.
	scale, ahead, behind int
}

// newOp returns an op whose fields are like the result of a stage.
func newOp(s *stages.Stage, step stages.Step) *op {
	g := s.Geometry.Stacked()
	g.Samples.Count = s.Geometry.Shape()[2]
	return &op{geometry: g, gathers: s.Geometry.Kind == volume.GatherKind, step: step}
}

// A field is one output of an op.
type field struct {
	op    *op
	index int
}

// An edge is a field as one op reads it.
type edge struct {
	field
	stages.Mapping
}

// edges returns the fields as a step reads them.
func edges(step stages.Step, fields ...field) (in []edge) {
	for _, f := range fields {
		in = append(in, edge{f, step.Mapping(f.op.geometry.Shape())})
	}
	return in
}

type output struct {
	field
	batch int
}

// Compile returns the schedule of a pass.
func Compile(p Pass) *Schedule {
	c := compiler{pass: p, results: map[*workflows.Node]field{}, segments: map[*workflows.Node]field{}, shared: map[string]*op{}, inner: map[string]bool{}}
	s := &Schedule{buffer: p.Buffer, program: p.Program}
	seen := map[*workflows.Node]bool{}
	for _, out := range p.Outputs {
		c.findInner(out.Node, seen)
	}
	for _, out := range p.Outputs {
		s.outputs = append(s.outputs, output{c.result(out.Node), max(out.Batch, 1)})
	}
	for _, input := range p.Inputs {
		s.batch = max(s.batch, input.Batch)
	}
	s.ops = c.ops
	s.merge()
	s.stagger()
	return s
}

type compiler struct {
	pass     Pass
	ops      []*op
	results  map[*workflows.Node]field
	segments map[*workflows.Node]field // unfinished results, as their last steps left them
	shared   map[string]*op            // by key and inputs
	inner    map[string]bool           // keys of the steps that are not the last of their stage
}

func (c *compiler) findInner(n *workflows.Node, seen map[*workflows.Node]bool) {
	if _, stored := c.pass.Inputs[n]; stored || seen[n] {
		return
	}
	seen[n] = true
	for number, step := range n.Stage.Steps {
		if number < len(n.Stage.Steps)-1 || unfinished(n) {
			c.inner[step.Key] = step.Key != ""
		}
	}
	for _, input := range n.Inputs {
		c.findInner(input, seen)
	}
}

// result returns the field that holds a node's result, adding ops as needed.
func (c *compiler) result(n *workflows.Node) field {
	f, ok := c.results[n]
	if ok {
		return f
	}
	if input, stored := c.pass.Inputs[n]; stored {
		f.op = newOp(n.Stage, stages.Step{Outputs: 1, Trace: n.Stage.Geometry.Kind == volume.GatherKind})
		f.op.input = Input{Read: input.Read, Expect: input.Expect, Batch: max(input.Batch, 1)}
		c.add(f.op)
	} else if n.Stage.Select != nil {
		f.op = newOp(n.Stage, selectionStep(n.Stage))
		f.op.in, f.op.outline, f.op.result = []edge{{c.result(n.Inputs[0]), n.Stage.Mapping(0)}}, n.Stage.Outline, n.Stage.Outline != nil
		c.add(f.op)
	} else if unfinished(n) {
		f.op = c.allPresent(c.segment(n))
	} else {
		f.op = c.steps(n)
	}
	c.results[n] = f
	return f
}

// steps adds the ops of a stage and returns the last.
func (c *compiler) steps(n *workflows.Node) *op {
	var last *op
	fields, unread, steps := c.inputs(n)
	for number, step := range steps {
		last = &op{step: step.Step, stage: n, outline: n.Stage.Outline, facts: c.pass.Facts[n]}
		last.result = number == len(steps)-1 && !c.inner[step.Key] && !unfinished(n)
		for place, input := range step.Inputs {
			last.in = append(last.in, edges(step.Reading(place), fields[input])...)
			unread = slices.DeleteFunc(unread, func(f field) bool { return f == fields[input] })
		}
		last.geometry = last.in[0].op.geometry
		if step.Samples > 0 {
			last.geometry.Kind, last.geometry.Samples = n.Stage.Geometry.Stacked().Kind, n.Stage.Geometry.Samples
			last.geometry.Samples.Count = step.Samples
		}
		last.gathers = last.result && n.Stage.Geometry.Kind == volume.GatherKind
		if step.Patches != nil {
			for n, e := range last.in {
				last.in[n].Mapping = last.patchInput(e.Mapping)
			}
		}
		last = c.share(last)
		for index := range step.Outputs {
			fields = append(fields, field{last, index})
		}
	}
	if unfinished(n) || last.result && len(unread) == 0 {
		return last
	}
	// The absent traces are zeroed in a copy: another stage reads this step with them
	// still filled in, or an input that no step reads may lack more of them.
	copying := selectStep([3]int{1, 1, 1})
	copying.Trace = n.Stage.Geometry.Kind == volume.GatherKind
	return c.add(&op{geometry: last.geometry, step: copying, in: edges(copying, append([]field{{op: last}}, unread...)...), result: true})
}

// share returns an earlier op that computes the same as o, or else adds o.
func (c *compiler) share(o *op) *op {
	if o.step.Key == "" || len(o.facts) > 0 || o.outline != nil {
		return c.add(o)
	}
	key := o.step.Key
	for _, f := range o.in {
		key += fmt.Sprintf("|%d.%d", f.op.index, f.index)
	}
	if c.shared[key] == nil {
		c.shared[key] = c.add(o)
	}
	return c.shared[key]
}

func (c *compiler) add(o *op) *op {
	o.index = len(c.ops)
	c.ops = append(c.ops, o)
	return o
}

// merge replaces two ops with one where a step offers that, and the first has no
// other reader.
func (s *Schedule) merge() {
	readers, absorbed := map[*op]int{}, map[*op]bool{}
	for _, o := range s.ops {
		for _, f := range o.in {
			readers[f.op]++
		}
	}
	for _, o := range s.ops {
		if o.step.Merged == nil {
			continue
		}
		if before := o.in[0].op; before.stage != nil && before.step.Patches == nil && !before.result && readers[before] == len(o.in) {
			step := *o.step.Merged
			step.Outputs = o.step.Outputs // which [stages.Stage.Add] has filled in
			o.step, o.in, absorbed[before] = step, nil, true
			for _, e := range before.in {
				o.in = append(o.in, edges(step, e.field)...)
			}
		}
	}
	s.ops = slices.DeleteFunc(s.ops, func(o *op) bool { return absorbed[o] })
	for index, o := range s.ops {
		o.index = index
	}
}
