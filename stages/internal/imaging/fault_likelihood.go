package imaging

import (
	"fmt"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func faultLikelihood() stages.Operator {
	return stages.Operator{
		Name:    "fault_likelihood",
		Called:  []string{"faults", "thinned_fault_likelihood"},
		Family:  family,
		Summary: "Fault likelihood, strike and dip, by a scan over planes",
		Doc: "Measures how badly each trace matches its neighbours along the layers, by what share `v` that exceeds the misfit of the surroundings, " +
			"and on which plane the mean of `v` is greatest. Angles are in index space, with a trace as long as a sample. " +
			"Stages with the same input, `sigma` and `min_dip` share one scan. See [processing](processing.md#fault_likelihood).\n\n" +
			"| Output | Value |\n|---|---|\n" +
			"| `likelihood` | `1 - exp(-3v)`, from 0 to 1 |\n" +
			"| `thinned` | the likelihood where it peaks across the strike, and 0 elsewhere |\n" +
			"| `strike` | degrees from rising inlines towards rising crosslines, below 360; the fault descends towards `strike + 90`. 0 where the likelihood is |\n" +
			"| `dip` | degrees from the horizontal; 90 where the likelihood is 0 |",
		Needs: "whole traces, and about 40 on each side at the defaults",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "output", Doc: "the attribute", Kind: stages.Text, Default: "likelihood", Choices: []string{"likelihood", "thinned", "strike", "dip"}},
			{
				Name: "sigma", Doc: "the half-size of a plane: traces along the strike, and samples down the dip, at least 4",
				Count: 2, Default: []any{4, 12}, Range: stages.Between(1, 64),
			},
			{Name: "min_dip", Doc: "the gentlest plane that is tried, in degrees", Default: 65, Range: stages.Between(30, 90)},
			stages.AbsentParam(),
		},
		Check: func(a *stages.Args) error {
			if down := a.Floats("sigma")[1]; down < 4 {
				return a.Errorf("sigma", "%g samples down the dip are too few to tell a plane; give at least 4", down)
			}
			return nil
		},
		Build: buildFaultScan,
	}
}

func buildFaultScan(s *stages.Stage, a *stages.Args) error {
	sigma := a.Floats("sigma")
	scan := kernels.FaultScan{Shape: s.Geometry.Shape(), Strike: sigma[0], DownDip: sigma[1], MinDip: a.Float("min_dip")}
	add := func(key string, f *kernels.Filter, samples int, inputs ...stages.Field) []stages.Field {
		step := stages.PresentStep("fault "+key, f)
		step.Samples, step.Anywhere = samples, false
		return s.Add(step, inputs...)
	}
	products := add("products", scan.Products(), 0, stages.Input)
	slopes := add("slopes", scan.Slopes(), 0, products...)
	misfit := add("misfit", scan.Misfit(), scan.CoarseSamples(), stages.Input, slopes[0], slopes[1])
	excess := add("excess", scan.Excess(), 0, misfit...)
	var planes []stages.Field
	for n, fan := range scan.Fans() {
		lines := add(fmt.Sprint("along ", n, scan), fan.Along, 0, excess...)
		planes = append(planes, add(fmt.Sprint("down ", n, scan), fan.Down, 0, lines...)...)
	}
	best := add("best", scan.Best(), 0, planes...)
	score, strike, dip := best[0], best[1], best[2]
	switch output, samples := a.Text("output"), scan.Shape[2]; output {
	case "likelihood":
		add(output, scan.Likelihood(), samples, score)
	case "thinned":
		add(output, scan.Thin(), samples, score, add("ridge", scan.Ridge(), 0, score)[0], strike)
	case "strike":
		add(output, scan.Nearest(), samples, strike)
	case "dip":
		add(output, scan.Nearest(), samples, dip)
	}
	return nil
}
