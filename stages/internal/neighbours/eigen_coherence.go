package neighbours

import (
	"fmt"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// maxOrder bounds the matrix that is solved at each sample.
const maxOrder = 81

func eigenCoherence() stages.Operator {
	return stages.Operator{
		Name:    "eigen_coherence",
		Called:  []string{"coherence", "coherency", "eigenstructure"},
		Family:  "Structure",
		Summary: "How alike neighbouring traces are in shape, whatever their amplitude",
		Doc: "The share of the window's energy that its best single waveform holds, from 0 to 1: the largest " +
			"eigenvalue of the matrix of its traces' dot products, over the sum of them all. No mean is removed. " +
			"A window of zeros gives 0. The time grows with the cube of the window's traces or of its length, " +
			fmt.Sprintf("whichever is less; that must be at most %d.\n\n", maxOrder) + steeringDoc,
		Needs:  windowNeeds,
		Grid:   stages.SameGrid,
		Params: windowParams(),
		Check: func(a *stages.Args) error {
			if err := checkWindow(a); err != nil {
				return err
			}
			size := a.Triple("size")
			if traces, gate := size[0]*size[1], size[2]; min(traces, gate) > maxOrder {
				return a.Errorf("size", "the window has %d traces of %d samples; make one of those at most %d, or use semblance",
					traces, gate, maxOrder)
			}
			return nil
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			readWindow(a).reduce(s, "eigen_coherence", kernels.NewEigenCoherence)
			return nil
		},
	}
}
