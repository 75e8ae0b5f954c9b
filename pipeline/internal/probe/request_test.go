package probe

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// received returns a slice as a probe builds it.
func received(t fataler, s planner.Slice, r stages.Registry) planner.Slice {
	t.Helper()
	text, err := json.Marshal(newRequest(s, 0, volume.Shape{}))
	var req request
	if err == nil {
		err = json.Unmarshal(text, &req)
	}
	if err == nil {
		s, err = req.slice(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestARequestCarriesItsSliceAndBuildsEachStageOnce(t *testing.T) {
	sent := sliceOf(t, volume.Shape{30, 40, 50}, synthetic(volume.Shape{20, 20, 60})+", as: a", "gaussian: [1, 2, 3]", "expr: x - a", "decimate: {}")
	sent.Resident = true
	r, builds := registry(), 0
	for n, op := range r.Operators {
		r.Operators[n].Build = func(s *stages.Stage, a *stages.Args) error { builds++; return op.Build(s, a) }
	}
	got := received(t, sent, r)
	describe := func(s planner.Slice) string {
		text := fmt.Sprint(s.Chunk, s.Resident, indexes(s.Reads), indexes(s.Results), new(Prober).Declared(s))
		for _, n := range s.Stages {
			text += fmt.Sprint("; ", n.Index, n.Spec, indexes(n.Inputs), n.Stage.Footprint())
		}
		return text
	}
	if describe(got) != describe(sent) || builds != 2 {
		t.Errorf("%d builds gave\n%s, want\n%s", builds, describe(got), describe(sent))
	}
}

func TestEnlargement(t *testing.T) {
	for name, c := range map[string]struct {
		stages       []string
		chunk        volume.Shape
		thin         bool
		read, result volume.Shape // of a survey of 10x20x30
	}{
		"a halo adds nothing":   {[]string{"gaussian: 2"}, volume.Shape{50, 60, 30}, false, volume.Shape{60, 80, 30}, volume.Shape{60, 80, 30}},
		"room to roll":          {[]string{"gaussian: 2"}, volume.Shape{1, 5, 70}, false, volume.Shape{34, 25, 100}, volume.Shape{34, 25, 100}},
		"a thin survey is thin": {[]string{"gaussian: 2"}, volume.Shape{1, 5, 30}, true, volume.Shape{10, 25, 30}, volume.Shape{10, 25, 30}},
		"whole traces stay":     {[]string{"resample: {}"}, volume.Shape{50, 60, 15}, false, volume.Shape{60, 80, 30}, volume.Shape{60, 80, 15}},
		"a crop":                {[]string{"crop: {inline: [3, 4], time: [8, 16]}"}, volume.Shape{50, 60, 9}, false, volume.Shape{60, 80, 39}, volume.Shape{52, 80, 12}},
		"strides multiply": {
			[]string{"decimate: {step: [2, 1, 3]}", "decimate: {step: [5, 2, 1]}"}, volume.Shape{50, 60, 70}, false,
			volume.Shape{510, 140, 240}, volume.Shape{51, 70, 80},
		},
	} {
		s := sliceOf(t, c.chunk, slices.Insert(c.stages, 0, synthetic(volume.Shape{10, 20, 30}))...)
		s.Thin = c.thin
		s = received(t, s, registry())
		if read, result := s.Reads[0].Stage.Geometry.Shape(), s.Results[0].Stage.Geometry.Shape(); read != c.read || result != c.result {
			t.Errorf("%s: reads %v for a result of %v, want %v and %v", name, read, result, c.read, c.result)
		}
	}
}

// randomBranch returns stages that bring a survey of their own to a grid: the
// given number of lines and samples, a step apart.
func randomBranch(random *rand.Rand, grid volume.Shape, step [3]int) []string {
	var shape volume.Shape
	for axis := range shape {
		shape[axis] = (grid[axis]-1)*step[axis] + 1 + random.IntN(3)*random.IntN(8)
	}
	crop := fmt.Sprintf("crop: {inline: [1, %d], crossline: [1, %d], time: [0, %d]}",
		(grid[0]-1)*step[0]+1, (grid[1]-1)*step[1]+1, 4*(grid[2]-1)*step[2])
	if grid[0] == 1 {
		step[0] = 1 + random.IntN(3) // a single line matches whatever its step
	}
	thinning := []string{fmt.Sprintf("decimate: {step: [%d, %d, %d]}", step[0], step[1], step[2])}
	if random.IntN(4) == 0 {
		thinning = []string{fmt.Sprintf("decimate: {step: [%d, %d, 1]}", step[0], step[1]), fmt.Sprintf("resample: {down: %d}", step[2])}
	}
	list := slices.Insert(thinning, random.IntN(len(thinning)+1), crop)
	if random.IntN(3) == 0 {
		list = slices.Insert(list, random.IntN(len(list)+1), "gaussian: 1")
	}
	return slices.Insert(list, 0, synthetic(shape))
}

func TestAnySurveysBroughtToOneGridCanBeProbed(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			grid := volume.Shape{1 + random.IntN(3)*random.IntN(6), 1 + random.IntN(12), 2 + random.IntN(20)}
			step := [3]int{1 + random.IntN(3), 1 + random.IntN(3), 1 + random.IntN(3)}
			var list []string
			names := []string{"a", "b", "c"}[:2+random.IntN(2)]
			for _, name := range names {
				list = append(list, randomBranch(random, grid, step)...)
				list[len(list)-1] += ", as: " + name
			}
			list = append(list, "expr: "+strings.Join(names, " - "), []string{"gaussian: 2", "decimate: {}", "scale: 2"}[random.IntN(3)])
			t.Log(strings.Join(list, "\n"))
			s := sliceOf(t, volume.Shape{1 + random.IntN(30), 1 + random.IntN(30), 1 + random.IntN(60)}, list...)
			// A pass may start anywhere in a branch, and then reads a survey that is
			// already cropped or coarse.
			for n, read := range s.Reads {
				for random.IntN(2) == 0 {
					reader := func(n *workflows.Node) bool { return slices.Contains(n.Inputs, read) }
					next := slices.IndexFunc(s.Stages, reader)
					if len(s.Stages[next].Inputs) > 1 || slices.ContainsFunc(s.Stages[next+1:], reader) {
						break // the branch ends, or shares its survey with another
					}
					read = s.Stages[next]
					s.Reads[n], s.Stages = read, slices.Delete(s.Stages, next, next+1)
				}
			}
			for _, n := range s.Stages {
				if n.Stage.Footprint().Trace {
					s.Chunk[2] = grid[2]
				}
			}
			checkRuns(t, received(t, s, registry()))
		})
	}
}

