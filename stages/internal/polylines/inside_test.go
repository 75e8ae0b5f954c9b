package polylines

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// holds casts a ray on the map, with no thought of the grid.
func holds(rings []Line, x, y, near float64) (inside bool) {
	for _, ring := range rings {
		for n, p := range ring {
			q := ring[(n+1)%len(ring)]
			a, b := complex(x-p[0], y-p[1]), complex(q[0]-p[0], q[1]-p[1])
			if b != 0 {
				a -= b * complex(max(0, min(real(a/b), 1)), 0)
			}
			if math.Hypot(real(a), imag(a)) <= near {
				return true
			}
			inside = inside != ((p[1] > y) != (q[1] > y) && x < p[0]+(q[0]-p[0])*(y-p[1])/(q[1]-p[1]))
		}
	}
	return inside
}

func TestInsideAgreesWithARayFromEachCell(t *testing.T) {
	ground := survey.Ground{Map: volume.Map{Origin: [2]float64{5e5, 6e6}, Inline: [2]float64{20, 15}, Crossline: [2]float64{6, -8}}}
	box := volume.Box{Min: [3]int{2, 1, 0}, Max: [3]int{15, 20, 1}}
	for seed := range uint64(200) {
		rng, rings := rand.New(rand.NewPCG(seed, 0)), make([]Line, 1+seed%3)
		for n := range 5 * len(rings) {
			// Corners are on traces, near them or anywhere, and some are off the grid.
			x, y := ground.At(rng.IntN(20)-2, rng.IntN(26)-2)
			jitter := []float64{0, 0.15, 30, 0}[seed%4]
			rings[n/5] = append(rings[n/5], [2]float64{x + jitter*rng.Float64(), y + jitter*rng.Float64()})
		}
		region, err := Inside(rings, ground, box)
		var least volume.Box
		for cell := range box.Tiles(volume.Shape{1, 1, 1}) {
			var got [1]bool
			region.Mark(cell.Min[0], cell.Min[1], got[:])
			if x, y := ground.At(cell.Min[0], cell.Min[1]); got[0] != holds(rings, x, y, 0.1) {
				t.Fatalf("seed %d: cell %v is wrongly %v (%v)", seed, cell.Min, got[0], err)
			} else if got[0] {
				least = least.Union(cell)
			}
		}
		if region.Box != least {
			t.Fatalf("seed %d: the box is %v, not %v", seed, region.Box, least)
		}
	}
}
