package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

const mebibyte = 1 << 20

// The test binary is also the probe.
func TestMain(m *testing.M) {
	Serve(registry())
	os.Exit(m.Run())
}

// registry adds operators that misbehave.
func registry() stages.Registry {
	r := builtin.Registry()
	for name, misbehave := range map[string]func(){
		"crash":   func() { panic("out of luck") },
		"chatter": func() { fmt.Print("{\"a line\": \nwith no end") },
	} {
		r.Operators = append(r.Operators, stages.Operator{Name: name, Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Add(stages.Step{Run: func(*stages.Call) error { misbehave(); return nil }}, stages.Input)
			return nil
		}})
	}
	r.Operators = append(r.Operators, stages.Operator{Name: "toil", Takes: stages.Gathers, Build: buildToil})
	return r
}

// buildToil spends a millisecond on each gather, and gives up after a hundred.
func buildToil(s *stages.Stage, _ *stages.Args) error {
	done := 0
	s.AddGathers(stages.GatherStep{Run: func(c *stages.Call, row int, in volume.Gather) error {
		if done++; done > 100 {
			panic("too many gathers")
		}
		for start := machine.ThreadTime(); machine.ThreadTime()-start < time.Millisecond; {
			copy(c.Out[0].Row(row), in.Words())
		}
		return nil
	}})
	return nil
}

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func synthetic(s volume.Shape) string {
	return fmt.Sprintf("synthetic: {shape: [%d, %d, %d]}", s[0], s[1], s[2])
}

