package planner

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
)

var update = flag.Bool("update", false, "rewrite the golden plans")

var f3 = volume.Shape{651, 951, 462}

func TestGoldenPlans(t *testing.T) {
	branches := []string{"semblance: {}, as: a", "write: a.npy", "envelope: {}, from: survey", "expr: x * a", "normalize: {}", "write: b.npy"}
	for name, f := range map[string]func() *fixture{
		"fused":    func() *fixture { return newFixture(t, f3, 64*mebibyte, 2, chain()...) },
		"branches": func() *fixture { return newFixture(t, f3, 256*mebibyte, 4, branches...) },
		"cubic": func() *fixture {
			f := newFixture(t, f3, 64*mebibyte, 2, chain()...)
			f.Chunking.Cubic = true
			return f
		},
		"fixed": func() *fixture {
			f := newFixture(t, f3, 64*mebibyte, 2, chain()...)
			f.Chunking.Shape = volume.Shape{50, 50, 50}
			return f
		},
		"program": func() *fixture {
			return newFixture(t, f3, 1024*mebibyte, 2, "gaussian: 1", "exec: {command: [sh], halo: 2}", "crop: {inline: [11, 300]}", "write: a.npy")
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, path := f().plan(t).String(), filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || got != string(want) {
				t.Errorf("the plan differs from %s (%v); if it should, run with -update:\n%s", path, err, got)
			}
		})
	}
}

func TestEveryPlanFitsOrNamesABudgetThatDoes(t *testing.T) {
	operators := rapid.SampledFrom([]string{
		"gaussian: 1", "gaussian: 6", "envelope: {}", "gst3d: dip", "normalize: {}", "percentile_clip: {}", "decimate: {}", "stats: s.json",
		"exec: {command: [sh], halo: 1}",
	})
	rapid.Check(t, func(r *rapid.T) {
		shape := volume.Shape{rapid.IntRange(1, 3000).Draw(r, "i"), rapid.IntRange(1, 3000).Draw(r, "j"), rapid.IntRange(1, 3000).Draw(r, "k")}
		stages := append(rapid.SliceOfNDistinct(operators, 0, 4, rapid.ID).Draw(r, "stages"), "write: out.npy")
		f := newFixture(t, shape, int64(rapid.IntRange(1, 300).Draw(r, "MiB"))*mebibyte, rapid.IntRange(1, 16).Draw(r, "workers"), stages...)
		f.Chunking = rapid.SampledFrom([]Chunking{{}, {Cubic: true}, {Shape: volume.Shape{40, 300, 100}}}).Draw(r, "chunking")
		f.NoFuse = rapid.Bool().Draw(r, "no fuse")
		f.offerQueue(rapid.SampledFrom([]int64{0, 3 * mebibyte, 40 * mebibyte}).Draw(r, "queue"))
		f.WorkerBudget = rapid.SampledFrom([]int64{0, 0, 100 << 10, 2 * mebibyte, 30 * mebibyte}).Draw(r, "worker budget")

		plan, err := f.planner.Plan(t.Context(), f.graph, f.Config)
		if refusal := (*FitError)(nil); errors.As(err, &refusal) {
			if strings.Contains(strings.Join(stages, ""), "exec") {
				return // a program's appetite is unknown until it has had room to run
			}
			if refusal.Budget.Needed <= f.Budget && refusal.WorkerBudget.Needed <= f.WorkerBudget {
				r.Fatalf("budgets of %d and %d are refused, and no more is named: %v", f.Budget, f.WorkerBudget, refusal)
			}
			f.setBudget(max(f.Budget, refusal.Budget.Needed))
			f.WorkerBudget = max(f.WorkerBudget, refusal.WorkerBudget.Needed)
			plan, err = f.planner.Plan(t.Context(), f.graph, f.Config)
		}
		if err != nil {
			r.Fatal(err)
		}
		stored := map[int]bool{}
		for _, pass := range plan.Passes {
			m := pass.Memory
			if float64(m.Chunk) > f.Safety*float64(pass.WorkerBudget-m.Buffers)+1 || m.Peak() > f.Budget || pass.Workers > f.Workers {
				r.Fatalf("a pass does not fit:\n%s", plan)
			}
			for _, read := range pass.Reads {
				if read.Spilled && !stored[read.Node] {
					r.Fatalf("a pass reads an intermediate that is not there:\n%s", plan)
				}
			}
			for _, target := range pass.Targets {
				if target.Kind == Spill {
					stored[target.Node] = true
				}
			}
			for _, node := range pass.Frees {
				delete(stored, node)
			}
		}
		if len(stored) > 0 {
			r.Fatalf("intermediates %v are never deleted", stored)
		}
	})
}

