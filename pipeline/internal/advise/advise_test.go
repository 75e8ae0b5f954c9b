package advise

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/probe"
	"github.com/seispipe/pipe/planner/advisor"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

func TestMain(m *testing.M) {
	probe.Serve(builtin.Registry())
	os.Exit(m.Run())
}

func open(t testing.TB, stages string) *job.Job {
	t.Helper()
	w, err := workflows.Parse("job.yaml", []byte("stages: ["+stages+"]"), builtin.Registry(), nil)
	if err != nil {
		t.Fatal(err)
	}
	j, err := job.Open(t.Context(), w, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return j
}

func TestASampleHoldsTheSurveysOwnTraces(t *testing.T) {
	g := open(t, "synthetic: {shape: [40, 30, 16]}, crop: {inline: [21, 40]}, write: out.npy").Graph
	sample, err := sampleOf(g, builtin.Registry(), [2]int{4, 100})
	if err != nil {
		t.Fatal(err)
	}
	want := volume.Lines{First: 29, Step: 1, Count: 4}
	if got := sample.Nodes[2].Stage.Geometry; got.Inline != want || got.Shape() != (volume.Shape{4, 30, 16}) {
		t.Errorf("the sample's output is %+v", got)
	}
	trace := func(source volume.Source, i, j int) []float32 {
		buffer, err := volume.NewBuffer(volume.NewAllocator(1<<20), volume.Shape{1, 1, 16})
		if err != nil {
			t.Fatal(err)
		}
		defer buffer.Release()
		block := buffer.Block(volume.Box{Min: [3]int{i, j, 0}, Max: [3]int{i + 1, j + 1, 16}})
		if err := source.Read(block, make([]byte, source.Info().Layout.Buffer)); err != nil {
			t.Fatal(err)
		}
		return slices.Clone(block.Trace(i, j))
	}
	if got, want := trace(sample.Nodes[0].Source, 1, 7), trace(g.Nodes[0].Source, 29, 7); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASampleRunsTheStagesBeforeAnotherGrid(t *testing.T) {
	j := open(t, "{synthetic: {shape: [5, 5, 16]}, as: small}, synthetic: {shape: [40, 30, 16]}, gaussian: 1, merge: small, write: out.npy")
	sample, err := sampleOf(j.Graph, builtin.Registry(), [2]int{4, 100})
	if err != nil {
		t.Fatal(err)
	}
	if last := sample.Nodes[len(sample.Nodes)-1]; last.Inputs[0].Spec.Operator != "gaussian" || kept(j.Graph).largest(j.Graph)[0] != 40 {
		t.Errorf("the sample ends with the result of %s", last.Inputs[0].Spec.Operator)
	}
}

func TestHistoryGoesByTheStages(t *testing.T) {
	t.Setenv("PIPE_CACHE", t.TempDir())
	history := HistoryOf(open(t, "synthetic: {shape: [8, 8, 8]}, gaussian: 1, write: a.npy").Graph)
	for stages, same := range map[string]bool{
		"synthetic: {shape: [9, 9, 9]}, gaussian: 1, write: b.NPY": true,
		"synthetic: {shape: [8, 8, 8]}, gaussian: 2, write: a.npy": false,
		"synthetic: {shape: [8, 8, 8]}, gaussian: 1, write: a.sgy": false,
	} {
		if got := HistoryOf(open(t, stages).Graph); (got == history) != same {
			t.Errorf("%s: the same history is %v", stages, !same)
		}
	}
}

// BenchmarkAdviseOver1000 includes the planning for each kind of node.
func BenchmarkAdviseOver1000(b *testing.B) {
	b.Setenv("PIPE_CACHE", b.TempDir())
	b.Chdir(b.TempDir())
	j := open(b, "synthetic: {shape: [2000, 3000, 1000]}, gaussian: 1, envelope, gst3d: {output: dip}, write: out.sgy")
	for _, kinds := range []int{50, 1000} {
		r := Request{Registry: builtin.Registry(), Log: slog.New(slog.DiscardHandler), ProfileTime: time.Second}
		for n := range 1000 {
			kind := n % kinds
			r.Catalog = append(r.Catalog, advisor.Config{
				Machine: fmt.Sprint(kind), Nodes: 1 + n/kinds, Cores: 2 << (kind % 7), MemoryGiB: float64(4 + kind), Price: 0.1 * float64(1+kind),
			})
		}
		advise := func(b *testing.B) {
			if _, err := Advise(b.Context(), j, r); err != nil {
				b.Fatal(err)
			}
		}
		advise(b) // profiles
		b.Run(fmt.Sprint(kinds, " kinds of node"), func(b *testing.B) {
			for b.Loop() {
				advise(b)
			}
		})
	}
}
