package prestack

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/velocity"
)

func avo(load loadFunc) stages.Operator {
	return stages.Operator{
		Name:    "avo",
		Called:  []string{"intercept", "shuey", "ava"},
		Family:  family,
		Summary: "AVO intercept or gradient of gathers that have been moved out",
		Doc: "At each time it fits a line through the live samples against `sin²θ` (Shuey 1985). `sin θ = vi·x/(v²·t)` (Walden 1991), " +
			"where `vi` is Dix's interval velocity over 100 ms each way. Where fewer than 3 samples are live, or `sin²θ` has a deviation " +
			"under 0.01, the gradient is 0 and the intercept their mean. The result is a volume.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			velocity.Param("the RMS velocity, which angle gathers do not need", false),
			anglesParam("the range of angles of incidence that is fitted, in degrees", []any{0, 30}),
			{Name: "output", Doc: "which term of the line", Kind: stages.Text, Default: "intercept", Choices: []string{"intercept", "gradient"}},
		},
		Load: load,
		Build: func(s *stages.Stage, a *stages.Args) error {
			if a.Text("output") == "gradient" {
				return byAngle(s, a, kernels.AngleFit.Gradient)
			}
			return byAngle(s, a, kernels.AngleFit.Intercept)
		},
	}
}

func anglesParam(doc string, fallback any) stages.Param {
	return stages.Param{Name: "angles", Doc: doc, Count: 2, Span: true, Default: fallback, Range: stages.Between(0, 90)}
}

// byAngle builds a stage whose trace is a term of the fit over its `angles`.
func byAngle(s *stages.Stage, a *stages.Args, term func(f kernels.AngleFit, dst, scratch []float32)) error {
	field, err := angleVelocity(s, a)
	if err != nil {
		return err
	}
	s.Geometry = s.Geometry.Stacked()
	axis, angles := s.Geometry.Samples, a.Floats("angles")
	if angles[0] == angles[1] {
		return a.Errorf("angles", emptyRange)
	}
	fit := kernels.NewAngleFit(axis.Count, axis.First/1000, axis.Interval/1000, angles[0], angles[1])
	own := fit.Scratch()
	s.AddGathers(stages.GatherStep{Scratch: own + s.Inputs[stages.Input].Gathers.Fold, Run: func(c *stages.Call, row int, in volume.Gather) (err error) {
		out := c.Out[0].Row(row)
		var speeds []float32
		if field != nil {
			speeds, err = out, field.Read(out, c, row)
		}
		fit.Sum(in.Traces(), offsetsOf(c.Scratch[own:], in), speeds, c.Scratch)
		term(fit, out, c.Scratch)
		return err
	}})
	return nil
}

// angleVelocity returns what turns offsets into angles, or nil for angle gathers.
func angleVelocity(s *stages.Stage, a *stages.Args) (velocity.Field, error) {
	if err := needCMPs(s); err != nil {
		return nil, err
	}
	switch err, angles := needOffsets(s), s.Geometry.Gathers.OffsetUnit == volume.Degrees; {
	case err != nil:
		return nil, err
	case angles && a.Has("velocity"):
		return nil, a.Errorf("velocity", "the input is angle gathers, which need none; remove it")
	case angles:
		return nil, nil
	case !a.Has("velocity"):
		return nil, a.Errorf("velocity", "is required to turn offsets into angles; if they are angles already, give read `offset_unit: deg`")
	}
	return velocity.Of(s, a)
}