func TestCubesSuitRealSurveys(t *testing.T) {
	for _, shape := range []volume.Shape{f3, {287, 735, 1252}, {923, 1126, 1168}, {401, 409, 419}, {400, 400, 400}} {
		f := newFixture(t, shape, 256*mebibyte, 2, chain()...)
		f.Chunking.Cubic = true
		plan := f.plan(t)
		for _, stage := range plan.Stages {
			pass, edge := plan.Passes[stage.Pass-1], stage.CubeEdge
			if stage.Chunk != stage.Cube || len(pass.Stages) != 1 {
				t.Errorf("%v: %s runs on %v with %d stages, not alone on its cube %v", shape, stage.Operator, stage.Chunk, len(pass.Stages), stage.Cube)
			}
			// A third more would undo the lowering to a divisor.
			larger := volume.Shape{edge*4/3 + 2, edge*4/3 + 2, edge*4/3 + 2}
			if stage.Trace {
				larger[2] = shape[2]
			}
			size := stage.Model.bytes(steps{}.size(stageGroup(f.graph.Nodes[stage.Node]).reach, larger, true))
			if float64(size) <= f.Safety*float64(pass.WorkerBudget-pass.Memory.Buffers) || stage.Trace && stage.Cube[2] != shape[2] {
				t.Errorf("%v: %s has a cube of %v, though %v would fit", shape, stage.Operator, stage.Cube, larger)
			}
			if shape[0] == 400 && 400%edge != 0 && stage.Operator == "gst3d" {
				t.Errorf("gst3d has an edge of %d, though a divisor of 400 is near", edge)
			}
		}
	}
}

func TestTheFittedModelDecides(t *testing.T) {
	edge := func(hidden float64) int {
		f := newFixture(t, volume.Shape{1009, 1013, 1019}, 512*mebibyte, 1, "gst3d: dip", "write: dip.npy")
		f.prober.hidden = hidden
		return f.plan(t).Stages[0].CubeEdge
	}
	if declared, hungry := edge(1), edge(8); hungry < declared*45/100 || hungry > declared*52/100 {
		t.Errorf("eight times the measured memory takes the edge from %d to %d, want about half", declared, hungry)
	}
}

func TestTenOutputsShareOneRead(t *testing.T) {
	var stages []string
	for _, output := range []string{"dip", "azimuth", "coherence", "planarity", "chaos"} {
		stages = append(stages, "from: survey, gst3d: "+output, "write: "+output+".npy", "envelope: {}", "write: "+output+"_envelope.npy")
	}
	plan := newFixture(t, f3, 512*mebibyte, 2, stages...).plan(t)
	if len(plan.Passes) != 1 || len(plan.Passes[0].Reads) != 1 || len(plan.Passes[0].Targets) != 10 {
		t.Errorf("got %d passes, want one with one read and ten targets", len(plan.Passes))
	}
}

