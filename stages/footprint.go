package stages

import (
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// A Footprint is the input that one sample of a stage's result depends on.
type Footprint struct {
	Halo   [3]int `json:"halo"`
	Trace  bool   `json:"whole_trace,omitempty"`
	Volume bool   `json:"whole_volume,omitempty"` // all of it at once, not by a sweep
}

// Footprint adds up the halos of the steps that lead to the result.
func (s *Stage) Footprint() Footprint { return s.footprint(func(Field) bool { return true }) }

// footprint adds up the halos on the way from the chosen inputs to the result.
func (s *Stage) footprint(chosen func(input Field) bool) (total Footprint) {
	if s.Program != nil && len(s.Steps) == 0 {
		return s.Program.Footprint
	}
	halos := map[Field][3]int{} // of each field that is made from a chosen input
	next := Field(len(s.Inputs))
	for input := range next {
		if chosen(input) {
			halos[input] = [3]int{}
		}
	}
	for _, step := range s.Steps {
		total = Footprint{Trace: total.Trace || step.Trace}
		reached := false
		for n, input := range step.Inputs {
			before, ok := halos[input]
			for axis := 0; ok && axis < 3; axis++ {
				total.Halo[axis], reached = max(total.Halo[axis], before[axis]+step.Reading(n).reach()[axis]), true
			}
		}
		for range step.Outputs {
			if reached {
				halos[next] = total.Halo
			}
			next++
		}
	}
	return total
}

// checkGrid refuses a result whose grid does not follow from the stage's mappings,
// since nothing would say where its traces come from. An operator is free to label
// the sample axis, and to place the grid on the map.
func (s *Stage) checkGrid() error {
	if s.Open != nil || s.Derive != nil {
		return nil
	}
	if err := s.checkWiring(); err != nil {
		return err
	}
	want := s.Inputs[0]
	if s.Select != nil {
		needed := s.Select.Source(s.Select.Count.Box())
		if min(s.Select.Step[0], s.Select.Step[1], s.Select.Step[2]) < 1 || needed.Intersect(want.Shape().Box()) != needed {
			return fmt.Errorf("selects %v in steps of %v from an input of %v; a Selection must lie within its input",
				needed, s.Select.Step, want.Shape())
		}
		want = want.Select(*s.Select)
	}
	length := want.Shape()[2]
	if len(s.Steps) > 0 {
		length = s.traceLength()
	} else if s.Program != nil && s.Program.Footprint.Trace {
		length = s.Geometry.Shape()[2]
	}
	const remedy = "an operator changes the lines only by a Selection, and the length of a trace only by a whole-trace step's Samples"
	switch got := s.Geometry; {
	case !sameLines(got.Inline, want.Inline):
		return fmt.Errorf("declares inlines %s, but computes %s; %s", describeLines(got.Inline), describeLines(want.Inline), remedy)
	case !sameLines(got.Crossline, want.Crossline):
		return fmt.Errorf("declares crosslines %s, but computes %s; %s", describeLines(got.Crossline), describeLines(want.Crossline), remedy)
	case got.Shape()[2] != length:
		return fmt.Errorf("declares traces of %d samples, but computes %d; %s", got.Shape()[2], length, remedy)
	}
	return nil
}

// checkWiring refuses steps that the engine could not give their inputs.
func (s *Stage) checkWiring() error {
	for n, input := range s.Inputs {
		if first := s.Inputs[0]; !sameLines(input.Inline, first.Inline) || !sameLines(input.Crossline, first.Crossline) {
			return fmt.Errorf("reads %s on other lines than its input; an operator must adapt such an input", s.Names[n-1])
		}
	}
	for _, step := range s.Steps {
		if step.Centred > 0 && (step.Patches != nil || step.Merged != nil) {
			return errors.New("has a step with Centred inputs, which can have neither Patches nor Merged")
		}
		if step.Patches == nil {
			continue
		}
		if err := step.Patches.check(step.Step); err != nil {
			return err
		}
	}
	for _, sweep := range s.Sweeps {
		for _, input := range sweep.Inputs {
			if g, first := s.Inputs[input], s.Inputs[sweep.Inputs[0]]; g.Kind != first.Kind || g.Shape() != first.Shape() {
				return fmt.Errorf("%w: %s and %s must be of one kind and shape", ErrMismatch, s.inputName(input), s.inputName(sweep.Inputs[0]))
			}
		}
	}
	if oneStep := len(s.Steps) == 1 && s.Steps[0].Patches == nil && slices.Equal(s.Steps[0].Inputs, s.Read()); s.Outline != nil && s.Select == nil && !oneStep {
		return errors.New("has an Outline, so it must be a selection, or one step that reads each input in order")
	}
	return nil
}

// traceLength returns the samples in a trace of the last step's outputs.
func (s *Stage) traceLength() (samples int) {
	var lengths []int // of each field
	for _, input := range s.Inputs {
		lengths = append(lengths, input.Shape()[2])
	}
	for _, step := range s.Steps {
		if samples = lengths[0]; len(step.Inputs) > 0 {
			samples = lengths[step.Inputs[0]]
		}
		if step.Trace && step.Samples > 0 {
			samples = step.Samples
		}
		for range step.Outputs {
			lengths = append(lengths, samples)
		}
	}
	return samples
}

// sameLines ignores the step of a single line.
func sameLines(a, b volume.Lines) bool {
	return a.First == b.First && a.Count == b.Count && a.Last() == b.Last()
}
