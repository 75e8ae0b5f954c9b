package survey

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// OffsetUnit returns the unit of length that goes with the offsets of g, and so with its
// velocities. If it has none, that is the survey's.
func OffsetUnit(g volume.Geometry, a *stages.Args) volume.Unit {
	if unit := g.Gathers.OffsetUnit; unit == volume.Metres || unit == volume.Feet {
		return unit
	}
	return a.LengthUnit()
}

// InOffsetUnit returns the lengths or speeds of a parameter in [OffsetUnit]. Numbers
// without a unit are in it already.
func InOffsetUnit(g volume.Geometry, a *stages.Args, name string) ([]float64, error) {
	values := a.Floats(name)
	if a.Bare(name) {
		return values, nil
	}
	if g.Gathers.OffsetUnit == volume.Degrees {
		return nil, a.Errorf(name, "the input is angle gathers, so give degrees, with no unit")
	}
	for n, v := range values {
		values[n], _ = stages.Quantity{Value: v, Unit: string(a.LengthUnit())}.In(string(OffsetUnit(g, a)))
	}
	return values, nil
}
