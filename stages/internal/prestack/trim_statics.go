package prestack

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

func trimStatics() stages.Operator {
	return stages.Operator{
		Name:    "trim_statics",
		Called:  []string{"trim", "statics"},
		Family:  family,
		Summary: "Shift each trace to match the stack of its gather",
		Doc: "Each trace is correlated with the stack of the others, and shifted whole by the lag of the peak, less the gather's mean " +
			"shift. That is done three times, always from the original trace. It follows `nmo`. Keep `max` under half the " +
			"dominant period, or noise is aligned into events.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "window", Doc: "the first and last times that are compared; by default all", Kind: stages.Position, Count: 2, Span: true},
			{Name: "max", Doc: "the greatest shift", Kind: stages.Position, Default: "12ms", Range: stages.Above(0)},
		},
		Build: buildTrimStatics,
	}
}

func buildTrimStatics(s *stages.Stage, a *stages.Args) error {
	if err := needCMPs(s); err != nil {
		return err
	}
	g, axis := s.Geometry, survey.Axes(s.Geometry)[2]
	t := kernels.Trimmer{Samples: axis.Count, To: axis.Count, Limit: min(a.Float("max")/axis.Step, float64(axis.Count))}
	if window := a.Floats("window"); window != nil {
		from, to := max(math.Ceil(axis.Index(window[0])), 0), min(math.Floor(axis.Index(window[1]))+1, float64(axis.Count))
		if to-from < 2 {
			return a.Errorf("window", "holds under two samples of the input, which has %v", axis)
		}
		t.From, t.To = int(from), int(to)
	}
	s.AddGathers(stages.GatherStep{Scratch: t.Scratch(g.Gathers.Fold), Run: func(c *stages.Call, row int, in volume.Gather) error {
		t.Apply(sameTraces(g, c, row, in).Traces(), in.Traces(), c.Scratch)
		return nil
	}})
	return nil
}
