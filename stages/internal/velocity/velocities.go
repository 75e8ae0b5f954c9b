package velocity

import (
	"context"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// Operators returns the operators of this package.
func Operators() []stages.Operator { return []stages.Operator{velocities()} }

func velocities() stages.Operator {
	files := &stages.Loader[*table]{Limit: maxBytes, Parse: parse}
	return stages.Operator{
		Name:    "velocities",
		Called:  []string{"picks", "handvel", "vfunc", "unisam2"},
		Family:  "Gathers",
		Summary: "Interpolate velocity picks to a volume on the input's grid",
		Doc: "It reads Seismic Unix's `cdp=`, `tnmo=` and `vnmo=`, HANDVEL and VFUNC cards, and columns. The velocity is linear in time, " +
			"then along each picked inline, then between inlines, and constant beyond the ends. The input is CMP gathers or a volume, " +
			"and lends its grid, outline and headers. [Gathers](gathers.md#pick-files) has the rules.",
		Needs: "its input's grid",
		Takes: stages.Volumes | stages.Gathers,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "path", Doc: "the pick file", Kind: stages.Path, Access: stages.Reads, Required: true},
			{Name: "unit", Doc: "of its velocities, if not the survey's", Kind: stages.Text, Choices: []string{"m/s", "ft/s", "km/s", "m", "ft"}},
			{Name: "time_unit", Doc: "of its times; by default s if none is above 30, and else ms", Kind: stages.Text, Choices: []string{"ms", "s"}},
			{
				Name: "columns", Doc: "what each column holds", Kind: stages.Text, Count: stages.Any,
				Choices: []string{"cdp", "inline", "crossline", "time", "velocity", "t", "v", "skip"},
			},
		},
		Check: func(a *stages.Args) error {
			if err := checkRoles(readingOf(a).columns); a.Has("columns") && err != nil {
				return &stages.ParamError{Param: "columns", Err: err}
			}
			return nil
		},
		Load: func(a *stages.Args) (any, error) {
			tables, err := files.Load(a, "path")
			if err != nil {
				return nil, err
			}
			p, err := tables[0].picks(readingOf(a))
			if err != nil {
				return nil, &stages.ParamError{Param: "path", Err: &volume.DataError{Path: a.Text("path"), Err: err}}
			}
			return p, nil
		},
		Build: buildVelocities,
	}
}

func readingOf(a *stages.Args) reading {
	inFull := func(word string) string {
		if full, ok := map[string]string{"t": "time", "v": "velocity", "m": "m/s", "ft": "ft/s"}[word]; ok {
			return full
		}
		return word
	}
	r := reading{unit: inFull(a.Text("unit")), timeUnit: a.Text("time_unit")}
	for _, word := range a.Texts("columns") {
		r.columns = append(r.columns, inFull(word))
	}
	return r
}

func buildVelocities(s *stages.Stage, a *stages.Args) error {
	if !onCMPs(s.Geometry) {
		return fmt.Errorf("needs the CMP grid, but its input is grouped by %s; put `sort: cmp` before it", s.Geometry.Gathers.By)
	}
	if _, _, err := a.Time(); err != nil {
		return err
	}
	p, _ := a.Loaded().(*picks)
	field := newPicked(s, a, p, "path")
	s.Geometry = s.Geometry.Stacked()
	s.Open = &stages.Open{Like: true, Source: func(context.Context, volume.ReadOptions) (volume.Source, error) { return pickedVolume{field}, nil }}
	return nil
}

// A pickedVolume has a trace at every position.
type pickedVolume struct{ field *picked }

func (v pickedVolume) Info() volume.Info {
	g := v.field.grid.Stacked()
	return volume.Info{Geometry: g, LiveTraces: g.Shape().Traces(), Layout: volume.Layout{Buffer: 4 * g.Samples.Count}}
}

// Read makes whole traces, so that a sample has the same bits in any box.
func (v pickedVolume) Read(dst volume.Block, buf []byte) error {
	box, axis := dst.Box(), v.field.grid.Samples
	trace := arrow.Float32Traits.CastFromBytes(buf)[:axis.Count]
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			inline, crossline := v.field.place(i, j)
			v.field.read(trace, axis, inline, crossline, v.field.gain)
			copy(dst.Trace(i, j), trace[box.Min[2]:])
		}
	}
	dst.SetAllLive()
	return nil
}

func (pickedVolume) Live(_, _ int, dst []bool) error {
	for n := range dst {
		dst[n] = true
	}
	return nil
}

func (pickedVolume) Close() error { return nil }
