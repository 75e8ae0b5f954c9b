package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

func drawPatches(t *rapid.T, overlaps bool) stages.Step {
	p := &stages.Patches{Size: drawShape(t, volume.Shape{9, 5, 12}), Zeros: rapid.Bool().Draw(t, "zeros")}
	step := stages.Step{Patches: p}
	for axis, size := range p.Size {
		step.Halo[axis] = rapid.IntRange(0, 2).Draw(t, "halo")
		if overlaps {
			p.Overlap[axis] = rapid.IntRange(0, size/2).Draw(t, "overlap")
		}
	}
	return step
}

// padded returns a sample of m, or what stands for it beyond the faces.
func (m *model) padded(zeros bool, i, j, k int) float32 {
	sample := volume.Box{Min: [3]int{i, j, k}, Max: [3]int{i + 1, j + 1, k + 1}}
	if zeros && sample.Intersect(m.node.Stage.Geometry.Shape().Box()).Empty() {
		return 0
	}
	return m.at(i, j, k)
}

// patched returns a stage that turns each patch, halo and all, end for end. With no
// overlap nothing is rounded, so it can stand among the other models.
func patched(t *rapid.T, in *model) *model {
	n, step := stageOn(in), drawPatches(t, false)
	size, halo := step.Patches.Size, step.Halo
	step.Patches.Run = func(p *stages.Patch) error {
		slices.Reverse(p.In[0].Data)
		for trace := range size.Box().Tiles(volume.Shape{1, 1, size[2]}) {
			copy(p.Out[0].Trace(trace.Min[0], trace.Min[1]), p.In[0].Trace(trace.Min[0], trace.Min[1]))
		}
		return nil
	}
	n.Stage.Add(step, stages.Input)
	from := func(axis, index int) int {
		return index/size[axis]*size[axis] + size[axis] - 1 + halo[axis] - index%size[axis]
	}
	return newModel(n, in.live, true, func(i, j, k int) float32 { return in.padded(step.Patches.Zeros, from(0, i), from(1, j), from(2, k)) })
}

// computeAll returns the only output of a schedule, computed in chunks.
func computeAll(t *rapid.T, s *Schedule, whole volume.Shape, c Chunk) []float32 {
	w, err := s.NewWorker(volume.NewAllocator(math.MaxInt64), c)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Release()
	all := stages.Cube{Data: make([]float32, whole.Voxels()), Shape: whole}
	for box := range whole.Box().Tiles(c.Shape) {
		err := w.Run(context.Background(), box, func(_ int, b volume.Block, _ []byte) error {
			for trace := range b.Box().Tiles(volume.Shape{1, 1, whole[2]}) {
				copy(all.Trace(trace.Min[0], trace.Min[1])[trace.Min[2]:], b.Trace(trace.Min[0], trace.Min[1]))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all.Data
}

func TestOverlappingPatchesSumToOneAndIgnoreChunks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := drawShape(t, volume.Shape{24, 12, 30})
		in, step := source(whole, 1), drawPatches(t, true)
		var offset float32 // that each patch adds, times where it lies
		step.Patches.Run = func(p *stages.Patch) error {
			if !slices.Contains(p.Live, true) {
				return fmt.Errorf("the patch at %v has no trace", p.At)
			}
			for sample := range p.Out[0].Shape.Box().Tiles(volume.Shape{1, 1, 1}) {
				i, j, k := sample.Min[0], sample.Min[1], sample.Min[2]
				p.Out[0].Trace(i, j)[k] = p.In[0].Trace(i+step.Halo[0], j+step.Halo[1])[k+step.Halo[2]] + offset*float32(p.At[0]+3*p.At[1]+7*p.At[2])
			}
			return nil
		}
		n := stageOn(in)
		n.Stage.Add(step, stages.Input)
		s := Compile(Pass{Inputs: map[*workflows.Node]Input{in.node: {Read: in.read}}, Outputs: []Output{{Node: n}}})
		for place, got := range computeAll(t, s, whole, Chunk{Shape: whole}) {
			if want := in.data[place]; math.Abs(float64(got-want)) > 1e-6*float64(want) {
				t.Fatalf("a copy gives %v for %v", got, want)
			}
		}
		offset = 0.1
		chunk := Chunk{Shape: drawShape(t, whole), Resident: rapid.Bool().Draw(t, "resident")}
		if !slices.Equal(computeAll(t, s, whole, Chunk{Shape: whole}), computeAll(t, s, whole, chunk)) {
			t.Fatalf("chunks of %+v give other bits", chunk)
		}
	})
}
