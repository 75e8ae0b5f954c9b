package planner

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

func TestFitRecoversKnownCoefficients(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var points []Point
	for range 30 {
		area := 1e3 + 1e5*random.Float64()
		p := Point{Area: area, Voxels: area * float64(1+random.IntN(40)), Work: area}
		p.Peak = int64(24*p.Voxels + 100*area + 2e6 + 1e4*random.NormFloat64())
		p.Seconds = 5e-6 + (2e-9+7e-9*pressure(p.Peak))*area
		points = append(points, p)
	}
	m := fit(points, terms{voxels: true, area: true, caches: true})
	for name, pair := range map[string][2]float64{
		"alpha": {m.Alpha, 24}, "beta": {m.Beta, 100}, "gamma": {m.Gamma, 2e6}, "call": {m.Time.call, 5e-6}, "voxel": {m.Time.voxel, 2e-9},
		"uncached": {m.Time.uncached, 7e-9},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.01 {
			t.Errorf("%s is %g, want %g", name, pair[0], pair[1])
		}
	}
	if m.Class != Linear || m.R2 < 0.9999 || m.RMSE < 5e3 || m.RMSE > 2e4 {
		t.Errorf("got class %s, R² %g and RMSE %g for noise of 1e4", m.Class, m.R2, m.RMSE)
	}
}

func TestExtrapolate(t *testing.T) {
	for _, c := range []struct {
		want  Class
		peak  int64 // in MiB, as are the rest
		peaks []float64
	}{
		{Linear, 110, []float64{20, 30, 40, 50, 60}},
		{Flat, 0, []float64{20, 20.5, 21, 21.5, 22}},
		{Flat, 0, []float64{1000, 1010, 1020, 1030, 1040}},
		{Unclear, 0, []float64{20, 60, 25, 70, 50}},
	} {
		for n := range c.peaks {
			c.peaks[n] *= mebibyte
		}
		if got, peak := Extrapolate([]float64{1, 2, 3, 4, 5}, c.peaks, 10); got != c.want || peak != c.peak*mebibyte {
			t.Errorf("%v is %s and leads to %d bytes, want %s and %d MiB", c.peaks, got, peak, c.want, c.peak)
		}
	}
}

func TestProfileFitsThirtySlicesAndChecksALargerOne(t *testing.T) {
	f := newFixture(t, f3, 1024*mebibyte, 2, append([]string{"exec: {command: [sh], halo: 1}"}, chain()...)...)
	profiles, err := f.planner.Profile(t.Context(), f.graph)
	if err != nil || len(profiles) != 4 {
		t.Fatalf("got %d profiles, %v", len(profiles), err)
	}
	for _, p := range profiles {
		if len(p.Points) != 30 || p.Check.Peak <= p.Model.Largest || math.Abs(float64(p.Predicted)/float64(p.Check.Peak)-1) > 0.001 {
			t.Errorf("%s: %d slices up to %d bytes, then %d predicted for %d", p.Operator, len(p.Points), p.Model.Largest, p.Predicted, p.Check.Peak)
		}
	}
}

func TestAnUnclearProgramGetsAMarginAndAWarning(t *testing.T) {
	f := newFixture(t, f3, 2048*mebibyte, 1, "exec: {command: [sh], halo: 1}", "write: a.npy")
	f.prober.program = func(voxels float64) float64 { return 40*mebibyte + 20*voxels + float64(f.prober.probes%2)*30*mebibyte }
	plan := f.plan(t)
	m := plan.Stages[0].Model
	if m.Class != Unclear || float64(m.bytes(1e7, 0)) < 1.4*(m.Alpha*1e7+m.Gamma) || len(plan.Warnings) != 1 || !strings.Contains(plan.String(), "warning: the memory of exec") {
		t.Errorf("got %+v and warnings %q", m, plan.Warnings)
	}
}

func TestJitterOnATinySurveyIsNotGrowth(t *testing.T) {
	for scatter, want := range map[float64]Class{8 * mebibyte: Flat, 200 * mebibyte: Unclear} {
		f := newFixture(t, volume.Shape{20, 30, 40}, 2048*mebibyte, 1, "exec: {command: [sh], halo: 1}", "write: a.npy")
		f.prober.program = func(float64) float64 { return 10*mebibyte + float64(f.prober.probes%2)*scatter }
		plan := f.plan(t)
		m := plan.Stages[0].Model
		if m.Class != want || (len(plan.Warnings) > 0) != (want == Unclear) || plan.Passes[0].Memory.Chunk < m.Largest {
			t.Errorf("a scatter of %g gives %s, predicts %d bytes after a probe of %d, and warns %q",
				scatter, m.Class, plan.Passes[0].Memory.Chunk, m.Largest, plan.Warnings)
		}
	}
}

