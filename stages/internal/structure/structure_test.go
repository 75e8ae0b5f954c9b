package structure

import (
	"math"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func allZero(x []float32) bool {
	return !slices.ContainsFunc(x, func(v float32) bool { return v != 0 })
}

func TestZerosGiveZeros(t *testing.T) {
	zeros := stagetest.New(volume.Shape{3, 4, 20}, func(_, _, _ int) float64 { return 0 })
	for _, op := range Operators() {
		cases := []map[string]any{nil}
		for _, output := range op.Params[0].Choices {
			if output != "bearing" {
				cases = append(cases, map[string]any{"output": output})
			}
		}
		for _, args := range cases {
			if got := stagetest.Apply(t, op, args, zeros).Data; !allZero(got) {
				t.Errorf("%s %v gives %v", op.Name, args, got)
			}
		}
	}
}

func TestSobel(t *testing.T) {
	for _, shape := range []volume.Shape{{4, 5, 37}, {1, 2, 601}} {
		x := stagetest.Noise(shape, 1)
		for _, axes := range [][]any{{0, 1}, {2}, {0, 1, 2}, {1, 1}} {
			want := stagetest.New(shape, func(i, j, k int) (length float64) {
				for axis, g := range gradientAt(x, i, j, k, []float64{-1, 0, 1}, []float64{1, 2, 1}) {
					if slices.Contains(axes, any(axis)) {
						length = math.Hypot(length, g)
					}
				}
				return length
			})
			stagetest.Near(t, stagetest.Apply(t, sobel(), map[string]any{"axes": axes}, x), want, 1e-5)
		}
	}
}

func TestGradientMagnitude(t *testing.T) {
	x := stagetest.Noise(volume.Shape{4, 5, 37}, 1)
	for _, sigma := range [][]any{{1., 1., 1.}, {0.1, 0.6, 2.}} {
		var taps [3][3][]float64
		each(volume.Shape{1, 3, 3}, func(_, along, axis int) { taps[along][axis] = stagetest.Bell(sigma[axis].(float64), 4, axis == along) })
		want := stagetest.New(x.Shape, func(i, j, k int) (length float64) {
			for _, f := range taps {
				length = math.Hypot(length, x.Correlate(i, j, k, f))
			}
			return length
		})
		stagetest.Near(t, stagetest.Apply(t, gradientMagnitude(), map[string]any{"sigma": sigma}, x), want, 1e-5)
	}
}

func TestCurvature(t *testing.T) {
	for _, shape := range []volume.Shape{{6, 7, 25}, {2, 3, 25}} {
		x := wavyLayers(shape, 0.1, 1, 0)
		systems, bell := eigensystems(x, [3]int{5, 5, 9}), stagetest.Bell(0.7, 4, false)
		blurred := func(axis int) stagetest.Cube {
			slopes := stagetest.New(shape, func(i, j, k int) float64 { return systems[(i*shape[1]+j)*shape[2]+k].slope(axis, 2) })
			return stagetest.New(shape, func(i, j, k int) float64 { return slopes.Correlate(i, j, k, [3][]float64{bell, bell, bell}) })
		}
		ps, qs := blurred(0), blurred(1)
		for _, output := range curvature().Params[0].Choices {
			want := stagetest.New(shape, func(i, j, k int) float64 {
				d := func(u stagetest.Cube, di, dj int) float64 {
					i0, j0, i1, j1 := max(i-di, 0), max(j-dj, 0), min(i+di, shape[0]-1), min(j+dj, shape[1]-1)
					return (u.At(i1, j1, k) - u.At(i0, j0, k)) / float64(max(i1-i0+j1-j0, 1))
				}
				p, q, a, b, c := ps.At(i, j, k), qs.At(i, j, k), d(ps, 1, 0), d(qs, 0, 1), (d(ps, 0, 1)+d(qs, 1, 0))/2
				w := 1 + p*p + q*q
				return map[string]float64{
					"most_positive": (a+b)/2 + math.Hypot((a-b)/2, c),
					"most_negative": (a+b)/2 - math.Hypot((a-b)/2, c),
					"mean":          (a*(1+q*q) + b*(1+p*p) - 2*c*p*q) / (2 * math.Pow(w, 1.5)),
					"gaussian":      (a*b - c*c) / (w * w),
				}[output]
			})
			stagetest.Near(t, stagetest.Apply(t, curvature(), map[string]any{"output": output, "sigma": 0.7}, x), want, 1e-4)
		}
	}
}

func TestADomeHasPositiveCurvature(t *testing.T) {
	dome := stagetest.New(volume.Shape{21, 21, 31}, func(i, j, k int) float64 {
		return math.Cos(0.5 * (float64(k) - 0.01*float64((i-10)*(i-10)+(j-10)*(j-10))))
	})
	if got := stagetest.Apply(t, curvature(), map[string]any{"output": "mean"}, dome).At(10, 10, 15); math.Abs(got-0.02) > 0.001 {
		t.Errorf("the mean curvature is %g, want 0.02", got)
	}
}

func BenchmarkStructure(b *testing.B) {
	stagetest.TimeDefaults(b, Operators())
	b.Run("long", func(b *testing.B) { stagetest.TimeRolling(b, gst3d(), nil, 48, 1501) })
	b.Run("coherence", func(b *testing.B) { stagetest.TimeRolling(b, gst3d(), map[string]any{"output": "coherence"}, 48, 400) })
	b.Run("wide", func(b *testing.B) { stagetest.TimeRolling(b, gst3d(), map[string]any{"size": []any{5, 5, 9}}, 48, 400) })
}
