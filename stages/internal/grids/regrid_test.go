package grids

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

type args = map[string]any

func build(name string, a args, inputs ...volume.Geometry) (*stages.Stage, error) {
	return stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: name, Args: a}, inputs...)
}

func built(t *testing.T, name string, a args, inputs ...volume.Geometry) *stages.Stage {
	t.Helper()
	s, err := build(name, a, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wave(x, y, t float64) float64 { return math.Cos(x/40 - y/30 + t/9) }

func holed(i, j int) bool { return i+j < 6 || i/3 == 4 && j/2 == 5 }

func TestRegridFollowsTheTruthAndFiltersAliases(t *testing.T) {
	input := &survey{geometry: grid(point{}, 20, point{10, -8}, volume.Shape{70, 80, 40})}
	input.value = func(x, y, t float64) float64 { return wave(x/2, y/2, t) + math.Cos(0.2*x+0.1*y) }
	like := grid(point{9, 4}, 50, point{25, 25}, volume.Shape{8, 9, 20})
	like.Samples.First, like.Samples.Interval = 41, 3
	got := result(t, built(t, "regrid", args{"like": "b"}, input.geometry, like), input, like.Shape())
	each(like, func(i, j int, x, y float64) {
		for k, v := range got.Trace(i, j) {
			if want := wave(x/2, y/2, like.Samples.At(k)); math.Abs(float64(v)-want) > 0.01 {
				t.Fatalf("sample (%d, %d, %d) is %v, want %v", i, j, k, v, want)
			}
		}
	})
}

func TestRegridNeverPadsAndGivesTheSameBitsInAnyChunks(t *testing.T) {
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 0))
		input := &survey{geometry: grid(point{}, 360*r.Float64(), point{25, 12.5}, volume.Shape{22, 30, 20}), value: plane, absent: holed}
		like := grid(point{}, 360*r.Float64(), point{8 + 60*r.Float64(), 8 + 60*r.Float64()}, volume.Shape{1 + r.IntN(40), 1 + r.IntN(40), 20})
		if seed%4 == 0 {
			like.Samples.Interval = 3
		}
		method := []string{"sinc", "linear", "nearest"}[seed%3]
		s := built(t, "regrid", args{"like": "b", "method": method}, input.geometry, like)
		want := result(t, s, input, like.Shape())
		input.boastful = r.IntN(2) == 0
		input.layout = []volume.Layout{{}, {CrosslineSorted: true}, {Grain: volume.Shape{5, 7, 16}}}[r.IntN(3)]
		got := result(t, s, input, volume.Shape{1 + r.IntN(9), 3 + r.IntN(30), 7 + r.IntN(20)})
		lattice, _ := byMap{}.lattice(input.geometry)
		each(like, func(i, j int, x, y float64) {
			if got.Live(i, j) != want.Live(i, j) || !slices.Equal(got.Trace(i, j), want.Trace(i, j)) {
				t.Fatalf("seed %d: trace (%d, %d) depends on the chunks", seed, i, j)
			}
			at := lattice.index(point{x, y})
			u, v := int(math.Floor(at[0])), int(math.Floor(at[1]))
			among := u >= 0 && v >= 0 && u < 21 && v < 29 && !holed(u, v) && !holed(u+1, v) && !holed(u, v+1) && !holed(u+1, v+1)
			onLine := min(math.Abs(at[0]-math.Round(at[0])), math.Abs(at[1]-math.Round(at[1]))) <= snapBins
			if got.Live(i, j) != among && !onLine {
				t.Fatalf("seed %d: the trace at %v is present: %v", seed, at, got.Live(i, j))
			}
			truth, slack := plane(x, y, like.Samples.At(5)), map[bool]float64{true: 9, false: 0.1}[method == "nearest"]
			if off := math.Abs(float64(got.Trace(i, j)[5]) - truth); got.Live(i, j) && off > slack {
				t.Fatalf("seed %d: %s misses a plane by %v at %v", seed, method, off, at)
			}
		})
	}
}

func TestLongTracesAreReadInPieces(t *testing.T) {
	input := &survey{geometry: grid(point{}, 0, point{10, 10}, volume.Shape{2, 60, 5000}), value: plane}
	like := grid(point{}, 0, point{10, 11}, volume.Shape{1, 53, 5000})
	got := result(t, built(t, "regrid", args{"like": "b"}, input.geometry, like), input, like.Shape())
	for k, v := range got.Trace(0, 26) {
		if want := plane(0, 0, like.Samples.At(k)); math.Abs(float64(v)-want) > 0.05 {
			t.Fatalf("sample %d is %v, want %v", k, v, want)
		}
	}
}

