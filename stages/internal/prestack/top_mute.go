package prestack

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

func topMute() stages.Operator {
	return stages.Operator{
		Name:    "top_mute",
		Called:  []string{"sumute", "front_mute", "outer_mute"},
		Family:  family,
		Summary: "Zero what lies above a line in offset and time",
		Doc: "The gain is `(t - T(x))/taper`, clipped to [0, 1]. `x` is the absolute offset, and `T` is linear between the points " +
			"and constant beyond them. On angle gathers `offsets` are degrees.",
		Needs: wholeGather,
		Takes: stages.Gathers,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "offsets", Doc: "of the points of the line, rising", Kind: stages.Length, Count: stages.Any, Required: true, Range: stages.AtLeast(0)},
			{Name: "times", Doc: "where the mute ends at each", Kind: stages.Position, Count: stages.Any, Required: true},
			{Name: "taper", Doc: "how long the gain then takes to reach 1; 20ms by default, or 5 samples in depth", Kind: stages.Position, Range: stages.AtLeast(0)},
		},
		Check: checkMuteLine,
		Build: buildTopMute,
	}
}

func checkMuteLine(a *stages.Args) error {
	if offsets, times := a.Floats("offsets"), a.Floats("times"); len(offsets) != len(times) {
		return a.Errorf("times", "has %d values, but offsets has %d; give a time for each offset", len(times), len(offsets))
	}
	offsets := a.Floats("offsets")
	for n := 1; n < len(offsets); n++ {
		if offsets[n] <= offsets[n-1] {
			return a.Errorf("offsets", "must rise, but %g follows %g; sort them, with their times", offsets[n], offsets[n-1])
		}
	}
	return nil
}

func buildTopMute(s *stages.Stage, a *stages.Args) error {
	if err := needOffsets(s); err != nil {
		return err
	}
	g := s.Geometry
	offsets, err := survey.InOffsetUnit(g, a, "offsets")
	if err != nil {
		return err
	}
	times, taper := a.Floats("times"), 5.0 // in samples
	if a.Has("taper") {
		taper = a.Float("taper") / g.Samples.Interval
	} else if g.Samples.Unit == volume.Milliseconds {
		taper = 20 / g.Samples.Interval
	}
	if last := slices.Max(times); a.Bare("times") && g.Samples.Unit == volume.Milliseconds && 0 < last && last < 2*g.Samples.Interval {
		s.Warnings = append(s.Warnings, "times with no unit are in ms, so next to nothing is muted; write seconds as in 0.5s")
	}
	axis := survey.Axes(g)[2]
	s.AddGathers(stages.GatherStep{Run: func(c *stages.Call, row int, in volume.Gather) error {
		out := sameTraces(g, c, row, in)
		for n := range in.Fold() {
			muteAbove(out.Trace(n), in.Trace(n), axis.Index(along(offsets, times, distance(in, n))), taper)
		}
		return nil
	}})
	return nil
}

// along returns the height at x of the line through some points, which is level beyond them.
func along(xs, ys []float64, x float64) float64 {
	n, _ := slices.BinarySearch(xs, x)
	if n == 0 || n == len(xs) {
		return ys[max(n-1, 0)]
	}
	return ys[n-1] + (ys[n]-ys[n-1])*(x-xs[n-1])/(xs[n]-xs[n-1])
}

// muteAbove copies a trace with a gain that rises from 0 at an edge. Both lengths count samples.
func muteAbove(dst, trace []float32, edge, taper float64) {
	within := func(at float64) int { return int(min(max(math.Ceil(at), 0), float64(len(trace)))) }
	first, full := within(edge), within(edge+taper)
	clear(dst[:first])
	for k := first; k < full; k++ {
		dst[k] = trace[k] * float32((float64(k)-edge)/taper)
	}
	copy(dst[full:], trace[full:])
}
