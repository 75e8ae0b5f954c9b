package planner

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

// A fakeProber makes up measurements by a formula, so that plans are the same on
// every machine: a ring of planes for each read and each output of a step.
type fakeProber struct {
	probes int
	// hidden multiplies what is measured, as memory that is not declared would.
	hidden float64
	// slowness multiplies the time of a plane.
	slowness float64
	// program is the peak of a user's program on so many voxels.
	program func(voxels float64) float64
}

func groupOf(s Slice) group { return newGroup(s.Reads, s.Stages, s.Results) }

func runsProgram(s Slice) bool { return len(s.Stages) > 0 && s.Stages[0].Stage.Program != nil }

func (*fakeProber) Overhead(s Slice) int64 {
	if runsProgram(s) {
		return 16 * mebibyte
	}
	return 28 * mebibyte
}

func (*fakeProber) Declared(s Slice) int64 {
	r := groupOf(s).reach
	_, area := steps{}.size(r, s.Chunk, s.Resident)
	depth, planes := 1, 0
	if s.Resident {
		depth = s.Chunk[0]
	}
	planes += depth * len(s.Reads)
	for _, n := range s.Stages {
		for _, step := range n.Stage.Steps {
			planes += depth*step.Outputs + min(2*step.Halo[0], r.input[0])*len(step.Inputs)
		}
	}
	return int64(area * sampleBytes * float64(planes))
}

func (f *fakeProber) Measure(_ context.Context, s Slice, limit int64) (Measurement, error) {
	f.probes++
	m := Measurement{Peak: int64(float64(f.Declared(s)) * max(f.hidden, 1)), SweepSeconds: 0.5e-9}
	r := groupOf(s).reach
	span := r.span(s.Chunk)
	m.Seconds = 1e-6 + float64((span[1]+r.halo[1])*span[2]*len(s.Stages))*1e-9*(1+pressure(m.Peak))*max(f.slowness, 1)
	if runsProgram(s) {
		voxels := float64(s.Chunk.Voxels())
		m = Measurement{Peak: int64(f.program(voxels)), Seconds: 0.3 + voxels*1e-6}
	}
	if m.Peak > limit && f.hidden == 0 {
		return m, volume.ErrOverBudget
	}
	return m, nil
}

// A fixture is a graph on a synthetic survey, with settings to plan it by.
type fixture struct {
	Config
	planner *Planner
	graph   *workflows.Graph
	prober  *fakeProber
}

// newFixture takes stages as flow mappings without their braces.
func newFixture(t testing.TB, shape volume.Shape, budget int64, workers int, stages ...string) *fixture {
	t.Helper()
	text := fmt.Sprintf("stages:\n  - {synthetic: {shape: [%d, %d, %d]}, as: survey}\n  - {%s}\n",
		shape[0], shape[1], shape[2], strings.Join(stages, "}\n  - {"))
	registry := builtin.Registry()
	registry.Operators = append(registry.Operators, manySteps())
	w, err := workflows.Parse("flow.yaml", []byte(text), registry, nil)
	if err != nil {
		t.Fatal(err)
	}
	g, err := w.Open(context.Background(), volume.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{graph: g, prober: &fakeProber{program: func(voxels float64) float64 { return 40*mebibyte + 200*voxels }}}
	disk := Storage{
		Layout: volume.Layout{Buffer: 256 << 10},
		Read:   Cost{Voxel: 0.4e-9, Call: 1e-6, Cut: 0.5e-6}, Write: Cost{Voxel: 1e-9, Call: 10e-6, Cut: 2e-6},
	}
	f.Config = Config{
		Workers: workers, CPUs: workers, Safety: 0.8, Process: 14 * mebibyte, Reserve: 16 * mebibyte,
		Scratch: disk, Volumes: map[int]Storage{},
	}
	for _, n := range g.Nodes {
		if n.Source != nil || n.Stage.Write != nil {
			f.Volumes[n.Index] = disk
		}
	}
	f.setBudget(budget)
	return f
}

// setBudget also forgets the models, as a new process would.
func (f *fixture) setBudget(budget int64) {
	f.Budget = budget
	f.planner = &Planner{Prober: f.prober, ProbeBudget: budget}
}

func (f *fixture) plan(t testing.TB) *Plan {
	t.Helper()
	plan, err := f.planner.Plan(context.Background(), f.graph, f.Config)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func chain() []string {
	return []string{"gaussian: 1", "envelope: {}", "gst3d: dip", "write: dip.npy"}
}

// offerQueue lets every volume be written directly, in so many bytes.
func (f *fixture) offerQueue(bytes int64) {
	for node, storage := range f.Volumes {
		storage.Queue, storage.Direct = func(volume.Shape, int, int) int64 { return bytes }, Cost{Voxel: 0.2e-9, Call: 5e-6}
		f.Volumes[node] = storage
	}
}
