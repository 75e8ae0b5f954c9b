package prestack

import (
	"cmp"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

const (
	maxMoveouts    = 1000
	leastRadonFold = 4
)

func radon() stages.Operator {
	return stages.Operator{
		Name:    "radon",
		Called:  []string{"suradon", "demultiple", "parabolic_radon"},
		Family:  family,
		Summary: "Remove multiples by a sparse parabolic Radon transform",
		Doc: "It follows `nmo`. A gather is modelled as parabolas `t + q·x²/X²`, where `X` is the farthest offset of the whole input " +
			"(Hampson 1986). Passes of damped least squares under a falling threshold make the model sparse (Sacchi and Ulrych 1995), " +
			"and what its `reject` part predicts is subtracted. The threshold follows the gather's loudest event, so gain the data " +
			"first. Mutes stay zero, and a gather of under 4 traces passes unchanged.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "moveout", Doc: "the range of `q` that is modelled", Kind: stages.Position, Count: 2, Span: true, Default: []any{"-100ms", "500ms"}},
			{Name: "reject", Doc: "the range of `q` that is removed", Kind: stages.Position, Count: 2, Span: true, Default: []any{"30ms", "500ms"}},
			{Name: "step", Doc: "between moveouts", Kind: stages.Position, Default: "8ms", Range: stages.Above(0)},
			{Name: "high", Doc: "the highest frequency that is modelled", Kind: stages.Frequency, Default: "80Hz", Range: stages.Above(0)},
			{Name: "iterations", Doc: "how many passes", Kind: stages.Integer, Default: 8, Range: stages.Between(1, 100)},
		},
		Build: buildRadon,
	}
}

func radonOptions(g volume.Geometry, a *stages.Args) (o kernels.RadonOptions, err error) {
	const slack = 1e-6
	moveout, reject, step, dt := a.Floats("moveout"), a.Floats("reject"), a.Float("step"), g.Samples.Interval
	count := math.Floor((moveout[1]-moveout[0])/step+slack) + 1
	from, to := max(math.Ceil((reject[0]-moveout[0])/step-slack), 0), min(math.Floor((reject[1]-moveout[0])/step+slack)+1, count)
	switch longest := max(-moveout[0], moveout[1]); {
	case count < 2 || count > maxMoveouts:
		return o, a.Errorf("moveout", "in steps of %g ms it gives %.0f parabolas, but a model takes from 2 to %d; change it or `step`", step, count, maxMoveouts)
	case longest/dt > float64(max(4*g.Samples.Count, 4096)):
		return o, a.Errorf("moveout", "%g ms is far longer than the traces; narrow it", longest)
	case from >= to:
		return o, a.Errorf("reject", "holds none of the moveouts, which run from %g to %g ms in steps of %g", moveout[0], moveout[1], step)
	case to-from == count:
		return o, a.Errorf("reject", "holds all of the moveouts, so primaries would go too; start `moveout` below it, as in [-100ms, %gms]", moveout[1])
	}
	return kernels.RadonOptions{
		Samples: g.Samples.Count, First: moveout[0] / dt, Step: step / dt, Moveouts: int(count), RejectFrom: int(from), RejectTo: int(to),
		Farthest: max(g.Gathers.Farthest, 1), High: min(a.Float("high")*dt/1000, 0.5), Iterations: a.Int("iterations"),
	}, nil
}

func buildRadon(s *stages.Stage, a *stages.Args) error {
	g := s.Geometry
	if err := cmp.Or(needCMPs(s), needOffsets(s)); err != nil {
		return err
	}
	options, err := radonOptions(g, a)
	if err != nil {
		return err
	}
	r := kernels.NewRadon(options)
	own := r.Scratch(g.Gathers.Fold)
	s.AddGathers(stages.GatherStep{Scratch: own + g.Gathers.Fold, Run: func(c *stages.Call, row int, in volume.Gather) error {
		if in.Fold() < leastRadonFold {
			copy(c.Out[0].Row(row), in.Words())
		} else {
			r.Apply(sameTraces(g, c, row, in).Traces(), in.Traces(), offsetsOf(c.Scratch[own:], in), c.Scratch)
		}
		return nil
	}})
	return nil
}
