package stages

import (
	"math"
	"slices"
)

// A Segment is a run of the steps of a long stage. Halos add up along a stage, so a graph
// gives each segment a node, and the planner may end a pass after any of them.
//
// A segment after the first reads the one before it, and then the stage's own inputs. The
// result of one before the last is unfinished: its absent traces keep what the steps
// left there and count as present, until the next segment's first step marks them again.
type Segment struct {
	From, To int // the steps, counted from 0 and without To
	Last     bool
}

// A stage of fewer steps is never divided, and no segment has less of a lateral halo.
const leastSteps, leastSegmentHalo = 8, 10

// Segments returns the segments of a stage, or none if it is best left whole or must be.
// They do not depend on the budget, so every process finds the same.
func (s *Stage) Segments() (segments []Segment) {
	if len(s.Steps) < leastSteps || !s.divisible() {
		return nil
	}
	lateral := func(halo [3]int) int { return max(halo[0], halo[1]) }
	total := lateral(s.Footprint().Halo)
	least := max(leastSegmentHalo, int(math.Sqrt(float64(total)))) // each segment costs its probes
	from, done := 0, 0
	for _, to := range s.waists() {
		head := Stage{Inputs: s.Inputs, Steps: s.Steps[:to]}
		if halo := lateral(head.Footprint().Halo); halo-done >= least && total-halo >= least {
			segments, from, done = append(segments, Segment{From: from, To: to}), to, halo
		}
	}
	if segments == nil {
		return nil
	}
	return append(segments, Segment{From: from, To: len(s.Steps), Last: true})
}

// divisible reports whether the stage is only steps, on fields of one shape whose
// traces are present where those of its inputs are.
func (s *Stage) divisible() bool {
	return len(s.Sweeps) == 0 && s.Report == nil && s.Outline == nil && !s.Drops &&
		!slices.ContainsFunc(s.Steps, func(step Wired) bool { return step.Samples > 0 || step.Patches != nil }) &&
		!slices.ContainsFunc(s.Read(), func(f Field) bool { return s.Inputs[f].Shape() != s.Geometry.Shape() })
}

// waists returns each count of steps after which the rest need only the stage's
// inputs and the first output of the last, and that output is made from every input.
func (s *Stage) waists() (counts []int) {
	lastReader := map[Field]int{}
	for number, step := range s.Steps {
		for _, f := range step.Inputs {
			lastReader[f] = number
		}
	}
	var sources [][]Field // for each field, the inputs that it is made from
	for _, input := range s.Read() {
		sources = append(sources, []Field{input})
	}
	busy := 0 // the last step that reads an output so far, the newest result aside
	for number, step := range s.Steps {
		var made []Field
		for _, f := range step.Inputs {
			made = append(made, sources[f]...)
		}
		slices.Sort(made)
		made, result := slices.Compact(made), Field(len(sources))
		for output := range Field(step.Outputs) {
			if sources = append(sources, made); output > 0 {
				busy = max(busy, lastReader[result+output])
			}
		}
		if busy <= number && len(made) == len(s.Inputs) {
			counts = append(counts, number+1)
		}
		busy = max(busy, lastReader[result])
	}
	return counts
}

// Cut returns the stage that runs one of the [Stage.Segments] of s.
func (s *Stage) Cut(seg Segment) *Stage {
	cut := &Stage{Inputs: s.Inputs, Names: s.Names, Geometry: s.Inputs[0], NonFinite: s.NonFinite, Segment: &seg}
	if seg.Last {
		cut.Geometry = s.Geometry
	}
	if seg.From == 0 {
		cut.Steps = s.Steps[:seg.To]
		return cut
	}
	cut.Inputs, cut.Names = slices.Concat(s.Inputs[:1], s.Inputs), slices.Concat([]string{"the input"}, s.Names)
	carried := cut.Add(Step{Run: copyInput}, cut.Read()...)[0]
	own := Field(len(s.Inputs)) // the first field of s that the segment makes
	for _, step := range s.Steps[:seg.From] {
		own += Field(step.Outputs)
	}
	for _, step := range s.Steps[seg.From:seg.To] {
		inputs := slices.Clone(step.Inputs)
		for n, f := range inputs {
			switch {
			case f >= own:
				inputs[n] = carried + 1 + f - own
			case f >= Field(len(s.Inputs)):
				inputs[n] = carried
			default:
				inputs[n] = f + 1
			}
		}
		cut.Add(step.Step, inputs...)
	}
	return cut
}

func copyInput(c *Call) error {
	for j := range c.Out[0].Rows {
		copy(c.Out[0].Row(j), c.In[0][0].Row(j))
	}
	return nil
}
