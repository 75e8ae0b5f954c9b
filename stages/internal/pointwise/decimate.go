package pointwise

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func decimate() stages.Operator {
	return stages.Operator{
		Name:    "decimate",
		Family:  family,
		Summary: "Keep every nth inline, crossline and sample",
		Doc: "Keeps indices 0, `step`, 2·`step` and so on. There is no anti-alias filter: along the trace, " +
			"`resample` has one.",
		Needs: "one sample",
		Grid:  stages.PartOfGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "step", Doc: "the step on each axis", Kind: stages.Offset, Count: 3, Default: []any{2, 2, 1},
				Range: stages.Between(1, volume.MaxLines)},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			kept := volume.Selection{Step: a.Triple("step")}
			for axis, count := range s.Geometry.Shape() {
				kept.Count[axis] = (count-1)/kept.Step[axis] + 1
			}
			s.Select, s.Geometry = &kept, s.Geometry.Select(kept)
			return nil
		},
	}
}
