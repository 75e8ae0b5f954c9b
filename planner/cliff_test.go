package planner

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/seispipe/pipe/io/volume"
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
