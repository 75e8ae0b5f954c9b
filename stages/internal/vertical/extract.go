package vertical

import (
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func extract() stages.Operator {
	return stages.Operator{
		Name:    "extract",
		Family:  family,
		Summary: "A map of the amplitude on a horizon, or of a statistic in a window",
		Doc: "`value` is the trace at `top`. The other statistics take the window from `top - above` to `base + below`, cut to the trace. " +
			"Its ends are never rounded: the trace is interpolated at both, and at each quarter sample between. " +
			"`mean` and `rms` use the trapezoid rule, and `sum` is the integral in samples. With `sinc`, extremes and their times are " +
			"refined by a parabola; the earliest wins a tie. `max_abs` has no sign. " +
			"The map has no value where the window's ends cross, or it lies wholly outside the trace.",
		Needs: wholeTrace,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			levelParam("top", "the horizon, or the top of the window; by default the first sample", false),
			levelParam("base", "the base of the window; by default the top, or with no top the last sample", false),
			{Name: "above", Doc: "how far above the top the window starts", Kind: stages.Position, Default: 0},
			{Name: "below", Doc: "how far below the base it ends", Kind: stages.Position, Default: 0},
			{Name: "statistic", Doc: "what to map", Kind: stages.Text, Default: "value", Choices: []string{
				"value", "mean", "rms", "min", "max", "max_abs", "sum", "time_of_max", "time_of_min",
			}},
			methodParam(),
		},
		Check: func(a *stages.Args) error {
			if a.Text("statistic") == "value" && (a.Has("base") || a.Float("above") != 0 || a.Float("below") != 0) {
				return a.Errorf("statistic", "value takes no window; give one such as rms, or leave out base, above and below")
			}
			return nil
		},
		Build: buildExtract,
	}
}

func buildExtract(s *stages.Stage, a *stages.Args) error {
	p, axis, name := interpolator(a), s.Geometry.Samples, a.Text("statistic")
	if name == "value" && !a.Has("top") {
		return a.Errorf("top", "is required for the value on a horizon; for whole traces, give a statistic such as rms")
	}
	top, base := levelOf(a, "top", constant(axis.First)), constant(axis.At(axis.Count-1))
	if a.Has("top") {
		base = top
	}
	base = levelOf(a, "base", base)
	above, below, end := a.Float("above"), a.Float("below"), float64(axis.Count-1)
	measure, curved := statistic(name, axis), a.Text("method") == "sinc"

	var unit volume.Unit
	if strings.HasPrefix(name, "time_of") {
		unit = axis.Unit
	}
	s.Geometry, s.Drops = s.Geometry.AsMap(unit), true
	s.Add(traceStep(1, windowScratch(p, axis.Count), func(c *stages.Call, j int, out, in []float32) {
		from, to := index(axis, top(c, j)-above), index(axis, base(c, j)+below)
		if c.Live[j] = from <= to && to >= -kernels.Snap && from <= end+kernels.Snap; c.Live[j] {
			w := window{from: min(max(from, 0), end), to: min(max(to, 0), end), curved: curved}
			w.read(p, in, c.Scratch)
			out[0] = float32(measure(w))
		}
	}), s.Read()...)
	return checkOrder(a)
}
