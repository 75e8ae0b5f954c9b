package spectrum

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func match() stages.Operator {
	return stages.Operator{
		Name:    "match",
		Called:  []string{"match_filter", "matching_filter", "cross_equalize", "wiener"},
		Family:  family,
		Summary: "One least-squares filter that makes the input like another volume",
		Doc: "Convolves every trace with the one centred filter that brings the input nearest to `to`. It is fitted where " +
			"both have a trace and neither is muted. The result has all the traces of the input." + manual,
		Needs: "one sweep of both volumes, then the whole trace",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "to", Doc: "the volume to resemble", Kind: stages.Result, Fit: stages.OneGrid, Required: true},
			{Name: "length", Doc: "length of the filter", Kind: stages.Window, Default: "200ms", Range: stages.Between(1, longestFilter)},
			prewhitenParam(),
			designParam(),
		},
		Build: buildMatch,
	}
}

// A matching fits a filter of 2*reach+1 taps. Its tally holds the input's autocorrelation,
// the cross-correlation, and how many traces of the input are live.
type matching struct {
	reach  int
	design span
	noise  float64
	ramp   []float32
}

func buildMatch(s *stages.Stage, a *stages.Args) (err error) {
	axis := s.Geometry.Samples
	m := matching{reach: min(a.Int("length")/2, axis.Count-1), noise: prewhitening(a)}
	if m.design, err = designSpan(a, axis, m.taps()); err != nil {
		return err
	}
	for k := range m.reach {
		m.ramp = append(m.ramp, float32(math.Pow(math.Sin(math.Pi/2*(float64(k)+0.5)/float64(m.reach)), 2)))
	}
	s.Sweeps = []stages.Sweep{{
		Inputs: s.Read(), Sums: 2*lagSumsLength(m.taps()) + 1, AddAll: m.add, Conclude: m.conclude,
		Scratch: 2*volume.Stride(axis.Count) + volume.Stride(m.taps()) + kernels.CorrelateScratch(axis.Count, m.taps()),
	}}
	s.Outline = func(inputs []stages.Presence, i, j int, live []bool) {
		for n := range live {
			live[n] = live[n] && inputs[stages.Input].Live(i, j+n)
		}
	}
	step, to := convolution(nil, m.taps(), m.reach), a.Text("to")
	apply := step.Run
	step.Run = func(c *stages.Call) error {
		if len(c.Facts) == 0 {
			return volume.BadData(to, "it has no live samples where the input of `match` has them, so no filter can be fitted; check their outlines, their mutes and `design`")
		}
		return apply(c)
	}
	s.Add(step, s.Read()...)
	return nil
}

func (m matching) taps() int { return 2*m.reach + 1 }

func (m matching) sums(t stages.Tally) (auto, cross lagSums, live *int64) {
	n := lagSumsLength(m.taps())
	return t.Sums[:n], t.Sums[n : 2*n], &t.Sums[2*n]
}

func (m matching) add(t stages.Tally, _, _ int, traces [][]float32, _ []float64, scratch []float32) {
	auto, cross, live := m.sums(t)
	in, to := traces[0], traces[1]
	if in == nil || m.design.live(in).len() == 0 {
		return
	}
	if *live++; to == nil {
		return
	}
	both := m.design.live(in).live(to)
	if both.len() == 0 {
		return
	}
	stride := volume.Stride(len(in))
	x, xPower := scaled(scratch, in[both.first:both.end])
	y, yPower := scaled(scratch[stride:], to[both.first:both.end])
	m.taper(x)
	m.taper(y)
	r, work := scratch[2*stride:][:m.taps()], scratch[2*stride+volume.Stride(m.taps()):]
	kernels.Correlate(r, x, x, 0, work)
	auto.add(r, 2*xPower)
	kernels.Correlate(r, x, y, m.reach, work)
	cross.add(r, xPower+yPower)
}

// taper ramps both ends, since the edge of a mute is an event that the two do not share.
func (m matching) taper(x []float32) {
	for k, weight := range m.ramp[:min(len(m.ramp), len(x))] {
		x[k] *= weight
		x[len(x)-1-k] *= weight
	}
}

// conclude returns the taps, or nothing if the input had live samples and none could be used.
func (m matching) conclude(t stages.Tally, _ []float64) []float64 {
	auto, cross, live := m.sums(t)
	r := auto.values()
	if r[0] == 0 && *live > 0 {
		return nil
	}
	r[0] *= 1 + m.noise
	return kernels.SolveToeplitz(r, cross.values())
}
