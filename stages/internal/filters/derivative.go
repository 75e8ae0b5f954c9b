package filters

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func derivative() stages.Operator {
	return stages.Operator{
		Name:    "derivative",
		Family:  family,
		Summary: "Rate of change along one axis",
		Doc: "The central difference `(x[k+1] - x[k-1])/2`, one-sided at the two ends, as `numpy.gradient` takes it, " +
			"and beside an absent trace. " +
			"It is per second along the trace, and per trace on the other axes.",
		Needs: "one sample on each side, on its axis",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "axis", Doc: "0 from inline to inline, 1 from crossline to crossline, 2 along the trace", Kind: stages.Integer, Default: 2, Range: stages.Between(0, 2)},
			stages.AbsentParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			axis, spacing := a.Int("axis"), 1.0
			if axis == 2 {
				dt, _, err := a.Time()
				if err != nil {
					return err
				}
				spacing = dt
			}
			s.Add(differenceStep(axis, s.Geometry.Shape()[axis], float32(0.5/spacing)), stages.Input)
			return nil
		},
	}
}

// differenceStep returns gain times the central difference on an axis of length
// n. Reflection repeats the sample at a face, so doubling makes it one-sided there.
func differenceStep(axis, n int, gain float32) stages.Step {
	var halo [3]int
	halo[axis] = 1
	return stages.Step{Halo: halo, Run: func(c *stages.Call) error {
		out, in := c.Out[0], c.In[0]
		for j := range out.Rows {
			row, rowGain := out.Row(j), gain
			before, after := [2]int{0, j}, [2]int{0, j}
			if axis != 2 {
				before, after = c.Present[0].Neighbours(halo[0], j+halo[1], axis)
				if index := c.At[axis] + j*halo[1]; index == 0 || index == n-1 || after[axis]-before[axis] < 2 {
					rowGain *= 2
				}
			}
			kernels.Difference(row, in[after[0]].Row(after[1])[2*halo[2]:], in[before[0]].Row(before[1]), rowGain)
			if axis == 2 && c.At[2] == 0 {
				row[0] *= 2
			}
			if axis == 2 && c.At[2]+len(row) == n {
				row[len(row)-1] *= 2
			}
		}
		return nil
	}}
}
