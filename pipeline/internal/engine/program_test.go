package engine

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// The rings of a program are cut to the survey, so they must still hold all that a
// patch reflects, on any lattice and in any chunk.
func TestAProgramsPatchesAreReflectedAndBlendToOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var shape, size, chunk volume.Shape
		var overlap [3]int
		for axis := range 3 {
			shape[axis], size[axis] = 1+random.IntN(20), 1+random.IntN(9)
			overlap[axis], chunk[axis] = random.IntN(size[axis]/2+1), 1+random.IntN(shape[axis])
		}
		mirror := func(index, length int) int { return min(index%(2*length), 2*length-1-index%(2*length)) }
		value := func(at [3]int) float32 {
			return float32(1 + 400*mirror(at[0], shape[0]) + 20*mirror(at[1], shape[1]) + mirror(at[2], shape[2]))
		}
		samples := func(box volume.Box, f func(at [3]int)) {
			for sample := range box.Tiles(volume.Shape{1, 1, 1}) {
				f(sample.Min)
			}
		}
		g := volume.Numbered(shape)
		input := &workflows.Node{Stage: &stages.Stage{Geometry: g}}
		n := &workflows.Node{Stage: &stages.Stage{Inputs: []volume.Geometry{g}, Geometry: g}, Inputs: []*workflows.Node{input}}
		n.Stage.AddPatchedProgram(&stages.Program{}, size, overlap)
		check := func(got float32, at [3]int) {
			if want := value(at); math.Abs(float64(got/want-1)) > 1e-6 {
				t.Fatalf("%v in patches of %v over %v and chunks of %v: %v at %v, want %v", shape, size, overlap, chunk, got, at, want)
			}
		}
		w, err := Compile(Pass{
			Outputs: []Output{{Node: n}},
			Inputs: map[*workflows.Node]Input{input: {Batch: 1 + random.IntN(3), Read: func(dst volume.Block, _ []byte) error {
				samples(dst.Box(), func(at [3]int) { dst.Trace(at[0], at[1])[at[2]-dst.Box().Min[2]] = value(at) })
				dst.SetAllLive()
				return nil
			}}},
			Program: func(_ context.Context, p *stages.Patch) error {
				samples(size.Box(), func(at [3]int) {
					check(p.In[0].Trace(at[0], at[1])[at[2]], [3]int{p.At[0] + at[0], p.At[1] + at[1], p.At[2] + at[2]})
				})
				copy(p.Out[0].Data, p.In[0].Data)
				return nil
			},
		}).NewWorker(volume.NewAllocator(1<<26), Chunk{Shape: chunk, Resident: random.IntN(3) == 0})
		if err != nil {
			t.Fatal(err)
		}
		// The last chunk has the most reflection.
		box := volume.Box{Min: [3]int{shape[0] - chunk[0], shape[1] - chunk[1], shape[2] - chunk[2]}, Max: shape}
		for _, box := range []volume.Box{chunk.Box(), box} {
			err := w.Run(t.Context(), box, func(_ int, b volume.Block, _ []byte) error {
				samples(b.Box(), func(at [3]int) { check(b.Trace(at[0], at[1])[at[2]-b.Box().Min[2]], at) })
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		w.Release()
	}
}
