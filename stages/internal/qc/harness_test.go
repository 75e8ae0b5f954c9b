package qc

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

type args = map[string]any

// An input gives what a result holds at a position, or nil.
type input func(i, j int) []float32

func cube(c stagetest.Cube) input {
	return func(i, j int) []float32 {
		if c.Data == nil || !c.Has(i, j) {
			return nil
		}
		return c.Trace(i, j)
	}
}

// cellsOf returns a map, which has no value where f is NaN.
func cellsOf(f func(i, j int) float64) input {
	return func(i, j int) []float32 {
		if x := f(i, j); !math.IsNaN(x) {
			return []float32{float32(x)}
		}
		return nil
	}
}

func asGathers(g volume.Geometry, fold int) volume.Geometry {
	g.Kind, g.Gathers = volume.GatherKind, volume.Gathers{By: volume.ByCMP, Fold: fold, OffsetUnit: volume.Metres}
	return g
}

func tryBuild(operator string, a args, inputs ...volume.Geometry) (*stages.Stage, error) {
	a["path"] = "out/picture.PNG"
	return stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: operator, Args: a}, inputs...)
}

func built(t testing.TB, operator string, a args, inputs ...volume.Geometry) *stages.Stage {
	t.Helper()
	s, err := tryBuild(operator, a, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func emptyTally(s stages.Sweep) stages.Tally {
	return stages.Tally{Sums: make([]int64, s.Sums), Maxima: slices.Repeat([]int64{math.MinInt64}, s.Maxima)}
}

// sweep runs a stage's sweeps in a random order of positions, on two tallies that it merges.
func sweep(s *stages.Stage, inputs ...input) (total stages.Tally, facts []float64) {
	shape, random := s.Inputs[0].Shape(), rand.New(rand.NewPCG(1, 2))
	for _, one := range s.Sweeps {
		tallies, traces := [2]stages.Tally{emptyTally(one), emptyTally(one)}, make([][]float32, len(one.Inputs))
		for _, position := range random.Perm(shape[0] * shape[1]) {
			i, j, present := position/shape[1], position%shape[1], false
			for n, field := range one.Inputs {
				traces[n] = inputs[field](i, j)
				present = present || traces[n] != nil
			}
			if present {
				one.AddAll(tallies[random.IntN(2)], i, j, traces, facts, nil)
			}
		}
		total = tallies[0]
		for n, sum := range tallies[1].Sums {
			total.Sums[n] += sum
		}
		for n, most := range tallies[1].Maxima {
			total.Maxima[n] = max(total.Maxima[n], most)
		}
		if one.Conclude != nil {
			facts = append(facts, one.Conclude(total, facts)...)
		}
	}
	return total, facts
}

func drawn(t *testing.T, s *stages.Stage, inputs ...input) image.Image {
	t.Helper()
	var file bytes.Buffer
	tally, facts := sweep(s, inputs...)
	if err := s.Report.Write(&file, tally, facts); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// extent returns the box round the pixels of one colour in an area.
func extent(picture image.Image, area image.Rectangle, colour color.RGBA) (box image.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if picture.At(x, y) == colour {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func near(got int, want float64) bool { return math.Abs(float64(got)-want) <= 3 }
