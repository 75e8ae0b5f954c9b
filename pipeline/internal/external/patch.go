package external

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/supervise"
	"github.com/seispipe/pipe/stages"
)

// PatchBox returns where in the stage's input a patch lies. It may reach past the far faces.
func PatchBox(p *stages.Patch) (box volume.Box) {
	for _, cube := range p.In {
		box = box.Union(volume.Box{Min: p.At, Max: [3]int{p.At[0] + cube.Shape[0], p.At[1] + cube.Shape[1], p.At[2] + cube.Shape[2]}})
	}
	return box
}

// Patch has the program fill as much of a patch's outputs as lies in the volume.
func (r *Runner) Patch(ctx context.Context, p *stages.Patch) (supervise.Usage, error) {
	given, result := PatchBox(p), r.Stage.Geometry
	w := Work{Box: r.arrayOf("", result, given).box.Intersect(result.Shape().Box())}
	for n, cube := range p.In {
		w.Inputs = append(w.Inputs, cubeInput(p, cube, r.Stage.Inputs[n].Kind))
	}
	for n := range p.Out {
		w.Outputs = append(w.Outputs, n)
	}
	w.Emit = func(n int, slab volume.Block, _ []byte) error {
		box := slab.Box()
		for i := box.Min[0]; i < box.Max[0]; i++ {
			for j := box.Min[1]; j < box.Max[1]; j++ {
				trace := p.Out[n].Trace(i-p.At[0], j-p.At[1])
				if copy(trace, slab.Trace(i, j)); result.Kind == volume.MapKind && !slab.Live(i, j) {
					trace[0] = nan() // which survives the blend
				}
			}
		}
		return nil
	}
	present := newOutline(w.Box)
	present.keep(w.Box, func(i, j int) bool { return p.Live[(i-p.At[0])*given.Shape()[1]+j-p.At[1]] })
	return r.run(ctx, given, w, present)
}

// cubeInput reads one of a patch's inputs. A volume has zeros where it is absent
// already, but a map must be told where to have NaN.
func cubeInput(p *stages.Patch, cube stages.Cube, kind volume.Kind) engine.Input {
	return engine.Input{Read: func(dst volume.Block, _ []byte) error {
		box := dst.Box()
		for i := box.Min[0]; i < box.Max[0]; i++ {
			for j := box.Min[1]; j < box.Max[1]; j++ {
				a, b := i-p.At[0], j-p.At[1]
				copy(dst.Trace(i, j), cube.Trace(a, b))
				dst.SetLive(i, j, kind != volume.MapKind || p.Live[a*cube.Shape[1]+b])
			}
		}
		return nil
	}}
}
