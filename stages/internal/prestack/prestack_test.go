package prestack

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

type (
	args = map[string]any
	list = []any
)

// gathers is 3 by 3 gathers of 4 traces of 6 samples.
func gathers(by volume.Grouping, unit volume.Unit) volume.Geometry {
	g := volume.Numbered(volume.Shape{3, 3, 6})
	g.Kind, g.Gathers = volume.GatherKind, volume.Gathers{By: by, Fold: 4, OffsetUnit: unit, Farthest: 30, Headers: volume.HeaderEncoding{TraceBytes: 240}}
	return g
}

// run applies an operator to one gather with offsets of -20, 0, 10 and 30, and CDPs from 1.
// Sample k of trace n is n+1 from k = n on. A second input is a trace of velocities.
func run(op string, a args, g volume.Geometry, velocity ...float32) (traces [][]float32, err error) {
	inputs, row := []volume.Geometry{g}, func(data []float32) []kernels.Plane {
		return []kernels.Plane{{Data: data, Rows: 1, Cols: len(data), Stride: len(data)}}
	}
	if velocity != nil {
		inputs = append(inputs, volume.Numbered(volume.Shape{3, 3, len(velocity)}))
	}
	s, err := stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: op, Args: a}, inputs...)
	if err == nil {
		err = s.Misfit
	}
	if err != nil {
		return nil, err
	}
	in, out := make([]float32, g.Shape()[2]), make([]float32, s.Geometry.Shape()[2])
	gather := g.Gather(in)
	gather.SetFold(4)
	for n, offset := range []float32{-20, 0, 10, 30} {
		gather.Label(n, int64(n), offset)
		binary.BigEndian.PutUint32(gather.Header(n)[20:], uint32(n+1))
		for k := n; k < 6; k++ {
			gather.Trace(n)[k] = float32(n + 1)
		}
	}
	step := s.Steps[0]
	err = step.Run(&stages.Call{In: [][]kernels.Plane{row(in), row(velocity)}, Out: row(out), Live: []bool{true}, Scratch: make([]float32, step.Scratch(1, len(out)))})
	for n := range s.Geometry.Traces(out).Rows {
		traces = append(traces, s.Geometry.Traces(out).Row(n))
	}
	return traces, err
}

func TestSumsAndMutes(t *testing.T) {
	for _, c := range []struct {
		op    string
		args  args
		unit  volume.Unit
		trace int
		want  []float32
	}{
		{"stack", nil, "", 0, []float32{1, 1.5, 2, 2.5, 2.5, 2.5}},
		{"stack", args{"offsets": list{10, 30}}, "m", 0, []float32{1, 1, 2, 2, 2, 2}},
		{"stack", args{"offsets": list{"5m", "8m"}}, "ft", 0, []float32{1, 1, 1, 1, 1, 1}},
		{"stack", args{"angles": list{10, 30}}, "deg", 0, []float32{1, 1, 2, 2, 2, 2}},
		{"avo", args{"angles": list{0, 15}}, "deg", 0, []float32{0, 2, 2.5, 2.5, 2.5, 2.5}},
		{"top_mute", args{"offsets": list{10, 30}, "times": list{0, "12ms"}, "taper": "8ms"}, "m", 0, []float32{0, 0, 0.25, 0.75, 1, 1}},
		{"top_mute", args{"offsets": 10, "times": 16, "taper": 0}, "m", 3, []float32{0, 0, 0, 0, 4, 4}},
	} {
		if got, err := run(c.op, c.args, gathers(volume.ByCMP, c.unit)); err != nil || !slices.Equal(got[c.trace], c.want) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestEachKindOfVelocityGivesTheSameMoveout(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("v.txt", []byte("1 0 9000\n3 0 4000\n4 0 9000\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	moved := func(by volume.Grouping, velocity any, stored ...float32) []float32 {
		got, err := run("nmo", args{"velocity": velocity}, gathers(by, "m"), stored...)
		if err != nil {
			t.Fatal(err)
		}
		return got[2] // at CDP 3
	}
	want := moved(volume.ByCMP, "4km/s")
	if slices.Equal(want, moved(volume.ByCMP, 9000)) {
		t.Fatal("the velocity makes no difference")
	}
	if byHeader, stored := moved(volume.ByShot, "v.txt"), moved(volume.ByCMP, "v", 4000, 4000); !slices.Equal(byHeader, want) || !slices.Equal(stored, want) {
		t.Errorf("picks give %v, a volume %v, and a constant %v", byHeader, stored, want)
	}
	if _, err := run("nmo", args{"velocity": "v.txt"}, gathers(volume.ByCMP, "m")); err == nil || !strings.Contains(err.Error(), "3D grid") {
		t.Errorf("CDP picks on a 3D grid give %v", err)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	cmps, scan := gathers(volume.ByCMP, "m"), list{1400, 3400, 40}
	for _, c := range []struct {
		op       string
		args     args
		input    volume.Geometry
		velocity []float32
		want     string
	}{
		{"stack", nil, gathers(volume.ByShot, "m"), nil, "`sort: cmp`"},
		{"radon", nil, gathers(volume.ByCMP, ""), nil, "`offset_byte`"},
		{"velocity_scan", args{"velocities": scan}, gathers(volume.ByCMP, "deg"), nil, "angle gathers"},
		{"velocity_scan", args{"velocities": list{1400, 40, 3400}}, cmps, nil, "[first, last, step]"},
		{"nmo", args{"velocity": 2.5}, cmps, nil, "write 2.5km/s"},
		{"nmo", args{"velocity": "none.txt"}, cmps, nil, "none.txt"},
		{"nmo", args{"velocity": "v"}, cmps, []float32{2000, 0}, "inline 1, crossline 1, 4 ms the velocity is 0"},
		{"nmo", args{"velocity": "v"}, gathers(volume.ByShot, "m"), []float32{2000}, "`sort: cmp`"},
		{"nmo", args{"velocity": 2000}, gathers(volume.ByCMP, "m/s"), nil, "panels of a velocity scan"},
		{"avo", nil, cmps, nil, "`offset_unit: deg`"},
		{"stack", args{"velocity": 2000}, cmps, nil, "put `nmo` before"},
		{"stack", args{"offsets": list{40, 90}}, cmps, nil, "past the farthest offset"},
		{"top_mute", args{"offsets": list{20, 10}, "times": list{1, 2}}, cmps, nil, "must rise"},
		{"radon", args{"moveout": list{40, 300}}, cmps, nil, "primaries would go too"},
		{"trim_statics", args{"window": list{"1s", "2s"}}, cmps, nil, "under two samples"},
	} {
		if _, err := run(c.op, c.args, c.input, c.velocity...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.op, c.args, err, c.want)
		}
	}
}