func TestDeepHalosAreSpilledWhenFusingWouldCostMore(t *testing.T) {
	stages := append(slices.Repeat([]string{"gaussian: 4"}, 6), "write: out.npy")
	cramped, roomy := newFixture(t, f3, 48*mebibyte, 2, stages...).plan(t), newFixture(t, volume.Shape{4000, 200, 100}, 4096*mebibyte, 2, stages...).plan(t)
	if len(cramped.Passes) < 2 || cramped.ScratchBytes == 0 || len(roomy.Passes) != 1 {
		t.Errorf("got %d passes when cramped and %d with room, want several and one", len(cramped.Passes), len(roomy.Passes))
	}
}

func TestNothingIsSpilledToADiskThatIsSlowerThanFusing(t *testing.T) {
	f := newFixture(t, f3, 48*mebibyte, 2, "gaussian: 4", "gaussian: 4", "gaussian: 4", "write: out.npy")
	quick := len(f.plan(t).Passes)
	f.Scratch.Write.Drain = 1e-6
	if slow := len(f.plan(t).Passes); quick < 2 || slow != 1 {
		t.Errorf("got %d passes with a quick disk and %d with a slow one, want several and one", quick, slow)
	}
}

func TestAutoKeepsEveryWorkerBusy(t *testing.T) {
	for _, workers := range []int{2, 8, 64} {
		if pass := newFixture(t, f3, 64<<30, workers, chain()...).plan(t).Passes[0]; pass.Memory.Busy != workers {
			t.Errorf("%d of %d workers are busy on chunks of %v", pass.Memory.Busy, workers, pass.Chunk)
		}
	}
}

func TestAQueueTakesOnlySpareMemory(t *testing.T) {
	const queue = 6 * mebibyte
	for budget, want := range map[int64]int64{3 * mebibyte: 0, 6 * mebibyte: queue} {
		f := newFixture(t, volume.Shape{400, 400, 400}, 64*mebibyte, 2, "gaussian: 1", "write: out.npy")
		f.Chunking.Shape, f.WorkerBudget = volume.Shape{200, 50, 400}, budget
		without := f.plan(t)
		f.offerQueue(queue)
		with := f.plan(t)
		if got := with.Passes[0].Targets[0].Queue; got != want || with.PredictedPeak != without.PredictedPeak+want ||
			(with.PredictedSeconds < without.PredictedSeconds) != (want > 0) {
			t.Errorf("a queue of %d, want %d:\n%s\nand with none:\n%s", got, want, with, without)
		}
	}
}

func TestARefusalAsksForNoProbeThatACachedModelSpares(t *testing.T) {
	f := newFixture(t, volume.Shape{400, 400, 400}, 64*mebibyte, 2, "gaussian: 1", "envelope: {}", "gst3d: dip", "write: out.npy")
	cache := Cache{Dir: t.TempDir()}
	setBudget := func(budget int64) {
		f.setBudget(budget)
		f.planner.Cache = cache
	}
	needed := func() int64 {
		setBudget(f.Reserve)
		_, err := f.planner.Plan(t.Context(), f.graph, f.Config)
		refusal, ok := errors.AsType[*FitError](err)
		if !ok {
			t.Fatalf("got %v, want a refusal", err)
		}
		return refusal.Budget.Needed
	}
	cold := needed()
	setBudget(64 * mebibyte)
	f.plan(t)
	warm := needed()
	setBudget(warm)
	if plan := f.plan(t); warm > plan.Passes[0].Needs+3*mebibyte || warm > cold-8*mebibyte {
		t.Errorf("%d bytes were named with models and %d without, for\n%s", warm, cold, plan)
	}
}

func TestWorkersGiveWayToTheBudget(t *testing.T) {
	plan := newFixture(t, f3, 40*mebibyte, 64, chain()...).plan(t)
	if plan.Workers >= 64 || !strings.Contains(strings.Join(plan.Notes, ""), "of the 64 workers") {
		t.Errorf("got %d workers and notes %q", plan.Workers, plan.Notes)
	}
}

