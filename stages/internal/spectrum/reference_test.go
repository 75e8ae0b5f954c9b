package spectrum

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

type args = map[string]any

const dt = 0.004 // of a bare array

func list(values ...any) []any { return values }

func rickerAt(t, peak float64) float64 {
	x := (math.Pi * peak * t) * (math.Pi * peak * t)
	return (1 - 2*x) * math.Exp(-x)
}

// convolved returns x under a wavelet that is a function of the lag.
func convolved(x []float64, w func(lag int) float64) []float64 {
	y := make([]float64, len(x))
	for k := range y {
		for j, v := range x {
			y[k] += v * w(k-j)
		}
	}
	return y
}

// awkward returns coloured noise with a mute and a dead trace, in a plane that fills no
// whole number of lanes. Its traces lie at both ends of the range of amplitudes.
func awkward(n int) stagetest.Cube {
	noise := stagetest.Noise(volume.Shape{1, 19, n}, 1)
	return stagetest.New(noise.Shape, func(i, j, k int) float64 {
		if j == 5 || j%4 == 0 && k < n/4 {
			return 0
		}
		return []float64{1, 1e-25, 1e25}[j%3] * (noise.At(i, j, k) + 0.8*noise.At(i, j, k-1))
	})
}

// eachTrace holds every trace of got to a reference, within a share of its peak.
func eachTrace(t *testing.T, got, in stagetest.Cube, share float64, reference func(x []float64) []float64) {
	t.Helper()
	for j := range in.Shape[1] {
		want := reference(in.Samples(0, j))
		if off := floats.Distance(got.Samples(0, j), want, math.Inf(1)); !(off <= share*stagetest.Peak(want)) || floats.HasNaN(got.Samples(0, j)) {
			t.Fatalf("trace %d of %v is off by %g, where its peak is %g", j, in.Shape, off, stagetest.Peak(want))
		}
	}
}

func TestConvolveIsItsSum(t *testing.T) {
	stagetest.HoldTo(t, convolve(), args{"ricker": 25}, func(in stagetest.Cube, i, j int) (_, _ []float64) {
		x := in.Samples(i, j)
		return stagetest.Within(convolved(x, func(lag int) float64 { return rickerAt(dt*float64(lag), 25) }), 3e-6*stagetest.Peak(x))
	})
}

func TestDeconSolvesTheNormalEquations(t *testing.T) {
	for _, c := range []struct{ n, length, gap, first, last int }{{97, 10, 1, 0, 96}, {97, 7, 12, 30, 90}, {2, 1, 1, 0, 1}} {
		in := awkward(c.n)
		got := stagetest.Apply(t, decon(), args{"length": c.length, "gap": c.gap, "prewhiten": 1, "design": list(4*c.first, 4*c.last)}, in)
		eachTrace(t, got, in, 1e-4, func(x []float64) []float64 {
			window := x[c.first : c.last+1]
			r := func(lag int) float64 { return floats.Dot(window[lag:], window[:len(window)-lag]) }
			if r(0) == 0 {
				return x
			}
			matrix, right := mat.NewSymDense(c.length, nil), mat.NewVecDense(c.length, nil)
			for l := range c.length {
				for m := range l {
					matrix.SetSym(l, m, r(l-m)/r(0))
				}
				matrix.SetSym(l, l, 1.01)
				right.SetVec(l, r(c.gap+l)/r(0))
			}
			var a mat.VecDense
			if err := a.SolveVec(matrix, right); err != nil {
				t.Fatal(err)
			}
			return floats.SubTo(make([]float64, len(x)), x, convolved(x, func(lag int) float64 {
				if lag < c.gap || lag >= c.gap+c.length {
					return 0
				}
				return a.AtVec(lag - c.gap)
			}))
		})
	}
}

