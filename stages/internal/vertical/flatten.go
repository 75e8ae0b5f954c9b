package vertical

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func flatten() stages.Operator {
	return stages.Operator{
		Name:    "flatten",
		Family:  family,
		Summary: "Hang the volume on a horizon",
		Doc: "`out(t) = in(t - datum + horizon)`, on the same axis, so the horizon lies flat at the datum. " +
			"A trace is absent where the horizon has no value.",
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			levelParam("horizon", "what to make flat", true),
			{Name: "datum", Doc: "where it goes; by default its mean, rounded to a sample", Kind: stages.Position},
			methodParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			p, axis := interpolator(a), s.Geometry.Samples
			horizon := levelOf(a, "horizon", nil)
			datum := levelOf(a, "datum", constant(axis.At(int(math.Round(index(axis, a.Float("horizon")))))))
			if field, mapped := a.Field("horizon"); mapped && !a.Has("datum") {
				s.Sweeps = []stages.Sweep{meanSample(axis)}
				s.Sweeps[0].Inputs = []stages.Field{field}
				datum = func(c *stages.Call, _ int) float64 { return c.Facts[0] }
			}
			s.Add(traceStep(axis.Count, p.Scratch(axis.Count), func(c *stages.Call, j int, out, in []float32) {
				p.ReadEvery(out, in, (horizon(c, j)-datum(c, j))/axis.Interval, 1, c.Scratch)
			}), s.Read()...)
			return nil
		},
	}
}

// meanSample finds the time of the sample nearest to the mean of a map.
func meanSample(axis volume.Samples) stages.Sweep {
	const parts = 1 << 20 // of a sample; whole samples and parts are summed apart, so neither overflows
	return stages.Sweep{
		Sums: 3,
		Add: func(t stages.Tally, _, _ int, value []float32, _ []float64) {
			whole, part := math.Modf(min(max(index(axis, float64(value[0])), -volume.MaxSamples), volume.MaxSamples))
			t.Sums[0]++
			t.Sums[1] += int64(whole)
			t.Sums[2] += int64(part * parts)
		},
		Conclude: func(t stages.Tally, _ []float64) []float64 {
			mean := (float64(t.Sums[1]) + float64(t.Sums[2])/parts) / float64(max(t.Sums[0], 1))
			return []float64{axis.At(int(math.Round(mean)))}
		},
	}
}
