package vertical

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func shift() stages.Operator {
	return stages.Operator{
		Name:    "shift",
		Family:  family,
		Summary: "Move traces down by a constant, a map or a volume",
		Doc: "`out(t) = in(t - by)`, and 0 beyond the ends of the trace. A volume of shifts is read at the output's time. " +
			"A shift of whole samples is a copy.",
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "by", Doc: "how much later or deeper", Kind: stages.Position, Takes: stages.Volumes | stages.Maps, Fit: stages.OneGrid, Required: true},
			methodParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			p, axis := interpolator(a), s.Geometry.Samples
			if field, named := a.Field("by"); named && s.Inputs[field].Kind == volume.VolumeKind {
				s.Add(warpStep(p, axis.Count, -1/axis.Interval), stages.Input, field)
				return nil
			}
			by := levelOf(a, "by", nil)
			s.Add(traceStep(axis.Count, p.Scratch(axis.Count), func(c *stages.Call, j int, out, in []float32) {
				p.ReadEvery(out, in, -by(c, j)/axis.Interval, 1, c.Scratch)
			}), s.Read()...)
			return nil
		},
	}
}

// warpStep reads its first input at each sample's index plus gain times its second.
func warpStep(p *kernels.Interpolator, samples int, gain float64) stages.Step {
	own := p.Scratch(samples)
	return traceStep(samples, own+2*samples, func(c *stages.Call, j int, out, in []float32) {
		at := kernels.Float64s(c.Scratch[own:], samples)
		kernels.Displace(at, c.In[1][0].Row(j), gain)
		p.Read(out, in, at, c.Scratch)
	})
}
