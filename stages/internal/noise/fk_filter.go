package noise

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func fkFilter() stages.Operator {
	return stages.Operator{
		Name:    "fk_filter",
		Called:  []string{"fk", "dip_filter", "dipfilt", "fan_filter"},
		Family:  family,
		Summary: "Reject a fan of slopes, along lines or across gathers",
		Doc: "Subtracts what slopes within `reject`, found at each frequency by a windowed sinc across `size` traces. It works " +
			"along each inline, along a 2D line, or across each gather by rising signed offset. What is spatially aliased " +
			"stays. Absent traces, and those beyond the ends, are first filled with the noise. See [processing](processing.md#noise).",
		Needs: "whole traces; `size` - 1 of them on each side, or the gather",
		Takes: stages.Volumes | stages.Gathers,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{
				Name: "reject", Doc: "the slopes `[from, to]`, in ms (or depth) a trace; positive where events deepen along the line",
				Kind: stages.Position, Count: 2, Span: true, Required: true,
			},
			{Name: "size", Doc: "the traces that the filter spans; odd", Kind: stages.Integer, Default: 63, Range: stages.Between(3, 511)},
		},
		Check: func(a *stages.Args) error {
			if size := a.Int("size"); size%2 == 0 {
				return a.Errorf("size", "must be odd, such as %d", size+1)
			}
			if slopes := a.Floats("reject"); slopes[0] == slopes[1] {
				return a.Errorf("reject", "is a range of slopes, so its ends must differ")
			}
			return nil
		},
		Build: buildFKFilter,
	}
}

// leastFanTraces is the fewest that show a slope.
const leastFanTraces = 3

func buildFKFilter(s *stages.Stage, a *stages.Args) error {
	g, slopes := s.Geometry, a.Floats("reject")
	fan := kernels.SlopeFan{From: slopes[0] / g.Samples.Interval, To: slopes[1] / g.Samples.Interval, Size: a.Int("size"), Fills: 1}
	if gentlest := max(fan.From, -fan.To); gentlest >= float64(g.Samples.Count)/2 {
		return a.Errorf("reject", "takes slopes in %s a trace, not speeds: at %g, an event would leave the record within two traces",
			g.Samples.Unit, math.Abs(gentlest*g.Samples.Interval))
	}
	traces, add := g.Crossline.Count, alongCrosslines
	if g.Kind == volume.GatherKind {
		traces, add = g.Gathers.Fold, acrossGathers
	} else if traces == 1 {
		traces, add = g.Inline.Count, alongInlines
	}
	if traces < leastFanTraces {
		return fmt.Errorf("needs at least %d traces in a row to tell slopes apart, but its input has %d", leastFanTraces, traces)
	}
	add(s, fan)
	return nil
}

func alongCrosslines(s *stages.Stage, fan kernels.SlopeFan) {
	f, crosslines := kernels.NewFanFilter(s.Geometry.Samples.Count, fan), s.Geometry.Crossline.Count
	halo := f.Halo()
	s.Add(stages.Step{
		Halo: [3]int{0, halo, 0}, Trace: true, Scratch: func(rows, _ int) int { return f.Scratch(rows) },
		Run: func(c *stages.Call) error {
			// What the engine has reflected beyond the faces would slope the other way.
			in := c.In[0][0]
			from, to := max(halo-c.At[1], 0), min(halo-c.At[1]+crosslines, in.Rows)
			in.Data, in.Rows = in.Data[from*in.Stride:], to-from
			var present []bool
			if !c.Present[0].All() {
				present = c.Present[0][0][from:to]
			}
			f.Apply(c.Out[0], in, halo-from, present, c.Scratch)
			return nil
		},
	}, stages.Input)
}

// alongInlines is for a line with one trace in each plane. Patches let many share the work.
func alongInlines(s *stages.Stage, fan kernels.SlopeFan) {
	f := kernels.NewFanFilter(s.Geometry.Samples.Count, fan)
	traces := min(4*f.Halo(), s.Geometry.Inline.Count)
	plane := func(c stages.Cube) kernels.Plane {
		return kernels.Plane{Data: c.Data, Rows: c.Shape[0], Cols: c.Shape[2], Stride: c.Shape[2]}
	}
	s.Add(stages.Step{Halo: [3]int{f.Halo(), 0, 0}, Patches: &stages.Patches{
		Size: volume.Shape{traces, 1, 0}, Zeros: true, Scratch: f.Scratch(traces),
		Run: func(p *stages.Patch) error {
			f.Apply(plane(p.Out[0]), plane(p.In[0]), f.Halo(), p.Live, p.Scratch)
			return nil
		},
	}}, stages.Input)
}
