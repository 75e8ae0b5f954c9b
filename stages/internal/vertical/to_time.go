package vertical

import (
	"cmp"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func toTime() stages.Operator {
	return stages.Operator{
		Name:    "to_time",
		Family:  family,
		Summary: "Convert a volume or a horizon from depth to time",
		Doc:     "The inverse of `to_depth`, whose rules hold.",
		Needs:   wholeTrace,
		Grid:    stages.NewGrid,
		Takes:   stages.Volumes | stages.Maps,
		Params:  conversionParams("4ms", "of velocities, a second; by default that of the input's depths"),
		Check:   checkAxis,
		Build: func(s *stages.Stage, a *stages.Args) error {
			unit, own := volume.Unit(a.Text("unit")), s.Geometry.Samples.Unit
			if own == volume.Milliseconds {
				own = "" // which convert refuses
			}
			return convert(s, a, "to_time", cmp.Or(own, unit, a.LengthUnit()), volume.Milliseconds, cmp.Or(unit, own, a.LengthUnit()))
		},
	}
}
