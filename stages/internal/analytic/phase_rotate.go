package analytic

import (
	"math"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func phaseRotate() stages.Operator {
	return stages.Operator{
		Name:    "phase_rotate",
		Family:  family,
		Summary: "Add a constant angle to the phase",
		Doc: "`x·cos(angle) - H·sin(angle)`, where `H` is the result of `hilbert`. The envelope is unchanged, " +
			"and 180 reverses the polarity.",
		Needs: needs,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "angle", Doc: "in degrees", Kind: stages.Number, Default: 90},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			angle := math.Remainder(a.Float("angle"), 360) * math.Pi / 180
			rotate := ofPair("", func(dst, x, quadrature kernels.Plane) { kernels.RotatePhase(dst, x, quadrature, angle) })
			s.Add(rotate, stages.Input, addHilbert(s))
			return nil
		},
	}
}
