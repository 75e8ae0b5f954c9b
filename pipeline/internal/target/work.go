package target

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// Work is what is left of one pass, with all that it reads and makes open.
type Work struct {
	Reads   []Read
	Stages  []*workflows.Node // each before those that it reads
	Targets []Planned
	// Facts holds what the sweeps of each stage found.
	Facts map[*workflows.Node][]float64
}

// Voxels returns those that are computed for a box of the pass. A cell of a map, or a
// trace of a stack, counts as what it is drawn from.
func (w *Work) Voxels(box volume.Box) int64 {
	samples := box.Shape()[2]
	for _, n := range w.Stages {
		for _, input := range n.Stage.Inputs {
			if input.Kind != n.Stage.Geometry.Kind {
				samples = max(samples, input.Shape()[2])
			}
		}
	}
	return box.Shape().Traces() * int64(samples)
}

// A Read is a stored result that a pass starts from.
type Read struct {
	Node   *workflows.Node
	Batch  int
	Ahead  int64 // bytes for each worker to read ahead in
	Layout volume.Layout
	// Intermediate reads the result from scratch. If it is nil, the node's source has it.
	Intermediate func(dst volume.Block, buf []byte) error
}

// Planned is a target with the plan's choices for it.
type Planned struct {
	Target
	Batch int   // planes at a time, while rolling
	Queue int64 // bytes for writes that are direct or behind, out of the workers' budgets
}

// Start opens what a pass needs to make whatever its targets lack. The pass is
// that of the plan, or one refitted from it. If there is no error, the caller
// must call [Work.Stop].
func (s *Set) Start(ctx context.Context, number int, pass planner.Pass) (*Work, error) {
	pending := s.pending(number)
	stages, reads := s.computed(pass, pending)
	w := &Work{Stages: stages, Facts: map[*workflows.Node][]float64{}}
	if len(pending) == 0 {
		return w, nil
	}
	var err error
	for _, n := range stages {
		if w.Facts[n], err = s.lastTallies[n].conclude(nil); err != nil {
			return nil, err
		}
	}
	for _, planned := range reads {
		read, err := s.openRead(ctx, planned)
		if err != nil {
			return nil, err
		}
		w.Reads = append(w.Reads, read)
	}
	for _, t := range pending {
		if err := t.open(); err != nil {
			return nil, err
		}
	}

	s.shed(w) // from here on, memory is the pass's own
	for place, t := range s.passes[number] {
		if !isPending(t) {
			continue
		}
		planned := Planned{t, pass.Targets[place].Batch, pass.Targets[place].Queue}
		if s.queueless[t] {
			planned.Queue = 0
		}
		if err := t.start(pass, planned.Queue); err != nil {
			return nil, cmp.Or(err, w.Stop())
		}
		w.Targets = append(w.Targets, planned)
	}
	return w, nil
}

// shed gives back what earlier work has left in memory. That takes time in
// proportion to the workflow, so garbage waits until there is something to gain.
func (s *Set) shed(w *Work) {
	const worthwhile = 1 << 20
	if s.Crowded {
		return
	}
	if s.lean > 0 && machine.OwnRSS() < s.lean+worthwhile {
		machine.ShedCode()
		return
	}
	machine.Shed()
	s.lean = machine.OwnRSS()
	for _, facts := range w.Facts {
		s.lean -= int64(arrow.Float64SizeBytes * len(facts)) // which the next pass must not inherit
	}
}

func (s *Set) openRead(ctx context.Context, planned planner.Read) (read Read, err error) {
	n := s.Graph.Nodes[planned.Node]
	if planned.Spilled {
		read = Read{Node: n, Ahead: planned.Ahead, Layout: spill.Layout()}
		read.Intermediate, err = s.intermediates[planned.Node].reader(ctx)
		return read, err
	}
	for _, t := range s.beneath(planned) {
		reader, err := t.reader(ctx)
		if err != nil {
			return read, err
		}
		s.Drawn[t.node].Bind(reader)
	}
	return Read{Node: n, Batch: planned.Batch, Ahead: planned.Ahead, Layout: n.Source.Info().Layout}, nil
}

// beneath returns the intermediates that a read takes its samples from.
func (s *Set) beneath(read planner.Read) (list []*intermediate) {
	if read.Spilled {
		return []*intermediate{s.intermediates[read.Node]}
	}
	for _, n := range s.Graph.Nodes[read.Node].DrawsOn() {
		// A result that lies wholly apart from the derived one is never made.
		if t := s.intermediates[n.Index]; t != nil {
			list = append(list, t)
		}
	}
	return list
}

// Stop ends the work, once no worker is running.
func (w *Work) Stop() error {
	var errs []error
	for _, t := range w.Targets {
		errs = append(errs, t.stop())
	}
	return errors.Join(errs...)
}

func isPending(t Target) bool { return t.progress().wanted && !t.progress().complete() }

// pending returns the targets of a pass that are wanted and not yet complete.
func (s *Set) pending(number int) []Target {
	return slices.DeleteFunc(slices.Clone(s.passes[number]), func(t Target) bool { return !isPending(t) })
}

// Left returns the boxes that a pass has yet to compute of the target that lacks most, and
// the result that it takes.
func (s *Set) Left(number int) (result *workflows.Node, boxes []volume.Box) {
	pending := s.pending(number)
	if len(pending) == 0 {
		return nil, nil
	}
	t := slices.MinFunc(pending, func(a, b Target) int { return cmp.Compare(a.progress().share(), b.progress().share()) })
	for _, box := range s.plan.Passes[number].Needed() {
		boxes = append(boxes, t.Missing(box)...)
	}
	return t.Intake().Nodes[0], boxes
}

// computed returns the stages and the reads of a pass that some of its targets need.
func (s *Set) computed(pass planner.Pass, targets []Target) (stages []*workflows.Node, reads []planner.Read) {
	needed := map[int]bool{}
	for _, t := range targets {
		for _, n := range t.Intake().Nodes {
			needed[n.Index] = true
		}
	}
	for _, index := range slices.Backward(pass.Stages) {
		if n := s.Graph.Nodes[index]; needed[index] {
			stages = append(stages, n)
			for _, input := range n.Inputs {
				needed[input.Index] = true
			}
		}
	}
	return stages, slices.DeleteFunc(slices.Clone(pass.Reads), func(read planner.Read) bool { return !needed[read.Node] })
}