// whitened is a window's result, by a DFT of some size whose bins lie midway between the usual ones.
func whitened(x []float64, size int) []float64 {
	frequency := func(bin int) float64 { return (float64(bin) + 0.5) / float64(size) }
	spectrum, shaped := make([]complex128, size), make([]complex128, size)
	for bin := range size {
		for k, v := range x {
			spectrum[bin] += cmplx.Rect(v, -2*math.Pi*frequency(bin)*float64(k))
		}
	}
	power := make([]float64, size)
	for bin := range size {
		for m := -size / 2; m < size/2; m++ {
			power[bin] += max(1-math.Abs(float64(m))/float64(size)/dt/10, 0) * math.Pow(cmplx.Abs(spectrum[(bin+m+size)%size]), 2)
		}
	}
	y, energy := make([]float64, len(x)), 0.0
	if slices.Max(power) == 0 {
		return y
	}
	for bin, z := range spectrum {
		hertz := min(frequency(bin), 1-frequency(bin)) / dt
		shaped[bin] = z * complex(max(min((hertz-5)/5, (75-hertz)/15, 1), 0)/math.Sqrt(power[bin]+1e-3*slices.Max(power)), 0)
		energy += math.Pow(cmplx.Abs(shaped[bin]), 2) / float64(size)
	}
	for k := range y {
		for bin, z := range shaped {
			y[k] += real(z*cmplx.Rect(1, 2*math.Pi*frequency(bin)*float64(k))) / float64(size) * math.Sqrt(floats.Dot(x, x)/energy)
		}
	}
	return y
}

func TestWhitenIsItsFormula(t *testing.T) {
	in := awkward(64)
	eachTrace(t, stagetest.Apply(t, whiten(), args{"band": list(10, 60)}, in), in, 2e-5, func(x []float64) []float64 { return whitened(x, 128) })

	const window = 32
	in = awkward(75)
	eachTrace(t, stagetest.Apply(t, whiten(), args{"band": list(10, 60), "window": window}, in), in, 2e-5, func(x []float64) []float64 {
		taper, padded := make([]float64, window), slices.Concat(make([]float64, window/2), x, make([]float64, window))
		for k := range taper {
			taper[k] = math.Sin(math.Pi * (float64(k) + 0.5) / window)
		}
		sum := make([]float64, len(padded))
		for start := 0; start+window <= len(padded); start += window / 2 {
			y := whitened(floats.MulTo(make([]float64, window), padded[start:][:window], taper), window)
			floats.Add(sum[start:][:window], floats.MulTo(y, y, taper))
		}
		return sum[window/2:][:len(x)]
	})
}

// Away from the ends of a trace, a tone comes out with the response at its own frequency.
func TestQCompensateGivesATonesGainAndPhase(t *testing.T) {
	const q, n = 50.0, 400
	hertz := func(j int) float64 { return 15 + 17*float64(j) }
	in := stagetest.New(volume.Shape{1, 6, n}, func(_, j, k int) float64 { return math.Cos(2 * math.Pi * hertz(j) * dt * float64(k)) })
	for _, c := range []struct {
		only             any
		reference, first float64
	}{{nil, 125, 0}, {"phase", 125, 0}, {"amplitude", 125, 0}, {nil, 30, 0}, {nil, 10000, 0}, {nil, 125, 900}, {nil, 125, -402}} {
		geometry := volume.Numbered(in.Shape)
		geometry.Samples.First = c.first
		s, err := build(args{"q": q, "only": c.only, "reference": c.reference}, "q_compensate", geometry)
		if err != nil {
			t.Fatal(err)
		}
		got := run(t, s, in)
		for j := range in.Shape[1] {
			f := hertz(j)
			for k := 40; k < n-120; k++ {
				slowness, time := math.Pow(f/c.reference, -1/(math.Pi*q)), max(c.first/1000+dt*float64(k), 0)
				loss, e := math.Exp(-math.Pi*f*slowness*time/q), 1/(4*10*9.0)
				gain, turn := (loss+e)/(loss*loss+e), 2*math.Pi*f*(slowness-1)*time
				switch c.only {
				case "phase":
					gain = 1
				case "amplitude":
					turn = 0
				}
				if want := gain * math.Cos(2*math.Pi*f*dt*float64(k)+turn); !(math.Abs(got.At(0, j, k)-want) < 0.03*gain+0.03) {
					t.Fatalf("%+v: sample %d of %gHz is %g, want %g", c, k, f, got.At(0, j, k), want)
				}
			}
		}
	}
}