// checkRuns checks that a slice has room for its chunk, that no stage lacks input,
// and that the engine can run it.
func checkRuns(t *testing.T, s planner.Slice) {
	t.Helper()
	holds := func(g volume.Geometry, box volume.Box) bool { return box.Intersect(g.Shape().Box()) == box }
	if result := s.Results[0].Stage.Geometry; !holds(result, s.Chunk.Box()) {
		t.Fatalf("a result of %v has no room for a chunk of %v", result.Shape(), s.Chunk)
	}
	for _, n := range s.Stages {
		for place, input := range n.Inputs {
			under := n.Stage.Mapping(place).Under().Source(n.Stage.Geometry.Shape().Box())
			if n.Stage.Footprint().Trace {
				under.Max[2] = 1
			}
			if !holds(input.Stage.Geometry, under) {
				t.Fatalf("%s lies over %v of an input of %v", n.Spec.Operator, under, input.Stage.Geometry.Shape())
			}
		}
	}
	ones := sample{shape: volume.Shape{1, 1, 1}, data: []float32{1}}
	schedule, still := compile(s, ones.fill, nil), func() time.Duration { return 0 }
	if _, err := run(schedule, volume.NewAllocator(256*mebibyte), engine.Chunk{Shape: s.Chunk}, 0, s.Chunk[0], still, func() {}); err != nil {
		t.Fatal(err)
	}
}