func TestTheTighterMemoryFlagBinds(t *testing.T) {
	f := newFixture(t, f3, 1024*mebibyte, 2, chain()...)
	f.WorkerBudget = 10 * mebibyte
	if got := f.plan(t).WorkerBudget; got != f.WorkerBudget {
		t.Errorf("the worker budget is %d, want %d", got, f.WorkerBudget)
	}
	f.WorkerBudget = 100 << 10
	var refusal *FitError
	if _, err := f.planner.Plan(t.Context(), f.graph, f.Config); !errors.As(err, &refusal) || strings.Contains(err.Error(), "--memory") {
		t.Fatalf("got %v, want a refusal that names only --worker-memory", err)
	}
	f.WorkerBudget = refusal.WorkerBudget.Needed
	f.plan(t)
}

func TestChunksHoldWholeStorageChunks(t *testing.T) {
	for _, chunking := range []Chunking{{}, {Cubic: true}, {Shape: volume.Shape{20, 20, 20}}} {
		f := newFixture(t, f3, 128*mebibyte, 2, "gaussian: 1", "write: out.zarr")
		storage := f.Volumes[2]
		storage.Layout.Grain = volume.Shape{16, 32, 128}
		f.Volumes[2], f.Chunking = storage, chunking
		pass := f.plan(t).Passes[0]
		for axis, n := range pass.Chunk {
			if n%storage.Layout.Grain[axis] != 0 && n != f3[axis] || !pass.Resident && pass.Targets[0].Batch != 16 {
				t.Errorf("%v: chunks of %v in batches of %d cut storage chunks", chunking, pass.Chunk, pass.Targets[0].Batch)
			}
		}
	}
}

func TestRefitKeepsThePassAndChangesItsChunk(t *testing.T) {
	f := newFixture(t, f3, 1024*mebibyte, 2, "exec: {command: [sh], halo: 2}", "write: a.npy")
	pass := f.plan(t).Passes[0]
	f.setBudget(300 * mebibyte)
	small, err := f.planner.Refit(t.Context(), f.graph, f.Config, pass)
	if err != nil || small.Chunk.Voxels() >= pass.Chunk.Voxels() || !slices.Equal(small.Targets, pass.Targets) || small.Memory.Peak() > f.Budget {
		t.Errorf("got %+v, %v from %+v", small, err, pass)
	}
}

func TestAConfigWithAFieldLeftOutIsRefused(t *testing.T) {
	f := newFixture(t, f3, 64*mebibyte, 2, chain()...)
	pass := f.plan(t).Passes[0]
	for _, omit := range []func(*Config){func(c *Config) { c.Workers = 0 }, func(c *Config) { c.CPUs = 0 }, func(c *Config) { c.Safety = 0 }} {
		c := f.Config
		omit(&c)
		_, planned := f.planner.Plan(t.Context(), f.graph, c)
		_, refitted := f.planner.Refit(t.Context(), f.graph, c, pass)
		for _, err := range []error{planned, refitted} {
			if err == nil || !strings.Contains(err.Error(), "a plan needs") {
				t.Errorf("%d workers, %d CPUs and a safety of %g: %v", c.Workers, c.CPUs, c.Safety, err)
			}
		}
	}
}

func TestParseChunking(t *testing.T) {
	for text, want := range map[string]string{"auto": "auto", "Cubic": "cubic", "8X16x500": "8x16x500", "8x16": "", "0x1x1": "", "1x1x1x1": "", "": ""} {
		if got, err := ParseChunking(text); (err == nil) != (want != "") || err == nil && got.String() != want {
			t.Errorf("ParseChunking(%q) = %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestAProgramNeverWritesStorageChunksItself(t *testing.T) {
	f := newFixture(t, f3, 1024*mebibyte, 2, "exec: {command: [sh], halo: 2}", "write: a.zarr")
	f.Volumes[2] = Storage{Layout: volume.Layout{Grain: volume.Shape{64, 64, 256}}}
	if passes := f.plan(t).Passes; len(passes) != 2 || passes[0].Grain != (volume.Shape{1, 1, 1}) {
		t.Errorf("got %d passes, the first on a grain of %v", len(passes), passes[0].Grain)
	}
}