func TestAMapNeedsNineTenthsOfItsWeight(t *testing.T) {
	input := &survey{geometry: grid(point{}, 0, point{100, 100}, volume.Shape{2, 2, 1}).AsMap(volume.Milliseconds)}
	input.value, input.absent = func(_, _, _ float64) float64 { return 7 }, func(i, j int) bool { return i == 1 && j == 1 }
	like := grid(point{}, 0, point{7, 7}, volume.Shape{20, 20, 30})
	s := built(t, "regrid", args{"like": "b"}, input.geometry, like)
	got := result(t, s, input, volume.Shape{7, 5, 1})
	each(s.Geometry, func(i, j int, x, y float64) {
		weight := func(d float64) float64 { return max(1-math.Abs(d)/100, 0) }
		share := weight(x+50)*weight(y+50) + weight(x-50)*weight(y+50) + weight(x+50)*weight(y-50)
		if got.Live(i, j) != (share >= 0.9) || share >= 0.9 && math.Abs(float64(got.Trace(i, j)[0])-7) > 1e-5 {
			t.Fatalf("at (%g, %g), with a share of %g: %v", x, y, share, got.Trace(i, j))
		}
	})
}

func TestALineReadsLittleMoreThanItsOwnTraces(t *testing.T) {
	input := &survey{geometry: grid(point{}, 10, point{12.5, 12.5}, volume.Shape{3000, 3000, 4}), value: wave}
	s := built(t, "arbitrary_line", args{"points": [][]float64{{-9000, -6000}, {0, 6000}, {0, 6000}, {0, -5000}}}, input.geometry)
	got := result(t, s, input, volume.Shape{1, 777, 4})
	if traces := s.Geometry.Crossline.Count; traces != 26000/12.5+1 || input.traces > 14*traces {
		t.Fatalf("read %d traces for %d", input.traces, traces)
	}
	for j, at := range map[int]point{0: {-9000, -6000}, 400: {-6000, -2000}, 1200: {0, 6000}, 2080: {0, -5000}} {
		if v, want := got.Trace(0, j)[1], wave(at[0], at[1], 4); math.Abs(float64(v)-want) > 0.01 {
			t.Errorf("trace %d has %v, want %v", j, v, want)
		}
	}
}

func TestWhatCannotBePlacedIsRefused(t *testing.T) {
	shape := volume.Shape{9, 9, 9}
	here, deep, late := grid(point{}, 0, point{10, 10}, shape), grid(point{}, 0, point{10, 10}, shape), grid(point{}, 0, point{10, 10}, shape)
	deep.Samples.Unit, late.Samples.First = volume.Metres, 900
	like, with := args{"like": "b"}, args{"with": "b"}
	for _, c := range []struct {
		operator string
		args     args
		other    []volume.Geometry
		want     string
	}{
		{"regrid", like, []volume.Geometry{grid(point{75, 75}, 45, point{10, 10}, shape)}, "they do not overlap"},
		{"regrid", like, []volume.Geometry{volume.Numbered(shape)}, "b has no coordinates on a regular grid"},
		{"regrid", like, []volume.Geometry{deep}, "convert one with `to_depth`"},
		{"regrid", like, []volume.Geometry{late}, "none of the samples from 900 to 932 ms"},
		{"regrid", like, []volume.Geometry{grid(point{}, 0, point{900, 900}, shape)}, "spans 90 of the input's"},
		{"merge", with, []volume.Geometry{here.AsMap("")}, "merge only one kind"},
		{"merge", with, []volume.Geometry{grid(point{5e6, 5e6}, 0, point{10, 10}, shape)}, "one coordinate system"},
		{"arbitrary_line", args{}, nil, "either a path or points"},
		{"arbitrary_line", args{"points": []float64{1, 2}}, nil, "takes points such as"},
		{"arbitrary_line", args{"points": [][]float64{{1, 2}, {1, 2}}}, nil, "two different points"},
		{"arbitrary_line", args{"points": [][]float64{{1, 2}, {1e300, 2}}}, nil, "past the limit"},
		{"arbitrary_line", args{"points": [][]float64{{100, 2}, {300, 2}}}, nil, "no trace of it is on the survey"},
	} {
		if _, err := build(c.operator, c.args, append([]volume.Geometry{here}, c.other...)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.operator, err, c.want)
		}
	}
}
