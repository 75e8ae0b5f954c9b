package stages

import (
	"errors"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// An operator that works on one trace at a time needs no code for gathers. Its stage
// is built as for a volume, and then lifted: each step and sweep is wrapped in one
// that hands it the traces of each gather.

var errLateral = errors.New("works across neighbouring traces, but its input is gathers; `stack` them first")

func isGathers(g volume.Geometry) bool { return g.Kind == volume.GatherKind }

// buildLifted runs the Build of an operator that does not take gathers, on inputs
// of which some are.
func (op Operator) buildLifted(s *Stage, a *Args) error {
	inputs := slices.Clone(s.Inputs)
	s.lifted, s.Geometry = s.Geometry.Gathers, s.Geometry.Stacked()
	for n, input := range inputs {
		s.Inputs[n] = input.Stacked()
	}
	if err := op.build(s, a); err != nil {
		return err
	}
	for n, input := range inputs {
		if !isGathers(input) {
			continue
		}
		if s.Adapters[Field(n)] != nil || s.Derive != nil && slices.Contains(s.Derive.Reads, Field(n)) {
			return errLateral
		}
		s.Inputs[n] = input
	}
	if s.Open != nil || s.Derive != nil {
		return nil // the gathers lend only their grid
	}
	return s.lift()
}

// lift makes a stage that was built for a volume run on gathers.
func (s *Stage) lift() error {
	if s.Program != nil {
		return errors.New("runs a program that does not take gathers; `stack` them first")
	}
	if s.Geometry.Kind == volume.MapKind {
		return errors.New("makes a map from one trace at each position, but its input is gathers; `stack` them first")
	}
	fields := slices.Clone(s.Inputs)
	result := fields[max(slices.IndexFunc(fields, isGathers), 0)]
	for n, step := range s.Steps {
		var in []volume.Geometry
		for _, field := range step.Inputs {
			in = append(in, fields[field])
		}
		if len(in) == 0 {
			in = fields[:1]
		}
		if result = in[max(slices.IndexFunc(in, isGathers), 0)]; step.Trace && step.Samples > 0 {
			result.Samples.Count = step.Samples
		}
		if isGathers(result) {
			if step.Halo[0] > 0 || step.Halo[1] > 0 || step.Patches != nil {
				return errLateral
			}
			s.Steps[n].Step = newLiftedStep(step.Step, in, result)
		}
		fields = append(fields, slices.Repeat([]volume.Geometry{result}, step.Outputs)...)
	}
	s.Geometry.Kind, s.Geometry.Gathers = result.Kind, result.Gathers

	for n, sweep := range s.Sweeps {
		var swept []volume.Geometry
		for _, input := range sweep.Inputs {
			swept = append(swept, s.Inputs[input])
		}
		if swept == nil {
			swept = s.Inputs[:1]
		}
		if slices.ContainsFunc(swept, isGathers) {
			s.Sweeps[n] = liftSweep(sweep, swept)
		}
	}
	return errors.Join(s.checkWiring(), s.Geometry.Check())
}

// liftSweep has a sweep count each trace of a gather, at the gather's position.
func liftSweep(inner Sweep, inputs []volume.Geometry) Sweep {
	outer := inner
	outer.Add = nil
	outer.AddAll = func(t Tally, i, j int, traces [][]float32, facts []float64, scratch []float32) {
		var room [8][]float32 // so that the copy is not allocated
		gathers := append(room[:0], traces...)
		defer copy(traces, gathers)
		for n := 0; ; n++ {
			found := false
			for input, words := range gathers {
				if traces[input] = nil; words != nil && n < inputs[input].Gather(words).Fold() {
					traces[input], found = inputs[input].Gather(words).Trace(n), true
				}
			}
			switch {
			case !found:
				return
			case inner.AddAll != nil:
				inner.AddAll(t, i, j, traces, facts, scratch)
			case traces[0] != nil:
				inner.Add(t, i, j, traces[0], facts)
			}
		}
	}
	return outer
}
