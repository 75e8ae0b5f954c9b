package analytic

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func hilbert() stages.Operator {
	return stages.Operator{
		Name:    "hilbert",
		Called:  []string{"quadrature"},
		Family:  family,
		Summary: "Quadrature trace",
		Doc: "The Hilbert transform `H`, which turns a cosine into a sine. It multiplies the trace's DFT by " +
			"`-i·sign(f)` and zeroes the DC and Nyquist bins, as `scipy.signal.hilbert` does. Nothing is padded, " +
			"so the trace is periodic: a strong event at one end shows faintly at the other. " +
			"The complex trace is `z = x + iH`.",
		Needs: needs,
		Grid:  stages.SameGrid,
		Build: func(s *stages.Stage, _ *stages.Args) error {
			addHilbert(s)
			return nil
		},
	}
}

func addHilbert(s *stages.Stage) stages.Field {
	return s.Add(stages.FilterStep("hilbert", kernels.NewHilbert(s.Geometry.Samples.Count)), stages.Input)[0]
}
