package noise

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func taper(n, size int) float64 { return math.Sin(math.Pi * (float64(n) + 0.5) / float64(size)) }

// onePatch runs fx_decon on a survey that is one patch, under the weights of an inner one.
func onePatch(t *testing.T, x stagetest.Cube, with args) stagetest.Cube {
	s, err := stagetest.Build(fxDecon(), with, x)
	if err != nil {
		t.Fatal(err)
	}
	step := s.Steps[0]
	in, out := stages.Cube{Shape: x.Shape.Box().Grow(step.Halo).Shape()}, x
	in.Data, out.Data = make([]float32, in.Shape.Voxels()), poison(len(x.Data))
	p := &stages.Patch{In: []stages.Cube{in}, Out: []stages.Cube{{Data: out.Data, Shape: x.Shape}}, Scratch: poison(step.Patches.Scratch)}
	for n := range in.Shape[0] * in.Shape[1] {
		a, b := n/in.Shape[1], n%in.Shape[1]
		if p.Live = append(p.Live, inside(x, a-step.Halo[0], b-step.Halo[1])); p.Live[n] {
			copy(in.Trace(a, b), x.Trace(a-step.Halo[0], b-step.Halo[1]))
		}
	}
	for axis, size := range x.Shape {
		for n := range size {
			p.Weights[axis] = append(p.Weights[axis], float32(math.Pow(taper(n, size), 2)))
		}
	}
	if testing.AllocsPerRun(1, func() { err = step.Patches.Run(p) }) > 0 || err != nil {
		t.Errorf("a patch allocates, or fails with %v", err)
	}
	return out.Without(x.Absent)
}

// solve returns the solution of a system whose last column is its right side.
func solve(rows [][]complex128) (x []complex128) {
	for p, pivot := range rows {
		for r, row := range rows {
			for c, multiple := p, row[p]/pivot[p]; r != p && c < len(row); c++ {
				row[c] -= multiple * pivot[c]
			}
		}
	}
	for r, row := range rows {
		x = append(x, row[len(rows)]/row[r])
	}
	return x
}

// predicted is the method as it is written, in complex numbers and with no symmetry used.
func predicted(x stagetest.Cube, reach [2]int, share func(frequency float64) float64) stagetest.Cube {
	type place [2]int
	samples, lags := x.Shape[2], []place{}
	for a := -reach[0]; a <= reach[0]; a++ {
		for b := -reach[1]; b <= reach[1]; b++ {
			if a != 0 || b != 0 {
				lags = append(lags, place{a, b})
			}
		}
	}
	spectrum := func(f float64) map[place]complex128 {
		values := map[place]complex128{}
		for n, v := range x.Data {
			if p, k := (place{n / samples / x.Shape[1], n / samples % x.Shape[1]}), n%samples; x.Has(p[0], p[1]) {
				values[p] += complex(float64(v)*taper(k, samples), 0) * turn(-f*float64(k))
			}
		}
		return values
	}
	lateral := func(p place) float64 { return taper(p[0], x.Shape[0]) * taper(p[1], x.Shape[1]) }
	y := make([]float64, len(x.Data))
	for bin := range samples / 2 {
		f, r := (float64(bin)+0.5)/float64(samples), map[place]complex128{}
		for n, weight := range []float64{1, 2, 1} {
			values := spectrum(f + float64(n-1)/float64(samples))
			for p, u := range values {
				for q, v := range values {
					r[place{p[0] - q[0], p[1] - q[1]}] += complex(weight*lateral(p)*lateral(q), 0) * u * cmplx.Conj(v)
				}
			}
		}
		r[place{}] *= 1.05
		rows := make([][]complex128, len(lags))
		for n, l := range lags {
			for _, m := range append(slices.Clip(lags), place{}) {
				rows[n] = append(rows[n], r[place{l[0] - m[0], l[1] - m[1]}])
			}
		}
		taps, values := solve(rows), spectrum(f)
		for p, own := range values {
			var sum complex128
			for n, l := range lags {
				term := taps[n] * values[place{p[0] - l[0], p[1] - l[1]}]
				if sum += term; !inside(x, p[0]+l[0], p[1]+l[1]) {
					sum += term
				}
			}
			sum = own + complex(share(f), 0)*(sum-own)
			for k := range samples {
				y[(p[0]*x.Shape[1]+p[1])*samples+k] += 2 * real(sum*turn(f*float64(k))) / float64(samples) / taper(k, samples)
			}
		}
	}
	return stagetest.New(x.Shape, func(i, j, k int) float64 { return y[(i*x.Shape[1]+j)*samples+k] })
}

func noisyLayers(shape volume.Shape) stagetest.Cube {
	noise := stagetest.Noise(shape, 1)
	return stagetest.New(shape, func(i, j, k int) float64 {
		return noise.At(i, j, k) + 2*math.Sin(0.7*float64(k)+0.4*float64(i)-0.9*float64(j))
	})
}

func TestFXDeconMatchesItsDefinition(t *testing.T) {
	all := func(float64) float64 { return 1 }
	band := func(f float64) float64 { return max(min((250*f-10)/10, (50-250*f)/10, 1), 0) }
	for _, c := range []struct {
		shape volume.Shape
		args  args
		reach [2]int
		share func(float64) float64
	}{
		{volume.Shape{5, 7, 32}, args{"size": 32}, [2]int{2, 2}, all},
		{volume.Shape{2, 11, 32}, args{"size": 32, "reach": 3, "band": []any{20, 40}}, [2]int{1, 3}, band},
		{volume.Shape{1, 17, 64}, nil, [2]int{0, 4}, all},
		{volume.Shape{11, 1, 96}, args{"size": []any{24, 1, 96}}, [2]int{4, 0}, all},
	} {
		for _, x := range []stagetest.Cube{noisyLayers(c.shape), noisyLayers(c.shape).Without(holes)} {
			stagetest.Near(t, onePatch(t, x, c.args), predicted(x, c.reach, c.share), 1e-4)
		}
	}
}

func TestFXDeconTakesAnyAmplitude(t *testing.T) {
	x := noisyLayers(volume.Shape{6, 9, 64})
	y := onePatch(t, x, nil)
	for _, gain := range []float64{0, 1e-30, 1e30} {
		times := func(c stagetest.Cube) stagetest.Cube {
			return stagetest.New(c.Shape, func(i, j, k int) float64 { return gain * c.At(i, j, k) })
		}
		stagetest.Near(t, onePatch(t, times(x), nil), times(y), 1e-4)
	}
}
