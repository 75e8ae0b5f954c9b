package spectrum

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func build(a args, name string, inputs ...volume.Geometry) (*stages.Stage, error) {
	return stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: name, Args: a}, inputs...)
}

// run returns a stage's result, which must not depend on how it is tiled.
func run(t *testing.T, s *stages.Stage, inputs ...stagetest.Cube) stagetest.Cube {
	t.Helper()
	whole, err := stagetest.Run(s, inputs[0].Shape[1], 1, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	if tiled, err := stagetest.Run(s, 5, 1, inputs...); err != nil || !slices.Equal(tiled.Data, whole.Data) {
		t.Fatalf("tiling changes the result; error %v", err)
	}
	return whole
}

func apply(t *testing.T, op stages.Operator, a args, inputs ...stagetest.Cube) stagetest.Cube {
	t.Helper()
	s, err := stagetest.Build(op, a, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return run(t, s, inputs...)
}

func all(c stagetest.Cube) (x []float64) {
	for _, v := range c.Data {
		x = append(x, float64(v))
	}
	return x
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestMatchFindsTheFilterDespiteMutesAndGaps(t *testing.T) {
	noise := stagetest.Noise(volume.Shape{3, 20, 200}, 2)
	for _, scale := range [][2]float64{{1, 1}, {1e-25, 1e-20}, {1e25, 1}} {
		in := stagetest.New(noise.Shape, func(i, j, k int) float64 { return scale[0] * noise.At(i, j, k) })
		filtered := func(i, j, k int) float64 { return scale[1] * (2*noise.At(i, j, k-2) - noise.At(i, j, k+1)) }
		to := stagetest.New(noise.Shape, func(i, j, k int) float64 {
			if k < 30+j {
				return 0
			}
			return filtered(i, j, k)
		}).Without(func(_, j int) bool { return j == 3 })
		got := apply(t, match(), args{"to": "base", "length": 21}, in, to)
		for k := 10; k < 190; k++ { // in the other's mute too
			if want := filtered(1, 7, k); !(math.Abs(got.At(1, 7, k)-want) < 0.05*scale[1]) {
				t.Fatalf("at scales of %g, sample %d is %g, want %g", scale, k, got.At(1, 7, k), want)
			}
		}
	}
}

func TestMatchRefusesVolumesThatNeverMeet(t *testing.T) {
	half := func(upper bool) stagetest.Cube {
		return stagetest.New(volume.Shape{1, 2, 60}, func(_, _, k int) float64 { return map[bool]float64{upper: 1}[k < 30] })
	}
	s, err := stagetest.Build(match(), args{"to": "base"}, half(true), half(false))
	if err == nil {
		_, err = stagetest.Run(s, 2, 60, half(true), half(false))
	}
	if err == nil || !strings.Contains(err.Error(), "base: it has no live samples") {
		t.Errorf("got %v", err)
	}
}

func TestSilenceStaysSilent(t *testing.T) {
	zeros := stagetest.New(volume.Shape{1, 3, 60}, func(_, _, _ int) float64 { return 0 })
	for _, got := range []stagetest.Cube{
		apply(t, match(), args{"to": "base"}, zeros, zeros),
		apply(t, colouredInversion(), args{"band": list(10, 60), "slope": -0.7}, zeros),
	} {
		if !slices.Equal(got.Data, zeros.Data) {
			t.Errorf("zeros become %v", got.Data)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	g, trace := volume.Numbered(volume.Shape{1, 1, 90}), stagetest.Noise(volume.Shape{1, 1, 90}, 1).Data
	m, _ := build(args{"to": "base"}, "match", g, g)
	c, _ := build(args{"band": list(10, 60), "slope": -1}, "coloured_inversion", g)
	for _, sweep := range slices.Concat(m.Sweeps, c.Sweeps) {
		tally, traces, scratch := stages.Tally{Sums: make([]int64, sweep.Sums)}, [][]float32{trace, trace}, make([]float32, sweep.Scratch)
		if n := testing.AllocsPerRun(2, func() { sweep.AddAll(tally, 0, 0, traces, nil, scratch) }); n > 0 {
			t.Errorf("a sweep allocates %g times a trace", n)
		}
	}
	stagetest.Apply(t, convolve(), args{"ricker": 30}, awkward(50))
	stagetest.Apply(t, qCompensate(), args{"q": 80}, awkward(40))
}

// rock is the logarithm of an impedance whose amplitude spectrum is 0.02·f^-0.7 from 2 to
// 110 Hz, seen through a filter of gain and phase.
func rock(seed uint64, filter func(hertz float64) (gain, turn float64)) func(t float64) float64 {
	const step = 0.5 // Hz, so that it repeats in 2 s
	phases := stagetest.Noise(volume.Shape{1, 1, 220}, seed).Data
	var gains, turns [220]float64
	for n := 4; n < len(phases); n++ {
		gains[n], turns[n] = filter(step * float64(n))
		gains[n] *= 0.02 * math.Pow(step*float64(n), -0.7) * 2 * math.Sqrt(step)
	}
	return func(t float64) (sum float64) {
		for n, phase := range phases {
			sum += gains[n] * math.Cos(2*math.Pi*step*float64(n)*t+100*float64(phase)+turns[n])
		}
		return sum
	}
}

// logOf returns a LAS file of 2 s through rock, in feet, with a few nulls.
func logOf(impedance func(t float64) float64) string {
	var b strings.Builder
	b.WriteString("~V\nVERS. 2.0:\n~W\nNULL. -999.25:\n~C\nDEPT.FT :\nRHOB.G/C3 :\nDT.US/F :\n~A\n")
	for n, depth := 0, 1000.0; n < 2000; n++ {
		z := impedance(0.001 * float64(n))
		speed, density := 9000*math.Exp(0.75*z), 2.3*math.Exp(0.25*z)
		if n%500 == 0 {
			density = -999.25
		}
		depth += speed * 0.0005
		fmt.Fprintf(&b, "%.3f %.4f %.3f\n", depth, density, 1e6/speed)
	}
	return b.String()
}

func TestColouredInversionGivesBandLimitedImpedance(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.las", logOf(rock(98, func(float64) (_, _ float64) { return 1, 0 })))
	write(t, "b.las", logOf(rock(99, func(float64) (_, _ float64) { return 1, 0 })))
	section := func(filter func(float64) (_, _ float64)) stagetest.Cube {
		var traces [4]func(float64) float64
		for j := range traces {
			traces[j] = rock(uint64(j), filter)
		}
		return stagetest.New(volume.Shape{1, len(traces), 500}, func(_, j, k int) float64 { return traces[j](dt * float64(k)) })
	}
	seismic := section(func(f float64) (_, _ float64) { return 1e4 * f * f * math.Exp(-f*f/2500), math.Pi / 2 })
	truth := all(section(func(f float64) (_, _ float64) { return max(min((f-5)/5, (75-f)/15, 1), 0), 0 }))

	got := all(apply(t, colouredInversion(), args{"band": list(10, 60), "well": list("a.las", "b.las")}, seismic))
	if r, kept := stat.Correlation(got, truth, nil), floats.Dot(got, truth)/floats.Dot(truth, truth); r < 0.97 || math.Abs(kept-1) > 0.1 {
		t.Errorf("with wells, the correlation is %g and the amplitude %g of the truth", r, kept)
	}
	got = all(apply(t, colouredInversion(), args{"band": list(10, 60), "slope": -0.7}, seismic))
	if r, level := stat.Correlation(got, truth, nil), floats.Norm(got, 2)/floats.Norm(all(seismic), 2); r < 0.97 || math.Abs(level-1) > 0.03 {
		t.Errorf("with a slope, the correlation is %g and the RMS %g of the input's", r, level)
	}
}

func TestSenselessParametersAreRefused(t *testing.T) {
	g := volume.Numbered(volume.Shape{2, 2, 100})
	depth, long := g, volume.Numbered(volume.Shape{2, 2, 60000})
	depth.Samples.Unit = volume.Metres
	for _, c := range []struct {
		name string
		args args
		on   volume.Geometry
		want string
	}{
		{"whiten", args{"band": list(10, 130)}, g, "band: 130Hz must be at most the Nyquist"},
		{"whiten", args{"band": list(10, 20, 30)}, g, "two frequencies or four"},
		{"whiten", args{"band": list(60, 10)}, g, "must rise"},
		{"whiten", args{"band": list(5, 30, 20, 40)}, g, "must rise"},
		{"whiten", args{"band": list(10, 20), "window": "40ms"}, g, "a window of 40ms resolves only 25Hz"},
		{"whiten", args{"band": list(10, 60), "smooth": 200}, g, "smooth: 200Hz"},
		{"whiten", args{"band": list(10, 60)}, depth, "needs time data"},
		{"q_compensate", args{"q": 80}, depth, "needs time data"},
		{"q_compensate", args{"q": 10}, long, "too large a filter"},
		{"q_compensate", args{"q": 80, "max_gain": 0}, g, "max_gain: must be"},
		{"decon", args{"length": 160}, g, "a trace has only 100"},
		{"decon", args{"gap": "1ms"}, g, "gap: must be"},
		{"decon", args{"design": list("300ms", "2s")}, g, "holds 25 samples"},
		{"convolve", args{}, g, "needs a file"},
		{"convolve", args{"ricker": 25, "wavelet": "w.txt"}, g, "remove one"},
		{"convolve", args{"ricker": 126}, g, "Nyquist"},
		{"coloured_inversion", args{"band": list(10, 60)}, g, "needs a LAS file"},
		{"coloured_inversion", args{"band": list(10, 60), "slope": -1, "well": "a.las"}, g, "remove one"},
		{"coloured_inversion", args{"band": list(10, 60), "slope": -1, "sonic": "DT"}, g, "there is no `well`"},
		{"coloured_inversion", args{"band": list(10, 60), "slope": -1, "design": list("1s", "2s")}, g, "holds 0 samples"},
	} {
		if _, err := build(c.args, c.name, c.on); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.name, c.args, err, c.want)
		}
	}
}

func BenchmarkOperators(b *testing.B) {
	b.Run("whiten", func(b *testing.B) {
		stagetest.TimeRolling(b, whiten(), args{"band": list(10, 60), "window": "500ms"}, 48, 500)
	})
	b.Run("q_compensate", func(b *testing.B) { stagetest.TimeRolling(b, qCompensate(), args{"q": 80}, 48, 500) })
	b.Run("decon", func(b *testing.B) { stagetest.TimeRolling(b, decon(), nil, 48, 500) })
	b.Run("convolve", func(b *testing.B) { stagetest.TimeRolling(b, convolve(), args{"ricker": 25}, 48, 500) })
}
