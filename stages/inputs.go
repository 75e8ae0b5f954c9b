package stages

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// ErrMismatch is wrapped by the error of a stage whose inputs differ in geometry.
var ErrMismatch = errors.New("mismatched geometry")

// checkInputs refuses inputs that differ in their lines or samples.
func checkInputs(inputs []volume.Geometry, names []string) error {
	if len(inputs) != 1+len(names) {
		return fmt.Errorf("reads %d volumes, but was given %d", 1+len(names), len(inputs))
	}
	var errs []error
	for n, name := range names {
		theirs, ours := difference(inputs[1+n], inputs[0])
		if theirs == "" {
			continue
		}
		errs = append(errs, fmt.Errorf("%w: %s has %s, but %s has %s; crop, decimate or resample them to one grid",
			ErrMismatch, name, theirs, inputName(inputs, names, 0), ours))
	}
	return errors.Join(errs...)
}

// inputName names input n for a message. The first has no name of its own, so
// it borrows that of another with the same geometry.
func inputName(inputs []volume.Geometry, names []string, n int) string {
	if n > 0 {
		return names[n-1]
	}
	if twin := slices.Index(inputs[1:], inputs[0]); twin >= 0 {
		return names[twin]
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
