package planner

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// between draws a count whose logarithm is uniform.
func between(r *rand.Rand, low, high int) int {
	return int(float64(low) * math.Pow(float64(high+1)/float64(low), r.Float64()))
}

func TestAutoIsNeverMuchSlowerThanAFixedChunk(t *testing.T) {
	const much = 1.5
	compared := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		shape := volume.Shape{between(r, 50, 4000), between(r, 50, 4000), between(r, 100, 3000)}
		var stages []string
		for range between(r, 1, 3) {
			wide := fmt.Sprintf("gaussian: {sigma: [%d, %d, %d]}", between(r, 1, 60), between(r, 1, 60), between(r, 1, 8))
			stages = append(stages, []string{wide, wide, "envelope: {}", "gst3d: dip", "normalize: {}"}[r.IntN(5)])
		}
		f := newFixture(t, shape, int64(between(r, 64, 32<<10))*mebibyte, between(r, 1, 32), append(stages, "write: out.npy")...)
		f.prober.slowness = float64(between(r, 1, 1000))
		auto, refused := f.planner.Plan(t.Context(), f.graph, f.Config)
		for range 30 {
			for axis, n := range shape {
				f.Chunking.Shape[axis] = ceilDiv(n, between(r, 1, []int{8, 64, 4}[axis]))
			}
			fixed, err := f.planner.Plan(t.Context(), f.graph, f.Config)
			if err != nil {
				continue
			}
			if compared++; refused != nil {
				t.Fatalf("seed %d: %v, though this fits:\n%s", seed, refused, fixed)
			}
			if auto.PredictedSeconds > much*fixed.PredictedSeconds {
				t.Errorf("seed %d: %v on %v takes %.2f times as long by\n%s\nas by\n%s",
					seed, stages, shape, auto.PredictedSeconds/fixed.PredictedSeconds, auto, fixed)
				break
			}
		}
	}
	if compared < 1000 {
		t.Errorf("only %d fixed chunkings fitted", compared)
	}
}

func TestARefusalNamesABudgetInWhichTheJobWouldNotCrawl(t *testing.T) {
	named := func(stage string) (f *fixture, seconds []float64) {
		f = newFixture(t, volume.Shape{2000, 2000, 1000}, 8*mebibyte, 2, stage, "write: out.npy")
		_, err := f.planner.Plan(t.Context(), f.graph, f.Config)
		for _, match := range regexp.MustCompile(`--memory (\d+)MiB`).FindAllStringSubmatch(fmt.Sprint(err), -1) {
			mebibytes, _ := strconv.ParseInt(match[1], 10, 64)
			f.setBudget(mebibytes * mebibyte)
			seconds = append(seconds, f.plan(t).PredictedSeconds)
		}
		return f, seconds
	}
	f, seconds := named("gaussian: 25")
	f.setBudget(64 << 30)
	if best := f.plan(t).PredictedSeconds; len(seconds) != 2 || seconds[0] < crawling*best || seconds[1] > 2*best {
		t.Errorf("the named budgets take %v seconds, and plenty takes %g", seconds, best)
	}
	if _, seconds := named("scale: 2"); len(seconds) != 1 {
		t.Errorf("%d budgets are named for a job that is brisk in the least", len(seconds))
	}
}

func TestAHundredStepsInOneStagePlanLikeTenStages(t *testing.T) {
	for _, budget := range []int64{128 * mebibyte, 512 * mebibyte, 4096 * mebibyte} {
		plan := func(stages ...string) *Plan {
			return newFixture(t, volume.Shape{2000, 2000, 1000}, budget, 2, append(stages, "write: out.npy")...).plan(t)
		}
		one, ten := plan("steps: 100"), plan(slices.Repeat([]string{"steps: 10"}, 10)...)
		if one.PredictedSeconds > 1.5*ten.PredictedSeconds {
			t.Errorf("one stage takes %.1f times as long by\n%s\nas ten by\n%s", one.PredictedSeconds/ten.PredictedSeconds, one, ten)
		}
	}
}

// manySteps is an operator of so many steps, each with a halo of one.
func manySteps() stages.Operator {
	return stages.Operator{Name: "steps", Params: []stages.Param{{Name: "count", Kind: stages.Integer}}, Build: func(s *stages.Stage, a *stages.Args) error {
		last := stages.Input
		for range a.Int("count") {
			last = s.Add(stages.Step{Halo: [3]int{1, 1, 1}, Run: func(*stages.Call) error { return nil }}, last)[0]
		}
		return nil
	}}
}

func TestARefusalNamesRoomForOneOfManyOutputs(t *testing.T) {
	var stages []string
	for n := range 40 {
		stages = append(stages, fmt.Sprintf("write: %d.npy", n))
	}
	for _, noFuse := range []bool{false, true} {
		f := newFixture(t, volume.Shape{64, 64, 500}, 8*mebibyte, 1, stages...)
		for node, storage := range f.Volumes {
			storage.Layout.Heap = 3 * mebibyte
			f.Volumes[node] = storage
		}
		f.NoFuse = noFuse
		_, err := f.planner.Plan(t.Context(), f.graph, f.Config)
		refusal, ok := errors.AsType[*FitError](err)
		if !ok || refusal.Budget.Needed > 40*mebibyte {
			t.Fatalf("got %v, want a refusal that names at most 40 MiB", err)
		}
		f.setBudget(refusal.Budget.Needed)
		f.plan(t)
	}
}