// sliceOf returns the slice that runs all the stages, which are flow mappings
// without their braces.
func sliceOf(t fataler, chunk volume.Shape, list ...string) planner.Slice {
	t.Helper()
	text := "stages:\n  - {" + strings.Join(list, "}\n  - {") + "}\n  - {write: out.npy}\n"
	w, err := workflows.Parse("flow.yaml", []byte(text), registry(), nil)
	if err != nil {
		t.Fatal(err)
	}
	g, err := w.Open(context.Background(), volume.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	s := planner.Slice{Chunk: chunk, Results: g.Nodes[len(g.Nodes)-1].Inputs}
	for _, n := range g.Nodes {
		if n.Source != nil {
			s.Reads = append(s.Reads, n)
		} else if n.Stage.Computes() {
			s.Stages = append(s.Stages, n)
		}
	}
	return s
}

func TestAProbeMeasuresWhatASliceDeclares(t *testing.T) {
	// Far larger than the survey.
	s := sliceOf(t, volume.Shape{40, 200, 300}, synthetic(volume.Shape{12, 10, 20}), "gaussian: 1")
	s.Resident = true
	p := &Prober{Room: mebibyte}
	m, err := p.Measure(t.Context(), s, 256*mebibyte)
	if err != nil {
		t.Fatal(err)
	}
	if declared := p.Declared(s); m.Peak < declared*9/10 || m.Peak > declared*11/10 || m.Seconds <= 0 {
		t.Errorf("measured %+v, where %d bytes are declared", m, declared)
	}
	if p.Probes != 1 || p.Peak <= m.Peak {
		t.Errorf("counted %d probes, with a peak of %d for a slice of %d", p.Probes, p.Peak, m.Peak)
	}
}

func TestAFewSlowGathersStandForAPlane(t *testing.T) {
	const width = 300
	s := sliceOf(t, volume.Shape{1, width}, "synthetic: {shape: [1, 10, 200], channels: 24}", "toil: {}")
	s.Chunk[2] = s.Results[0].Stage.Geometry.Shape()[2]
	p := &Prober{Room: mebibyte}
	m, err := p.Measure(t.Context(), s, 256*mebibyte)
	if declared := p.Declared(s); err != nil || m.Seconds < width*0.001 || m.Peak < declared*9/10 {
		t.Errorf("got %+v and %v, where %d bytes are declared", m, err, declared)
	}
}

func TestHowAProbeEnds(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	measure := func(ctx context.Context, stage string, limit int64) error {
		s := sliceOf(t, volume.Shape{1, 2000, 500}, synthetic(volume.Shape{12, 10, 20}), stage)
		_, err := (&Prober{Room: mebibyte}).Measure(ctx, s, limit)
		return err
	}
	if err := measure(t.Context(), "gaussian: 1", mebibyte); !errors.Is(err, volume.ErrOverBudget) {
		t.Errorf("over its limit: %v", err)
	}
	if err := measure(t.Context(), "crash: {}", 256*mebibyte); err == nil || errors.Is(err, volume.ErrOverBudget) ||
		!strings.Contains(err.Error(), "the probe failed") || !strings.Contains(err.Error(), "out of luck") {
		t.Errorf("after a crash: %v", err)
	}
	if err := measure(t.Context(), "chatter: {}", 256*mebibyte); err != nil {
		t.Errorf("with an operator that prints: %v", err)
	}
	if err := measure(stopped, "gaussian: 1", 256*mebibyte); !errors.Is(err, context.Canceled) {
		t.Errorf("when stopped: %v", err)
	}
}

func TestAProgramIsMeasuredWithNoProbeAroundIt(t *testing.T) {
	t.Chdir(t.TempDir())
	script := `test "$PIPE_PROFILING" = true && cp "$1" given.npy && cp "$1" "$2"`
	if err := os.WriteFile("copy.sh", []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	survey := synthetic(volume.Shape{12, 10, 20})
	s := sliceOf(t, volume.Shape{3, 4, 5}, survey, "exec: {command: [sh, copy.sh], halo: 2}")
	p := &Prober{Held: 100, Idle: 10, Room: mebibyte, Scratch: t.TempDir()}
	defer p.Close()
	if got, other := p.Overhead(s), p.Overhead(sliceOf(t, s.Chunk, survey, "gaussian: 1")); got != 100 || other != 110 {
		t.Errorf("the overhead is %d for a program and %d for steps", got, other)
	}
	if m, err := p.Measure(t.Context(), s, 256*mebibyte); err != nil || m.Seconds <= 0 {
		t.Fatalf("got %+v, %v", m, err)
	}
	if given, err := os.ReadFile("given.npy"); err != nil || !bytes.Contains(given, []byte("(3, 4, 5")) {
		t.Errorf("the program was not given just the chunk: %.128q, %v", given, err)
	}
}

func TestServe(t *testing.T) {
	s := sliceOf(t, volume.Shape{1, 300, 200}, synthetic(volume.Shape{12, 10, 20}), "normalize: {}")
	samples := arrow.Float32Traits.CastToBytes([]float32{1, -2, 3, -4})
	ask := func(limit int64, samples []byte) (r reply, err error) {
		header, err := json.Marshal(newRequest(s, limit, volume.Shape{1, 1, 4}))
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if err := serve(registry(), bytes.NewReader(slices.Concat(header, samples)), &out); err != nil {
			return r, err
		}
		return r, json.Unmarshal(out.Bytes(), &r)
	}
	if r, err := ask(64*mebibyte, samples); err != nil || r.Refused || r.Seconds <= 0 || r.SweepSeconds <= 0 || r.Process <= 0 {
		t.Errorf("with room: %+v, %v", r, err)
	}
	if r, err := ask(64<<10, samples); err != nil || !r.Refused {
		t.Errorf("without room: %+v, %v", r, err)
	}
	if r, err := ask(64*mebibyte, samples[:6]); err == nil {
		t.Errorf("with part of a sample: %+v", r)
	}
}

func TestASampleRepeatsTheMiddleOfTheSurvey(t *testing.T) {
	slice := sliceOf(t, volume.Shape{}, synthetic(volume.Shape{10, 20, 30}), "gaussian: 1")
	var s sample
	if err := s.take(slice.Stages[0], mebibyte); err != nil || s.shape != (volume.Shape{6, 16, 30}) {
		t.Fatalf("got a sample of %v, %v", s.shape, err)
	}
	trace := func(read func(volume.Block, []byte) error, i, j, from, to int) []float32 {
		box := volume.Box{Min: [3]int{i, j, from}, Max: [3]int{i + 1, j + 1, to}}
		buffer, err := volume.NewBuffer(volume.NewAllocator(mebibyte), box.Shape())
		if err != nil {
			t.Fatal(err)
		}
		defer buffer.Release()
		if err := read(buffer.Block(box), nil); err != nil {
			t.Fatal(err)
		}
		return slices.Clone(buffer.Block(box).Trace(i, j))
	}
	want := slices.Repeat(trace(slice.Reads[0].Source.Read, 2+1, 2+5, 0, 30), 4)[40:105]
	if got := trace(s.input(slice.Reads[0].Stage.Geometry).Read, 6+1, 2*16+5, 40, 105); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	var cramped sample
	if err := cramped.take(slice.Stages[0], 0); err != nil || !slices.Equal(cramped.data, make([]float32, len(s.data))) {
		t.Errorf("with no room, want zeros: %v", err)
	}
}
