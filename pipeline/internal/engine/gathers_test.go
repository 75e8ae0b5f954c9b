package engine

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

func foldAt(i, j int) int { return []int{70, 0, 3, 66, 1}[(i+j)%5] }

func wave(trace []float32, i, j, n, first int) {
	for k := range trace {
		trace[k] = float32(math.Sin(float64((first+k)*(n+2))/9 + float64(3*i+j)))
	}
}

// collect runs a stage on an input, and returns a copy of what it gives at each position.
func collect(t *testing.T, s *stages.Stage, read func(dst volume.Block, i, j int)) map[[2]int][]float32 {
	in := &workflows.Node{Stage: &stages.Stage{Geometry: s.Inputs[0]}}
	n := &workflows.Node{Stage: s, Inputs: []*workflows.Node{in}}
	schedule := Compile(Pass{Outputs: []Output{{Node: n}}, Inputs: map[*workflows.Node]Input{in: {Read: func(dst volume.Block, _ []byte) error {
		for box := range dst.Box().Tiles(volume.Shape{1, 1, math.MaxInt32}) {
			read(dst, box.Min[0], box.Min[1])
		}
		return nil
	}}}})
	whole, result := s.Geometry.Shape(), map[[2]int][]float32{}
	w, err := schedule.NewWorker(volume.NewAllocator(1<<28), Chunk{Shape: whole})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Release()
	if err := w.Run(t.Context(), whole.Box(), func(_ int, planes volume.Block, _ []byte) error {
		for box := range planes.Box().Tiles(volume.Shape{1, 1, whole[2]}) {
			if i, j := box.Min[0], box.Min[1]; planes.Live(i, j) {
				result[[2]int{i, j}] = slices.Clone(planes.Trace(i, j))
			}
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestASingleTraceOperatorTreatsEachTraceOfAGatherAsInAVolume(t *testing.T) {
	registry, stack := builtin.Registry(), volume.Numbered(volume.Shape{2, 4, 45})
	gathers := stack
	gathers.Kind, gathers.Gathers = volume.GatherKind, volume.Gathers{By: volume.ByCMP, Fold: 70, Headers: volume.HeaderEncoding{TraceBytes: 240}}
	specs := []stages.Spec{
		{Operator: "expr", Args: map[string]any{"expression": "x * time + 3 * crossline - inline"}},
		{Operator: "crop", Args: map[string]any{"crossline": []any{2., 4.}, "time": []any{"20ms", "100ms"}}},
		{Operator: "decimate", Args: map[string]any{"step": []any{1., 2., 3.}}},
		{Operator: "gaussian", Args: map[string]any{"sigma": []any{0., 0., 20.}}},
	}
	for _, op := range registry.Operators {
		if !op.Source && op.Takes&stages.Gathers == 0 {
			specs = append(specs, stages.Spec{Operator: op.Name})
		}
	}
	var compared, refused int
	for number, spec := range specs {
		plain, err := registry.Build(spec, stack)
		if number >= 4 && (err != nil || !plain.Computes() || len(plain.Sweeps) > 0) {
			continue // it needs arguments, or more than the engine
		} else if err != nil {
			t.Fatal(err)
		}
		lifted, err := registry.Build(spec, gathers)
		if halo := plain.Footprint().Halo; halo[0]+halo[1] > 0 || plain.Geometry.Kind == volume.MapKind {
			if refused++; err == nil || !strings.Contains(err.Error(), "`stack`") {
				t.Errorf("%s: got %v, want a refusal that names stack", spec.Operator, err)
			}
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", spec.Operator, err)
		}
		compared++
		got := collect(t, lifted, func(dst volume.Block, i, j int) {
			gather := gathers.Gather(dst.Trace(i, j))
			gather.SetFold(foldAt(i, j))
			dst.SetLive(i, j, gather.Fold() > 0)
			for n := range gather.Fold() {
				wave(gather.Trace(n), i, j, n, 0)
				gather.Label(n, 1<<40+int64(n), float32(-n))
				gather.Header(n)[239] = byte(n)
			}
		})
		for _, n := range []int{0, 2, 65, 69} {
			want := collect(t, plain, func(dst volume.Block, i, j int) {
				wave(dst.Trace(i, j), i, j, n, dst.Box().Min[2])
				dst.SetLive(i, j, n < foldAt(i, j))
			})
			for at, trace := range want {
				g := lifted.Geometry.Gather(got[at])
				if !slices.Equal(g.Trace(n), trace) || g.ID(n) != 1<<40+int64(n) || g.Offset(n) != float32(-n) || g.Header(n)[239] != byte(n) {
					t.Fatalf("%s: trace %d at %v differs, or has lost its label", spec.Operator, n, at)
				}
			}
			if n == 0 && len(want) != len(got) {
				t.Errorf("%s: %d gathers are present, want %d", spec.Operator, len(got), len(want))
			}
		}
	}
	if compared < 15 || refused < 8 {
		t.Errorf("only %d operators were compared, and %d refused", compared, refused)
	}
}
