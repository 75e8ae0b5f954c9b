package stages

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// ErrMismatch is wrapped by the error of a stage whose inputs differ in geometry.
var ErrMismatch = errors.New("mismatched geometry")

// fitInputs refuses inputs of the wrong kind or on other grids, cuts maps to fit,
// and gives the result the geometry of the input that leads.
func (s *Stage) fitInputs(takes Takes, others []named) error {
	if len(s.Inputs) != 1+len(others) {
		return fmt.Errorf("reads %d volumes, but was given %d", 1+len(others), len(s.Inputs))
	}
	var errs []error
	var bound []Field // the inputs that must share a grid
	for n, input := range append([]named{{takes: takes}}, others...) {
		if takes&Gathers == 0 && cmp.Or(input.takes, Volumes)&Volumes != 0 {
			input.takes |= Volumes | Gathers // the stage is lifted
		}
		if err := input.takes.check(s.Inputs[n].Kind); err != nil {
			errs = append(errs, input.fault(fmt.Errorf("%s %w", s.inputName(Field(n)), err)))
		} else if input.fit != AnyGrid {
			bound = append(bound, Field(n))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	lead := slices.MinFunc(bound, func(a, b Field) int { return cmp.Compare(rank(s.Inputs[a]), rank(s.Inputs[b])) })
	s.Geometry = s.Inputs[lead]
	for _, input := range bound {
		errs = append(errs, s.fit(input, lead))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for _, input := range bound[1:] {
		if err := s.checkPlace(input, bound, others[input-1].fit == OneGrid); err != nil {
			errs = append(errs, others[input-1].fault(err))
		}
	}
	return errors.Join(errs...)
}

// rank puts gathers first and volumes next, in their order, and then maps from the smallest.
func rank(g volume.Geometry) int64 {
	switch g.Kind {
	case volume.GatherKind:
		return -1
	case volume.MapKind:
		return g.Shape().Traces()
	}
	return 0
}

// fault blames the parameter that names the input, if there is one.
func (n named) fault(err error) error {
	if n.param == "" {
		return err
	}
	return &ParamError{Param: n.param, Err: err}
}

// fit refuses an input whose grid is not that of the lead, unless it is a map
// that can be cut to it.
func (s *Stage) fit(input, lead Field) error {
	g, want := s.Inputs[input], s.Inputs[lead]
	if g.Kind == volume.MapKind {
		want = want.AsMap(g.Samples.Unit)
	}
	theirs, ours := difference(g, want)
	if theirs == "" {
		return nil
	}
	if g.Kind != volume.MapKind {
		return fmt.Errorf("%w: %s has %s, but %s has %s; crop, decimate or resample them to one grid, or use `regrid`",
			ErrMismatch, s.inputName(input), theirs, s.inputName(lead), ours)
	}
	cut, ok := cutting(g, want)
	if !ok {
		return fmt.Errorf("%w: the map %s has %s, but %s has %s; put it on that grid with `regrid`",
			ErrMismatch, s.inputName(input), theirs, s.inputName(lead), ours)
	}
	s.adapt(input, &Stage{Geometry: g.Select(cut), Select: &cut})
	return nil
}

// cutting returns the selection of a map that has the lines of part, if it has them all.
func cutting(whole, part volume.Geometry) (cut volume.Selection, ok bool) {
	i, j := whole.Locate(part, 0, 0)
	cut = volume.Selection{Origin: [3]int{i, j}, Count: part.Shape(), Step: [3]int{
		max(part.Inline.Step/whole.Inline.Step, 1), max(part.Crossline.Step/whole.Crossline.Step, 1), 1,
	}}
	picked, source := whole.Select(cut), cut.Source(cut.Count.Box())
	return cut, sameLines(picked.Inline, part.Inline) && sameLines(picked.Crossline, part.Crossline) &&
		source.Intersect(whole.Shape().Box()) == source
}

// inputName names an input for a message. The first has no name of its own, so
// it borrows that of another with the same geometry.
func (s *Stage) inputName(input Field) string {
	if input != Input {
		return s.Names[input-1]
	}
	if twin := slices.Index(s.Inputs[1:], s.Inputs[0]); twin >= 0 {
		return s.Names[twin]
	}
	return "the stage's input"
}

// difference describes the first axis on which two grids differ, if any does.
func difference(a, b volume.Geometry) (ofA, ofB string) {
	switch {
	case describeLines(a.Inline) != describeLines(b.Inline):
		return "inlines " + describeLines(a.Inline), describeLines(b.Inline)
	case describeLines(a.Crossline) != describeLines(b.Crossline):
		return "crosslines " + describeLines(a.Crossline), describeLines(b.Crossline)
	case !sameSamples(a.Samples, b.Samples):
		return describeSamples(a.Samples), describeSamples(b.Samples)
	}
	return "", ""
}

func describeLines(l volume.Lines) string {
	if l.Step == 1 || l.Count == 1 {
		return fmt.Sprintf("%d to %d", l.First, l.Last())
	}
	return fmt.Sprintf("%d to %d in steps of %d", l.First, l.Last(), l.Step)
}

func describeSamples(s volume.Samples) string {
	return fmt.Sprintf("%d samples every %.9g %s from %.9g %[3]s", s.Count, s.Interval, s.Unit, s.First)
}

// sameSamples allows for the rounding of resampled axes and of stored ones.
func sameSamples(a, b volume.Samples) bool {
	slack := 1e-4 * a.Interval
	return a.Count == b.Count && a.Unit == b.Unit &&
		math.Abs(a.First-b.First) <= slack && math.Abs(a.At(a.Count)-b.At(b.Count)) <= slack
}
