package stages

import (
	"reflect"
	"slices"

	"github.com/seispipe/pipe/kernels"
)

// AbsentParam returns the parameter `absent`, for an operator with a lateral window.
// Its steps should use only the traces that [Call.Present] lists. If a workflow
// says `absent: zero` they are told that all are present, and so read zeros.
func AbsentParam() Param {
	return Param{
		Name: absentName, Kind: Text, Default: "skip", Choices: []string{"skip", "zero"},
		Doc: "whether a window leaves absent traces out, or reads them as zeros",
	}
}

const absentName = "absent"

// PresentStep returns the step that applies f to present traces only. The inputs
// of f must lack the same traces. The key may be empty.
func PresentStep(key string, f *kernels.Filter) Step {
	if key != "" {
		key = "present " + key
	}
	step := FilterStep(key, f)
	step.Run = func(c *Call) error {
		f.ApplyPresent(c.Out, c.In, c.Present[0], c.At, c.Scratch)
		return nil
	}
	return step
}

// readAbsentAsZero makes the steps of s blind to absent traces, if a asks for that.
func (op Operator) readAbsentAsZero(s *Stage, a *Args) {
	// An operator may have an `absent` of its own, which means something else.
	declared := slices.ContainsFunc(op.Params, func(p Param) bool { return reflect.DeepEqual(p, AbsentParam()) })
	if !declared || a.Text(absentName) != "zero" {
		return
	}
	most := 0
	for _, step := range s.Steps {
		most = max(most, len(step.Inputs))
	}
	for n := range s.Steps {
		s.Steps[n].Step = s.Steps[n].blind(make([]kernels.Presence, most))
	}
}

// blind returns a step that finds every trace present. all has a nil for each input.
func (s Step) blind(all []kernels.Presence) Step {
	if s.Key != "" {
		s.Key += " over zeros"
	}
	if s.Merged != nil {
		s.Merged = new(s.Merged.blind(all))
	}
	run := s.Run
	s.Run = func(c *Call) error {
		present := c.Present
		c.Present = all[:len(present)]
		err := run(c)
		c.Present = present
		return err
	}
	return s
}
