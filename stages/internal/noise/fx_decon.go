package noise

import (
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/band"
)

func fxDecon() stages.Operator {
	filtered := band.Param()
	filtered.Required, filtered.Doc = false, "the frequencies to filter, by default all: "+filtered.Doc
	return stages.Operator{
		Name:    "fx_decon",
		Called:  []string{"fxdecon", "fxy_decon", "fxy", "denoise", "rna"},
		Family:  family,
		Summary: "Attenuate random noise, by f-xy or f-x prediction",
		Doc: "At each frequency of each patch, every trace is replaced by its least-squares prediction from the traces within " +
			"`reach` on all sides. Patches overlap by half, under sine tapers. A neighbour counts twice if the one opposite is " +
			"absent or beyond a face. What lies outside `band` passes unchanged. See [processing](processing.md#noise).",
		Needs: "whole traces; a patch, and `reach` traces beyond it",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{
				Name: "size", Doc: "the patch, even on each axis; by default `[32, 32, 64]`, with 64 traces on a line",
				Kind: stages.Offset, Count: 3, Range: stages.Between(1, 2048),
			},
			filtered,
			{Name: "reach", Doc: "the traces on each side that predict one; by default 2, or 4 on a line", Kind: stages.Integer, Range: stages.Between(1, 10)},
			{Name: "prewhiten", Doc: "the percentage added to the power at lag 0", Default: 5, Range: stages.Between(0.1, 1000)},
		},
		Check: band.Check,
		Build: buildFXDecon,
	}
}

// leastPatchSamples is the shortest patch that can tell frequencies apart.
const leastPatchSamples = 8

func buildFXDecon(s *stages.Stage, a *stages.Args) error {
	fx, err := patchAndReach(s.Geometry.Shape(), a)
	if err != nil {
		return err
	}
	fx.Prewhiten, fx.Share = a.Float("prewhiten")/100, func(float64) float64 { return 1 }
	if a.Has("band") {
		dt, _, err := a.Time()
		if err != nil {
			return err
		}
		filtered, err := band.Of(a, dt)
		if err != nil {
			return err
		}
		fx.Share = filtered.Gain
	}
	f := kernels.NewFXFilter(fx)
	s.Add(stages.Step{Halo: [3]int{fx.Reach[0], fx.Reach[1], 0}, Patches: &stages.Patches{
		Size: fx.Size, Overlap: [3]int{fx.Size[0] / 2, fx.Size[1] / 2, fx.Size[2] / 2}, Zeros: true, Scratch: f.Scratch(),
		Run: func(p *stages.Patch) error {
			f.Apply(p.Out[0].Data, p.In[0].Data, p.Live, p.Weights, p.Scratch)
			return nil
		},
	}}, stages.Input)
	return nil
}

// patchAndReach fits the parameters to a survey, which may be smaller than a patch.
func patchAndReach(shape volume.Shape, a *stages.Args) (fx kernels.FX, err error) {
	size, reach := [3]int{32, 32, 64}, 2
	if min(shape[0], shape[1]) == 1 {
		size, reach = [3]int{64, 64, 64}, 4
	}
	if a.Has("size") {
		size = a.Triple("size")
	}
	if a.Has("reach") {
		reach = a.Int("reach")
	}
	if max(shape[0], shape[1]) <= 2*reach {
		return fx, fmt.Errorf("needs %d traces in a row to predict one from %d on each side, but its input has %d by %d",
			2*reach+1, reach, shape[0], shape[1])
	}
	if size[2] < leastPatchSamples {
		return fx, a.Errorf("size", "a patch needs at least %d samples, not %d", leastPatchSamples, size[2])
	}
	fx.Size[2] = size[2] + size[2]%2 // a time need not be an even count
	for axis, lines := range shape[:2] {
		if lines > 1 && (size[axis]%2 == 1 || size[axis] <= 2*reach) {
			return fx, a.Errorf("size", "a patch must be an even number of traces wide, and more than twice the reach of %d, not %d", reach, size[axis])
		}
		fx.Size[axis], fx.Reach[axis] = min(size[axis], lines), min(reach, lines/2)
	}
	return fx, nil
}
