package gridding

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

var turned = survey.Ground{Map: volume.Map{Inline: [2]float64{20, 15}, Crossline: [2]float64{-7.5, 10}}}

func plane(i, j float64) float64 { return 1000 + 0.5*i - 0.25*j }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func raster(t *testing.T, rows, cols int, value func(i, j int) float64) *Raster {
	r, err := NewRaster(volume.Shape{rows, cols, 1}, t.TempDir())
	check(t, err)
	t.Cleanup(func() { r.Close() })
	values := make([]float32, rows*cols)
	for n := range values {
		values[n] = float32(value(n/cols, n%cols))
	}
	check(t, r.Write(0, 0, values))
	return r
}

func planeWhere(present func(i, j int) bool) func(i, j int) float64 {
	return func(i, j int) float64 {
		if present(i, j) {
			return plane(float64(i), float64(j))
		}
		return math.NaN()
	}
}

func nothing(int, int) float64 { return math.NaN() }

func expect(t *testing.T, r *Raster, want func(i, j int) float64) {
	t.Helper()
	var all tile
	check(t, all.load(t.Context(), r, r.shape.Box()))
	for n, got := range all.values {
		if v := want(n/r.shape[1], n%r.shape[1]); empty(got) != math.IsNaN(v) || math.Abs(float64(got)-v) > 1e-3 {
			t.Fatalf("cell (%d, %d) has %v, not %v", n/r.shape[1], n%r.shape[1], got, v)
		}
	}
}

func TestTrianglesHaveEmptyCirclesAndTileTheHull(t *testing.T) {
	for seed := range uint64(300) {
		// Few places make for many collinear and cocircular points.
		rng, places := rand.New(rand.NewPCG(seed, 0)), []int32{2, 4, 8, 1024}[seed%4]
		step := vertexRange / places
		points := []vertex{{x: 0, y: 0}, {x: 0, y: places * step}, {x: places * step, y: 0}, {x: places * step, y: places * step}}
		for range rng.IntN(50) {
			points = append(points, vertex{x: rng.Int32N(places+1) * step, y: rng.Int32N(places+1) * step})
		}
		slices.SortFunc(points, func(a, b vertex) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })
		points = slices.Compact(points)
		var at []complex128
		for n, p := range points {
			points[n].pick, at = int32(n), append(at, complex(float64(p.x/step), float64(p.y/step)))
		}
		norm, covered := func(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }, 0.0
		new(mesh).triangulate(points, func(a, b, c int32) {
			u, v := at[b]-at[a], at[c]-at[a]
			twice := real(u)*imag(v) - imag(u)*real(v)
			centre := (complex(norm(u), 0)*v - complex(norm(v), 0)*u) / complex(0, 2*twice)
			if covered += twice / 2; slices.ContainsFunc(at, func(p complex128) bool { return norm(p-at[a]-centre) < norm(centre)*(1-1e-12) }) {
				t.Fatalf("seed %d: a point lies in the circle of %v, %v and %v", seed, at[a], at[b], at[c])
			}
		})
		if covered != float64(places*places) {
			t.Fatalf("seed %d: the triangles cover %v of %v", seed, covered, places*places)
		}
	}
}

func TestManyShuffledPicksAreInterpolatedWithoutSeams(t *testing.T) {
	r, rng := raster(t, 140, 270, nothing), rand.New(rand.NewPCG(1, 0))
	picks, err := NewPicks(r)
	check(t, err)
	defer picks.Close()
	for _, n := range rng.Perm(160 * 300) { // more than are triangulated at once
		if i, j := float64(n/300)-9.6, float64(n%300)-9.7; i < 100 {
			check(t, picks.Add(i, j, plane(i, j)))
		}
	}
	limit, err := r.Interpolate(t.Context(), picks, turned)
	if check(t, err); math.Abs(limit-1.5*math.Hypot(25, 12.5)) > 0.01 {
		t.Errorf("the limit is %v", limit)
	}
	expect(t, r, planeWhere(func(i, _ int) bool { return i < 100 }))
}

func TestFillSpansWhatItMayAmongManyCells(t *testing.T) {
	hole := func(i, j int) bool { return i > 30 && i < 270 && j > 40 && j < 260 }
	mesh := planeWhere(func(i, j int) bool { return (i%3 == 0 || j%4 == 0) && !hole(i, j) })
	r := raster(t, 391, 301, mesh)
	check(t, r.Fill(t.Context(), turned, 100))
	expect(t, r, func(i, j int) float64 {
		var got [1]float32 // triangles cut the hole's corners
		if check(t, r.Read(i, j, got[:])); hole(i, j) && (min(i-30, 270-i) > 4 || min(j-40, 260-j) > 8 || empty(got[0])) {
			return math.NaN()
		}
		return plane(float64(i), float64(j))
	})
	r = raster(t, 391, 301, mesh)
	check(t, r.Fill(t.Context(), turned, math.Inf(1)))
	expect(t, r, planeWhere(func(int, int) bool { return true }))
}

func TestFillAllTakesTheNearestOutsideTheHull(t *testing.T) {
	r := raster(t, 140, 50, planeWhere(func(i, j int) bool { return i >= 10 && i <= 20 && j >= 5 && j <= 30 && i != 15 }))
	check(t, r.Fill(t.Context(), turned, math.Inf(1)))
	expect(t, r, func(i, j int) float64 { return plane(float64(min(max(i, 10), 20)), float64(min(max(j, 5), 30))) })
}

func TestFillBridgesTheGapsOfALine(t *testing.T) {
	r := raster(t, 1, 300, planeWhere(func(_, j int) bool { return j%10 == 0 && j != 200 }))
	check(t, r.Fill(t.Context(), turned, 125))
	expect(t, r, planeWhere(func(_, j int) bool { return j <= 190 || j >= 210 && j <= 290 }))
}

func TestAFineGridIsReadInParts(t *testing.T) {
	nodes, r := raster(t, 500, 500, planeWhere(func(int, int) bool { return true })), raster(t, 40, 40, nothing)
	index := func(i, j int) (a, b float64) { return 13.25*float64(i) + 0.5*float64(j), 12.5 * float64(j) }
	check(t, r.Resample(t.Context(), nodes, index))
	expect(t, r, func(i, j int) float64 {
		if a, b := index(i, j); a <= 499 {
			return plane(a, b)
		}
		return math.NaN()
	})
}
