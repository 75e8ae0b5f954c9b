package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A group is stages that are measured together: one stage, or those of a pass.
type group struct {
	Reads   []*workflows.Node // whose results come from outside the group
	Stages  []*workflows.Node // each after those that it reads
	Results []*workflows.Node // whose results leave the group
}

// stageGroup returns the group of one stage.
func stageGroup(n *workflows.Node) group {
	g := group{Stages: []*workflows.Node{n}, Results: []*workflows.Node{n}}
	for _, input := range n.Inputs {
		g.Reads = appendNew(g.Reads, input)
	}
	if !n.Stage.Computes() {
		g.Results = n.Inputs[:1]
	}
	return g
}

// program returns the user's program that the group runs, if any. A program is
// always alone in its group.
func (g group) program() *stages.Program {
	if len(g.Stages) == 0 {
		return nil
	}
	return g.Stages[0].Stage.Program
}

// slice returns the group on one chunk.
func (g group) slice(chunk volume.Shape, resident bool) Slice {
	return Slice{Reads: g.Reads, Stages: g.Stages, Results: g.Results, Chunk: chunk, Resident: resident, Thin: g.reach().thin()}
}

// String names the group's stages for a message.
func (g group) String() string {
	switch len(g.Stages) {
	case 0:
		return "the pass over " + describe(g.Reads[0])
	case 1:
		return describe(g.Stages[0])
	}
	var names []string
	for _, n := range g.Stages {
		names = append(names, n.Spec.Operator)
	}
	return "the pass of " + strings.Join(names, ", ")
}

func describe(n *workflows.Node) string {
	return fmt.Sprintf("%s (%v)", n.Spec.Operator, n.Position)
}

// A reach is the input that a group needs for a chunk of its results.
type reach struct {
	stages.Footprint        // with the halo in samples of the input
	scale            [3]int // samples of input for each one of output
	input            volume.Shape
	program          bool
}

func (g group) reach() reach {
	unit := reach{scale: [3]int{1, 1, 1}}
	total, needs := unit, map[*workflows.Node]reach{}
	for _, n := range g.Results {
		needs[n] = unit
	}
	for _, n := range slices.Backward(g.Stages) {
		r, own := needs[n], n.Stage.Footprint()
		for axis := range 3 {
			step := 1
			if n.Stage.Select != nil {
				step = n.Stage.Select.Step[axis]
			}
			r.scale[axis] *= step
			r.Halo[axis] = r.Halo[axis]*step + own.Halo[axis]
		}
		r.Trace, r.Volume = own.Trace || own.Volume, own.Volume
		total = total.merge(r)
		for _, input := range n.Inputs {
			needs[input] = needs[input].merge(r)
		}
	}
	for _, n := range g.Reads {
		for axis, count := range n.Stage.Geometry.Shape() {
			total.input[axis] = max(total.input[axis], count)
		}
	}
	total.program = g.program() != nil
	return total
}

func (r reach) merge(other reach) reach {
	for axis := range 3 {
		r.Halo[axis] = max(r.Halo[axis], other.Halo[axis])
		r.scale[axis] = max(r.scale[axis], other.scale[axis])
	}
	r.Trace, r.Volume = r.Trace || other.Trace, r.Volume || other.Volume
	return r
}

// thin reports whether the input has fewer inlines than a window, as a 2D line
// has. Planes beyond a face are not stored, so its halo adds none to a chunk's.
func (r reach) thin() bool { return !r.program && r.input[0] <= 2*r.Halo[0] }

// span returns the input under a chunk, without the halo.
func (r reach) span(chunk volume.Shape) volume.Shape {
	for axis := range 3 {
		chunk[axis] = (chunk[axis]-1)*r.scale[axis] + 1
	}
	if r.Trace {
		chunk[2] = r.input[2]
	}
	return chunk
}

// size returns the two terms of the memory model for a chunk: V, its resident
// voxels with their halo, and f, the area of one of its planes.
func (r reach) size(chunk volume.Shape, resident bool) (voxels, area float64) {
	if !resident {
		chunk[0] = 1
	}
	s := r.span(chunk).Box().Grow(r.Halo).Shape()
	if r.program {
		// A program's halo is clipped at the faces, and its traces are unpadded.
		s = s.Box().Intersect(r.input.Box()).Shape()
	} else {
		s[2] = volume.Stride(s[2])
	}
	if r.thin() {
		s[0] = r.span(chunk)[0]
	}
	area = float64(s[1]) * float64(s[2])
	return float64(s[0]) * area, area
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
