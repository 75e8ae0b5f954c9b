// Package neighbours holds the operators that compare or combine each trace
// with the traces around it, which may first be shifted along the local dip.
package neighbours

import (
	"fmt"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/structure"
)

// Operators returns the operators of this package.
func Operators() []stages.Operator {
	return []stages.Operator{structureSmooth(), semblance(), eigenCoherence()}
}

// The largest window.
const (
	maxSide = 25  // traces
	maxGate = 255 // samples
)

// The parts of the reference that the operators share.
const (
	steeringDoc = "A steered neighbour `a` inlines and `b` crosslines away is read `a·p + b·q` samples later. " +
		"`p` and `q` are the slopes of `gst3d` with `size: [5, 5, 9]` and `max_slope: 2`.\n\n" +
		"Prefer `interpolation: sinc`. It has eight taps under a Kaiser window (β = 4.5), scaled to sum 1, and errs by less " +
		"than 1% up to 80 Hz at 4 ms. `linear` is quicker, but halfway between samples it loses 12% at 40 Hz and 46% at 80 Hz."
	windowNeeds = "half the window; if steered, also the tensor's 3, 3 and 5 and the greatest shift, and 3 more samples for `sinc`"
)

// A window is the neighbours that an operator reads.
type window struct {
	size        [3]int
	steer, sinc bool
}

func windowParams() []stages.Param {
	return []stages.Param{
		{
			Name: "size", Kind: stages.Window, Count: 3, Default: []any{3, 3, 9}, Range: stages.Between(1, maxGate),
			Doc: fmt.Sprintf("the window: at most %d traces across and %d samples long", maxSide, maxGate),
		},
		{Name: "steer", Doc: "follow the local dip, so that steep layers do not look broken", Kind: stages.Bool, Default: false},
		interpolationParam(),
		stages.AbsentParam(),
	}
}

func interpolationParam() stages.Param {
	return stages.Param{
		Name: "interpolation", Doc: "how a steered neighbour is read between samples",
		Kind: stages.Text, Default: "linear", Choices: []string{"linear", "sinc"},
	}
}

func wantsSinc(a *stages.Args) bool { return a.Text("interpolation") == "sinc" }

// readWindow returns the window that [windowParams] describe.
func readWindow(a *stages.Args) window {
	return window{size: a.Triple("size"), steer: a.Bool("steer"), sinc: wantsSinc(a)}
}

func checkWindow(a *stages.Args) error {
	across := a.Across("size")
	if side := max(across[0], across[1]); side > maxSide {
		return a.Errorf("size", "the window is %g traces across; use at most %d", side, maxSide)
	}
	return nil
}

// reduce adds the steps that apply the named measure to w.
func (w window) reduce(s *stages.Stage, name string, measure func(size [3]int, steer kernels.Steering) *kernels.Filter) {
	inputs, steer := []stages.Field{stages.Input}, kernels.Steering{}
	if w.steer {
		p, q := structure.Steering(s, stages.Input)
		inputs, steer = append(inputs, p, q), kernels.Steering{MaxSlope: structure.SteeringLimit, Samples: s.Geometry.Samples.Count, Sinc: w.sinc}
	}
	s.Add(stages.PresentStep(fmt.Sprint(name, w), measure(w.size, steer)), inputs...)
}
