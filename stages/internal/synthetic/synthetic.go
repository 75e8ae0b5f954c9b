// Package synthetic holds the source that computes a survey instead of reading
// one.
package synthetic

import (
	"context"
	"math"
	"strconv"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// Operators returns the synthetic source.
func Operators() []stages.Operator {
	return []stages.Operator{{
		Name:    "synthetic",
		Family:  "Input and output",
		Summary: "Make a survey of bent, faulted layers with noise",
		Doc: "A 30 Hz Ricker wavelet on random reflectors, bent more strongly with depth and cut by two sets of " +
			"dipping faults. The signal's RMS is about 1. Lines are numbered from 1, samples are 4 ms apart, and the " +
			"25 m bins are turned 30° from grid north. Samples are computed as they are needed, so a survey of any " +
			"size takes no disk and under 1 MiB of memory.\n\n" +
			"With `channels` it makes shot gathers instead, and `shape` is sail lines, shots a line and samples. Shots, channels " +
			"and lines are 25 m apart, and the nearest offset is 100 m. Bent reflectors and a diffractor every 1500 m move out with " +
			"an RMS velocity of 1800 m/s, plus 600 m/s for each second. The headers have coordinates and CMP numbers.",
		Needs:  "nothing",
		Source: true,
		Params: []stages.Param{
			{Name: "shape", Doc: "inlines, crosslines and samples", Kind: stages.Integer, Count: 3,
				Default: []any{200, 200, 400}, Range: stages.Between(1, volume.MaxLines)},
			{Name: "seed", Doc: "picks the geology and the noise", Kind: stages.Integer, Default: 1,
				Range: stages.Between(0, math.MaxUint32)},
			{Name: "noise", Doc: "RMS of the noise, relative to the signal's", Default: 0.2, Range: stages.Between(0, 100)},
			{Name: "channels", Doc: "makes shots, each of so many traces", Kind: stages.Integer, Range: stages.Between(1, math.MaxInt16)},
		},
		Check: func(a *stages.Args) error {
			if err := geometryOf(a).Check(); err != nil {
				return a.Errorf("shape", "%w", err)
			}
			return nil
		},
		Build: build,
	}}
}

func build(s *stages.Stage, a *stages.Args) error {
	g := geometryOf(a)
	seed, noise := uint64(a.Float("seed")), a.Float("noise")
	s.Geometry = g
	s.Open = &stages.Open{Source: func(context.Context, volume.ReadOptions) (volume.Source, error) {
		if g.Kind == volume.GatherKind {
			return newShots(a.Triple("shape"), g.Gathers.Fold, seed, noise), nil
		}
		return &source{geometry: g, seed: seed, earth: newEarth(seed, noise, g.Samples.Count)}, nil
	}}
	return nil
}

func geometryOf(a *stages.Args) volume.Geometry {
	if a.Has("channels") {
		return shotGeometry(a.Triple("shape"), a.Int("channels"))
	}
	return geometry(a.Triple("shape"))
}

func geometry(shape volume.Shape) volume.Geometry {
	const bin = 25 // metres
	sin, cos := math.Sincos(30 * math.Pi / 180)
	g := volume.Numbered(shape)
	g.Samples.Assumed = false
	g.Map = volume.Map{
		Origin:    [2]float64{500_000, 6_000_000},
		Inline:    [2]float64{bin * sin, bin * cos},
		Crossline: [2]float64{bin * cos, -bin * sin},
	}
	return g
}

type source struct {
	geometry volume.Geometry
	seed     uint64
	earth    *earth
}

func (s *source) Info() volume.Info {
	return volume.Info{
		Geometry:   s.geometry,
		LiveTraces: s.geometry.Shape().Traces(),
		Resident:   earthBytes,
		Facts:      []volume.Fact{{Name: "format", Value: "synthetic"}, {Name: "seed", Value: strconv.FormatUint(s.seed, 10)}},
	}
}

func (s *source) Read(dst volume.Block, _ []byte) error {
	box := dst.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			s.earth.trace(dst.Trace(i, j), i, j, box.Min[2])
		}
	}
	dst.SetAllLive()
	return nil
}

func (s *source) Live(_, _ int, dst []bool) error {
	for n := range dst {
		dst[n] = true
	}
	return nil
}

func (s *source) Close() error { return nil }
