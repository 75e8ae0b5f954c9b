package prestack

import (
	"cmp"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/regroup"
	"github.com/seispipe/pipe/stages/internal/survey"
)

const maxVelocities = 1000

func velocityScan() stages.Operator {
	return stages.Operator{
		Name:    "velocity_scan",
		Called:  []string{"suvelan", "velan", "vscan", "velocity_analysis"},
		Family:  family,
		Summary: "Semblance against velocity, or the velocity that it picks",
		Doc: "`semblance` gives gathers with a trace for each velocity, which stands in place of the offset (Neidell and Taner 1971). " +
			"With `n` live samples `y`, it is `B((Σy)²) / B(max(n, 4)·Σy²)`, where `B` sums over the window. A sample is muted where " +
			"`t/t0 - 1` exceeds `stretch`. `velocity` gives a volume: a smooth curve through the peaks along the best path down each " +
			"panel. A gather with no peak is absent from it. The pick follows strong multiples too, so look at some panels.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "velocities", Doc: "the first, the last and the step", Kind: stages.Speed, Count: 3, Required: true, Range: stages.Above(0)},
			{Name: "output", Doc: "the panels, or the pick", Kind: stages.Text, Default: "semblance", Choices: []string{"semblance", "velocity"}},
			{Name: "window", Doc: "over which energy is summed", Kind: stages.Window, Default: "44ms"},
			stretchParam(),
		},
		Build: buildVelocityScan,
	}
}

// scanned returns the velocities that are tried.
func scanned(g volume.Geometry, a *stages.Args) ([]float64, error) {
	given, err := survey.InOffsetUnit(g, a, "velocities")
	if err != nil {
		return nil, err
	}
	first, last, step := given[0], given[1], given[2]
	count := math.Floor((last-first)/step+1e-6) + 1
	switch {
	case count < 3 || count > maxVelocities:
		return nil, a.Errorf("velocities", "gives %.0f velocities, but a scan takes from 3 to %d; write [first, last, step], as in [1400, 3400, 40]", max(count, 0), maxVelocities)
	case last < 30:
		return nil, a.Errorf("velocities", "%g %s/s is too slow for rock; if it is in km/s, write %[1]gkm/s", last, g.Gathers.OffsetUnit)
	}
	list := make([]float64, int(count))
	for n := range list {
		list[n] = first + float64(n)*step
	}
	return list, nil
}

func buildVelocityScan(s *stages.Stage, a *stages.Args) error {
	dt, t0, err := a.Time()
	if err = cmp.Or(needCMPs(s), needDistances(s), err); err != nil {
		return err
	}
	samples, fold := s.Geometry.Samples.Count, s.Geometry.Gathers.Fold
	scan := &kernels.VelocityScan{Samples: samples, First: t0, Interval: dt, Window: min(a.Int("window"), 2*samples-1), Stretch: a.Float("stretch")}
	if scan.Velocities, err = scanned(s.Geometry, a); err != nil {
		return err
	}
	if a.Text("output") == "velocity" {
		s.Geometry, s.Drops = s.Geometry.Stacked(), true
		own := scan.PickScratch(fold)
		s.AddGathers(stages.GatherStep{Scratch: own + fold, Run: func(c *stages.Call, row int, in volume.Gather) error {
			c.Live[row] = scan.Pick(c.Out[0].Row(row), in.Traces(), offsetsOf(c.Scratch[own:], in), c.Scratch)
			return nil
		}})
		return nil
	}
	panel := regroup.NewPanel(s, scan.Velocities)
	g, own := s.Geometry, scan.Scratch(fold)
	s.AddGathers(stages.GatherStep{Scratch: own + fold, Run: func(c *stages.Call, row int, in volume.Gather) error {
		out := g.Gather(c.Out[0].Row(row))
		panel.Label(out, in)
		scan.Semblance(out.Traces(), in.Traces(), offsetsOf(c.Scratch[own:], in), c.Scratch)
		return nil
	}})
	return nil
}
