package prestack

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
	"github.com/seispipe/pipe/stages/internal/velocity"
)

func stack(load loadFunc) stages.Operator {
	return stages.Operator{
		Name:    "stack",
		Called:  []string{"sustack", "cmp_stack", "angle_stack", "partial_stack"},
		Family:  family,
		Summary: "The mean of the live samples of each CMP gather",
		Doc: "At each time the sum is divided by the number of samples that are not zero, never by the fold, so a mute does not " +
			"dim the stack. A range includes its start and not its end. `angles` are those of `avo`. The result is a volume.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "offsets", Doc: "stack only this range of absolute offsets", Kind: stages.Length, Count: 2, Span: true, Range: stages.AtLeast(0)},
			anglesParam("stack only this range of angles of incidence, in degrees", nil),
			velocity.Param("the RMS velocity that gives the angles", false),
		},
		Check: checkStack,
		Load:  load,
		Build: buildStack,
	}
}

func checkStack(a *stages.Args) error {
	switch {
	case a.Has("angles") && a.Has("offsets"):
		return a.Errorf("angles", "give a range of offsets or of angles, not both")
	case a.Has("velocity") && !a.Has("angles"):
		return a.Errorf("velocity", "serves only to find `angles`; to correct for moveout, put `nmo` before the stack")
	}
	return nil
}

func buildStack(s *stages.Stage, a *stages.Args) error {
	if a.Has("angles") {
		return byAngle(s, a, kernels.AngleFit.Mean)
	}
	if err := needCMPs(s); err != nil {
		return err
	}
	offsets, err := offsetRange(s, a)
	if err != nil {
		return err
	}
	s.Geometry = s.Geometry.Stacked()
	s.AddGathers(stages.GatherStep{Scratch: s.Geometry.Samples.Count, Run: func(c *stages.Call, row int, in volume.Gather) error {
		mean := kernels.NewLiveMean(c.Out[0].Row(row), c.Scratch)
		for n := range in.Fold() {
			if x := distance(in, n); offsets[0] <= x && x < offsets[1] {
				mean.Add(in.Trace(n))
			}
		}
		mean.Finish()
		return nil
	}})
	return nil
}

// offsetRange returns the absolute offsets that are to be stacked.
func offsetRange(s *stages.Stage, a *stages.Args) ([]float64, error) {
	if !a.Has("offsets") {
		return []float64{0, math.Inf(1)}, nil
	}
	if err := needOffsets(s); err != nil {
		return nil, err
	}
	offsets, err := survey.InOffsetUnit(s.Geometry, a, "offsets")
	switch g := s.Geometry.Gathers; {
	case err != nil:
		return nil, err
	case offsets[0] == offsets[1]:
		return nil, a.Errorf("offsets", emptyRange)
	case offsets[0] > g.Farthest:
		return nil, a.Errorf("offsets", "the range starts past the farthest offset, %g %s", g.Farthest, g.OffsetUnit)
	}
	return offsets, nil
}
