package vertical

import (
	"cmp"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func toDepth() stages.Operator {
	return stages.Operator{
		Name:    "to_depth",
		Family:  family,
		Summary: "Convert a volume or a horizon from time to depth",
		Doc: "Time is two-way, and 0 at depth 0. For an `interval` velocity `dz = v dt/2`; for an `average` one `z = v t/2`; " +
			"an `rms` one gives the interval velocity `sqrt(d(v²t)/dt)`. The velocity may be in time or depth (`rms`: time only) and on any grid. " +
			"It is linear between its samples and traces, and constant above and below. Traces more than one of its bins outside it are absent. " +
			"A velocity that is not positive, or is mostly under 100, is refused, as is a depth that does not rise. " +
			"`sinc` filters against aliasing where an output sample spans several of the input's, up to 16.",
		Needs:  wholeTrace,
		Grid:   stages.NewGrid,
		Takes:  stages.Volumes | stages.Maps,
		Params: conversionParams("5m", "of the depths, and of velocities a second; by default the survey's, or else m"),
		Check:  checkAxis,
		Build: func(s *stages.Stage, a *stages.Args) error {
			unit := cmp.Or(volume.Unit(a.Text("unit")), a.LengthUnit())
			return convert(s, a, "to_depth", volume.Milliseconds, unit, unit)
		},
	}
}
