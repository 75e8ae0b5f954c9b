package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func sweetness() stages.Operator {
	return stages.Operator{
		Name:    "sweetness",
		Family:  family,
		Summary: "Envelope over the square root of frequency",
		Doc:     "`e/sqrt(max(f, floor))`, from `envelope` and `frequency`. It is high on strong, low-frequency events.",
		Needs:   needs,
		Grid:    stages.SameGrid,
		Params: []stages.Param{
			{Name: "floor", Doc: "least frequency to divide by", Kind: stages.Frequency, Default: 5, Range: stages.Above(0)},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			quadrature := addHilbert(s)
			f, err := addFrequency(s, a, quadrature)
			if err != nil {
				return err
			}
			floor := a.Float("floor")
			s.Add(ofPair("", func(dst, e, f kernels.Plane) { kernels.Sweetness(dst, e, f, floor) }), addEnvelope(s, quadrature), f)
			return nil
		},
	}
}
