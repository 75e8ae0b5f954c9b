package stages

import (
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// checkPlace warns of an input that shares its line numbers with the others, but
// not its place on the ground. Those without coordinates are taken on trust. If it
// is strict it refuses such an input, and a map whose values are in another unit
// than the sample axis.
func (s *Stage) checkPlace(input Field, others []Field, strict bool) error {
	g, axis := s.Inputs[input], s.Geometry.Samples.Unit
	if unit := g.Samples.Unit; strict && g.Kind == volume.MapKind && unit != "" && axis != "" && unit != axis {
		return fmt.Errorf("%s is in %s, but the stage's input is in %s; convert one with `to_depth` or `to_time`, or give `horizon` that input",
			s.inputName(input), unit, axis)
	}
	if g.Map == (volume.Map{}) {
		return nil
	}
	first := others[slices.IndexFunc(others, func(f Field) bool { return s.Inputs[f].Map != volume.Map{} })]
	distance, apart := cornerGap(s.Inputs[first], g)
	if !apart {
		return nil
	}
	gap := fmt.Sprintf("%s and %s have the same line numbers, but lie up to %.1f apart in map coordinates", s.inputName(first), s.inputName(input), distance)
	const remedy = "put one on the other's grid with `regrid`"
	if strict {
		return fmt.Errorf("%w: %s; %s", ErrMismatch, gap, remedy)
	}
	s.Warnings = append(s.Warnings, gap+", so traces from different places are combined; "+remedy)
	return nil
}

// cornerGap returns the greatest distance between like corners of two grids of
// one shape, and whether any two are over half a bin apart. Both grids are
// affine, so no other traces lie further apart than the corners.
func cornerGap(a, b volume.Geometry) (distance float64, apart bool) {
	for _, i := range []int{0, a.Inline.Count - 1} {
		for _, j := range []int{0, a.Crossline.Count - 1} {
			ax, ay := a.Map.At(i, j)
			bx, by := b.Map.At(i, j)
			gap := [2]float64{bx - ax, by - ay}
			distance, apart = max(distance, length(gap)), apart || inBins(gap, a.Map, b.Map) > 0.5
		}
	}
	return distance, apart
}

// loneBin stands for the bin of a single trace, which has none. Half of it is
// just more than rounding both coordinates to whole units can move a trace.
const loneBin = 3

// inBins measures a gap in bins, along the axis on which it is the greater. A
// 2D line has only its trace spacing, which then serves in every direction.
func inBins(gap [2]float64, maps ...volume.Map) float64 {
	var spacings []float64
	for _, m := range maps {
		if area := cross(m.Inline, m.Crossline); area != 0 {
			return max(math.Abs(cross(gap, m.Crossline)/area), math.Abs(cross(m.Inline, gap)/area))
		}
		if spacing := max(length(m.Inline), length(m.Crossline)); spacing > 0 {
			spacings = append(spacings, spacing)
		}
	}
	if len(spacings) == 0 {
		return length(gap) / loneBin
	}
	return length(gap) / slices.Min(spacings)
}

func length(v [2]float64) float64 { return math.Hypot(v[0], v[1]) }

func cross(u, v [2]float64) float64 { return u[0]*v[1] - u[1]*v[0] }
