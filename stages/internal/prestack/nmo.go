package prestack

import (
	"cmp"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/velocity"
)

func nmo(load loadFunc) stages.Operator {
	return stages.Operator{
		Name:    "nmo",
		Called:  []string{"sunmo", "moveout", "normal_moveout"},
		Family:  family,
		Summary: "Normal moveout",
		Doc: "`out(t0) = in(t)`, where `t = sqrt(t0² + x²/v(t0)²)`, read with 8 taps. Stretch is `Δt0/Δt - 1` between a sample and the " +
			"one above. All above the first sample within the limit is zeroed, with no taper and no rescaling, since both would " +
			"bias a stack and AVO. On shots or receivers, picks are looked up at the CMP in each trace's header.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			velocity.Param("the RMS velocity", true),
			stretchParam(),
			{Name: "inverse", Doc: "whether to put the moveout back", Kind: stages.Bool, Default: false},
		},
		Load:  load,
		Build: buildNMO,
	}
}

func stretchParam() stages.Param {
	return stages.Param{Name: "stretch", Doc: "the most that is not muted; 0.5 is 50%", Default: 0.5, Range: stages.Above(0)}
}

func buildNMO(s *stages.Stage, a *stages.Args) error {
	if err := needDistances(s); err != nil {
		return err
	}
	field, err := velocity.Of(s, a)
	if err != nil {
		return err
	}
	g := s.Geometry
	dt, t0, _ := a.Time()
	m := kernels.Moveout{Samples: g.Samples.Count, First: t0, Interval: dt, Stretch: a.Float("stretch"), Inverse: a.Bool("inverse")}
	byTrace, _ := field.(velocity.TraceField)
	s.AddGathers(stages.GatherStep{Scratch: m.Scratch() + m.Samples, Run: func(c *stages.Call, row int, in volume.Gather) error {
		out, speeds := sameTraces(g, c, row, in), c.Scratch[m.Scratch():][:m.Samples]
		err := field.Read(speeds, c, row)
		m.SetVelocity(speeds, c.Scratch)
		for n := range in.Fold() {
			if byTrace != nil {
				err = cmp.Or(err, byTrace.ReadTrace(speeds, in.Header(n)))
				m.SetVelocity(speeds, c.Scratch)
			}
			m.Apply(out.Trace(n), in.Trace(n), in.Offset(n), c.Scratch)
		}
		return err
	}})
	return nil
}