func TestAProgramThatNeedsTheWholeVolumeIsRefusedWithItsNeed(t *testing.T) {
	f := newFixture(t, volume.Shape{300, 300, 300}, 1024*mebibyte, 2, "exec: {command: [sh], halo: volume}", "write: a.npy")
	var refusal *FitError
	if _, err := f.planner.Plan(t.Context(), f.graph, f.Config); !errors.As(err, &refusal) {
		t.Fatalf("got %v, want a refusal", err)
	}
	f.setBudget(refusal.Budget.Needed)
	if plan := f.plan(t); plan.Passes[0].Chunks != 1 || plan.PredictedPeak < 200*27e6 {
		t.Errorf("got %d chunks in %d bytes", plan.Passes[0].Chunks, plan.PredictedPeak)
	}
}

func TestACorrectedModelGivesSmallerChunks(t *testing.T) {
	f := newFixture(t, f3, 1024*mebibyte, 1, "exec: {command: [sh], halo: 1}", "write: a.npy")
	cache := Cache{Dir: t.TempDir()}
	f.planner.Cache = cache
	before := f.plan(t).Passes[0]
	f.planner.Correct(f.graph.Nodes[1], before.Chunk, before.WorkerBudget)
	f.setBudget(f.Budget)
	f.planner.Cache = cache
	if after := f.plan(t).Passes[0]; after.Chunk.Voxels() > before.Chunk.Voxels()*2/3 {
		t.Errorf("the chunk went from %v to %v", before.Chunk, after.Chunk)
	}
}

func TestCache(t *testing.T) {
	dir := t.TempDir()
	probes := func(cache Cache, shape volume.Shape, stages ...string) int {
		f := newFixture(t, shape, 256*mebibyte, 2, append(stages, "write: a.npy")...)
		f.planner.Cache, f.Chunking.Cubic = cache, true
		f.plan(t)
		return f.prober.probes
	}
	cache, longer := Cache{Dir: dir, Identity: "a build"}, volume.Shape{50, 60, 1000}
	var jobs sync.WaitGroup
	for range 4 {
		jobs.Go(func() { probes(cache, f3, "gaussian: 1", "envelope: {}") })
	}
	jobs.Wait()
	for name, c := range map[string]struct{ got, want int }{
		"the same stages":             {probes(cache, f3, "gaussian: 1", "envelope: {}"), 0},
		"another survey":              {probes(cache, longer, "gaussian: 1"), 0},
		"whole traces of new length":  {probes(cache, longer, "envelope: {}"), quick.count},
		"another parameter":           {probes(cache, f3, "gaussian: 2"), quick.count},
		"another build":               {probes(Cache{Dir: dir, Identity: "another"}, f3, "gaussian: 1"), quick.count},
		"a folder that can't be made": {probes(Cache{Dir: os.DevNull + "/cache"}, f3, "gaussian: 1"), quick.count},
	} {
		if c.got != c.want {
			t.Errorf("%s: %d probes, want %d", name, c.got, c.want)
		}
	}

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, damage := range []func(string) string{
		func(text string) string { return text[:len(text)/2] },
		func(text string) string { return strings.Replace(text, `"alpha":`, `"alpha":1`, 1) },
	} {
		for _, file := range files {
			text, _ := os.ReadFile(file)
			if err := os.WriteFile(file, []byte(damage(string(text))), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got := probes(cache, f3, "gaussian: 1"); got != quick.count {
			t.Errorf("a damaged entry was used: %d probes", got)
		}
	}
}

func TestAVersion1ModelOpens(t *testing.T) {
	cache, want := Cache{Dir: filepath.Join("testdata", "cache-v1"), Identity: "fixture"}, Model{Alpha: 48, Beta: -270, Gamma: 4096, R2: 0.9995, Class: Linear, Probes: 5, Largest: 1 << 24, Time: TimeModel{call: 1e-6, voxel: 2e-9, uncached: 1e-9}}
	var got cachedModel
	if !cache.Get("gst3d", &got) || got.Model.String() != want.String() || got.Model.Time != want.Time || got.Model.Class != want.Class {
		t.Errorf("got %+v, want %+v", got.Model, want)
	}
}

func TestAFewStagesOfALoopLendTheirModelsToTheRest(t *testing.T) {
	var stages []string
	for n := range 60 {
		stages = append(stages, fmt.Sprintf("from: survey, spectral: %dHz", 5+n), fmt.Sprintf("write: %d.npy", n))
	}
	f := newFixture(t, f3, 4096*mebibyte, 2, stages...)
	plan := f.plan(t)
	if most := quick.count * (3 + len(plan.Passes)); f.prober.probes > most || len(plan.Stages) != 60 {
		t.Errorf("%d probes, where %d would do, for\n%s", f.prober.probes, most, plan)
	}
}
