package kernels

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/kernels/internal/fft"
)

// pulse is a Ricker wavelet of 25 Hz, at a time in seconds.
func pulse(t float64) float64 {
	phase := math.Pi * 25 * t
	a := phase * phase
	return (1 - 2*a) * math.Exp(-a)
}

// sampledGather returns traces of 4 ms from a time, and offsets 100 apart from 0.
func sampledGather(fold, samples int, first float64, f func(x, t float64) float64) (Plane, []float32) {
	p, offsets := Plane{make([]float32, fold*wholeLines(samples)), fold, samples, wholeLines(samples)}, make([]float32, fold)
	for n := range fold {
		offsets[n] = float32(100 * n)
		for k := range samples {
			p.Row(n)[k] = float32(f(float64(offsets[n]), first+0.004*float64(k)))
		}
	}
	return p, offsets
}

func poisoned(n int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, n) }

func TestMoveoutBothWays(t *testing.T) {
	const samples, first, offset = 301, 0.1, 900.0
	wave := func(t float64) float64 { return math.Sin(170*t) + 0.5*math.Cos(310*t) }
	speed := func(t float64) float64 { return 1800 + 500*t }
	arrival := func(t float64) float64 { return math.Hypot(t, offset/speed(t)) }
	trace := func(f func(float64) float64) []float32 {
		p, _ := sampledGather(1, samples, first, func(_, t float64) float64 { return f(t) })
		return p.Row(0)
	}
	recorded, flat := trace(wave), trace(func(t float64) float64 { return wave(arrival(t)) })
	onEachFamily(t, func(t *testing.T) {
		m, got := Moveout{Samples: samples, First: first, Interval: 0.004, Stretch: 0.4}, poisoned(samples)
		scratch, top := poisoned(m.Scratch()), 0
		m.SetVelocity(trace(speed), scratch)
		m.Apply(got, recorded, -offset, scratch)
		for k, v := range got {
			at := first + 0.004*float64(k)
			muted, past := (arrival(at)-arrival(at-0.004))*1.4 < 0.004, arrival(at)-(first+0.004*(samples-1))
			if muted {
				top = k + 1
			}
			if (muted || past > 0) && v != 0 || !muted && past < -0.016 && !(math.Abs(float64(v-flat[k])) < 0.005) {
				t.Fatalf("sample %d is %g, against %g unmuted", k, v, flat[k])
			}
		}
		if m.Apply(got, recorded, 0, scratch); !slices.Equal(got, recorded) {
			t.Error("a trace of no offset is changed")
		}
		m.Inverse = true
		m.Apply(got, flat, offset, scratch)
		for k, v := range got {
			if early := first+0.004*float64(k) < arrival(first+0.004*float64(top)); early && v != 0 || !early && !(math.Abs(float64(v-recorded[k])) < 0.005) {
				t.Fatalf("undone, sample %d is %g, against %g", k, v, recorded[k])
			}
		}
	})
}

func TestReadingAnywhereKeepsMutes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	wave := func(at float64) float64 { return 2 + math.Sin(at) }
	trace, at, got := make([]float32, 200), make([]float32, 333), poisoned(333)
	for k := 50; k < len(trace); k++ {
		trace[k] = float32(wave(float64(k)))
	}
	for k := range at {
		at[k] = 240*random.Float32() - 20
	}
	onEachFamily(t, func(t *testing.T) {
		readLive(got, trace, at, poisoned(Moveout{Samples: 200}.Scratch()))
		for k, p := range at {
			if (p < 49 || p > 199.01) && got[k] != 0 || p > 53 && p < 195 && !(math.Abs(float64(got[k])-wave(float64(p))) < 0.003) {
				t.Fatalf("at %g it reads %g", p, got[k])
			}
		}
		// A position gives the same bits alone as among neighbours, however fast they rise.
		scratch := poisoned(Moveout{Samples: 200}.Scratch())
		for _, rise := range []float32{0.7, 1.6, 4.1} {
			ramp, together, alone := make([]float32, 37), poisoned(37), poisoned(37)
			AddRamp(ramp, 45.3, rise)
			readLive(together, trace, ramp, scratch)
			for k := range ramp {
				readLive(alone[k:k+1], trace, ramp[k:], scratch)
			}
			if !slices.Equal(together, alone) {
				t.Errorf("rising by %g, it reads %v together and %v alone", rise, together, alone)
			}
		}
	})
}

func TestSemblanceAgainstItsFormula(t *testing.T) {
	const samples, first = 150, 0.2
	random := rand.New(rand.NewPCG(2, 2))
	traces, offsets := sampledGather(12, samples, first, func(_, _ float64) float64 { return random.NormFloat64() + 1 })
	offsets[0] = -37
	s := &VelocityScan{Samples: samples, First: first, Interval: 0.004, Velocities: []float64{1511, 2022, 2533}, Window: 5, Stretch: 0.5}
	terms := func(k int, v float64) (top, bottom float64) {
		var n, sum, squares float64
		for j, x := range offsets {
			t0 := first + 0.004*float64(k)
			at := math.Hypot(t0, float64(x)/v)
			if whole, part := math.Modf((at - first) / 0.004); k >= 0 && k < samples && at <= 1.5*t0 && whole < samples {
				row := append(slices.Clone(traces.Row(j)), 0)
				y := float64(row[int(whole)])*(1-part) + float64(row[int(whole)+1])*part
				n, sum, squares = n+1, sum+y, squares+y*y
			}
		}
		return sum * sum, max(n, 4) * squares
	}
	onEachFamily(t, func(t *testing.T) {
		got := Plane{poisoned(3 * samples), 3, samples, samples}
		s.Semblance(got, traces, offsets, poisoned(s.Scratch(12)))
		for n, v := range s.Velocities {
			for k := range samples {
				var top, bottom float64
				for d := -2; d <= 2; d++ {
					a, b := terms(k+d, v)
					top, bottom = top+a, bottom+b
				}
				if !(math.Abs(float64(got.Row(n)[k])-top/bottom) < 1e-3) {
					t.Fatalf("at %g m/s sample %d is %g, want %g", v, k, got.Row(n)[k], top/bottom)
				}
			}
		}
	})
}

func TestAScanPicksTheTrueVelocity(t *testing.T) {
	speed := func(t float64) float64 { return 1800 + 600*t }
	traces, offsets := sampledGather(16, 400, 0, func(x, t float64) (sum float64) {
		for _, t0 := range []float64{0.5, 0.7, 0.9, 1.1, 1.3} {
			sum += pulse(t - math.Hypot(t0, x/speed(t0)))
		}
		return sum + 0.02*math.Sin(1e4*t*(x+t))
	})
	s := &VelocityScan{Samples: 400, Interval: 0.004, Window: 11, Stretch: 0.5}
	for v := 1500.0; v < 3200; v += 40 {
		s.Velocities = append(s.Velocities, v)
	}
	onEachFamily(t, func(t *testing.T) {
		got := poisoned(400)
		found := s.Pick(got, traces, offsets, poisoned(s.PickScratch(16)))
		for k := 125; k <= 325; k++ {
			if want := speed(0.004 * float64(k)); !found || !(math.Abs(float64(got[k])/want-1) < 0.01) {
				t.Fatalf("sample %d is %g, want %g", k, got[k], want)
			}
		}
		if s.Pick(got, Plane{traces.Data, 1, 400, traces.Stride}, offsets[:1], poisoned(s.PickScratch(1))) {
			t.Error("one trace gives a pick")
		}
	})
}

func TestTrimmingAlignsAnyFold(t *testing.T) {
	onEachFamily(t, func(t *testing.T) {
		for _, statics := range [][]float64{{0}, {0.005, -0.005}, {0.007, -0.002, -0.006, 0.001}} {
			traces, _ := sampledGather(len(statics)+1, 90, 0, func(x, t float64) float64 {
				if n := int(x / 100); n < len(statics) {
					return pulse(t - 0.2 - statics[n])
				}
				return 0 // a dead trace has no say in the mean
			})
			got, trimmer := traces, Trimmer{Samples: 90, From: 10, To: 85, Limit: 3}
			got.Data = poisoned(len(traces.Data))
			trimmer.Apply(got, traces, poisoned(trimmer.Scratch(got.Rows)))
			for n := range statics {
				for k, v := range got.Row(n) {
					if want := pulse(0.004*float64(k) - 0.2); !(math.Abs(float64(v)-want) < 0.02) {
						t.Fatalf("%v: sample %d of trace %d is %g, want %g", statics, k, n, v, want)
					}
				}
			}
		}
	})
}

func TestAngleFitFindsALine(t *testing.T) {
	speed := func(t float64) float64 { return 1600 + 800*t }
	sine2 := func(x, t float64) float64 {
		top, base, v := max(t-0.1, 0.5), min(t+0.1, 0.5+0.004*99), speed(t)
		dix := (base*speed(base)*speed(base) - top*speed(top)*speed(top)) / (base - top)
		return dix * x * x / (v * v * (x*x + v*v*t*t))
	}
	speeds, _ := sampledGather(1, 100, 0.5, func(_, t float64) float64 { return speed(t) })
	traces, offsets := sampledGather(15, 100, 0.5, func(x, t float64) float64 {
		if x == 300 || sine2(x, t) > 0.26 {
			return 100 * (x - 300) // a dead trace, and those past the range
		}
		return 2 - 3*sine2(x, t)
	})
	onEachFamily(t, func(t *testing.T) {
		f, intercept, gradient := NewAngleFit(100, 0.5, 0.004, 0, 30), poisoned(100), poisoned(100)
		scratch := poisoned(f.Scratch())
		f.Sum(traces, offsets, speeds.Row(0), scratch)
		f.Intercept(intercept, scratch)
		f.Gradient(gradient, scratch)
		for k := range intercept {
			if !(math.Abs(float64(intercept[k]-2)) < 1e-3 && math.Abs(float64(gradient[k]+3)) < 1e-3) {
				t.Fatalf("at sample %d the line is %g + %g·sin²θ", k, intercept[k], gradient[k])
			}
		}
	})
}

func TestToeplitzInverse(t *testing.T) {
	const rows, lane = 7, 5
	entry := func(lag int) complex128 {
		return cmplx.Rect(math.Pow(0.8, math.Abs(float64(lag))), 0.7*float64(lag)) + cmplx.Rect(1, -0.3*float64(lag))
	}
	vector := func(f func(int) complex128) (v []float32) {
		for n := range rows {
			v = slices.Concat(v, slices.Repeat([]float32{float32(real(f(n)))}, lanes), slices.Repeat([]float32{float32(imag(f(n)))}, lanes))
		}
		return v
	}
	right := func(n int) complex128 { return complex(float64(n%3), float64(1-n)) }
	onEachFamily(t, func(t *testing.T) {
		inverse, x := toeplitzInverse(poisoned(2*rows*fft.Element)), make([]float32, rows*fft.Element)
		inverse.invert(vector(entry), poisoned(toeplitzScratch(rows)))
		inverse.addSolution(x, vector(right), poisoned(toeplitzScratch(rows)))
		for r := range rows {
			var sum complex128
			for c := range rows {
				sum += entry(r-c) * complex128(complex(x[c*fft.Element+lane], x[c*fft.Element+lanes+lane]))
			}
			if !(cmplx.Abs(sum-right(r)) < 1e-3) {
				t.Errorf("row %d gives %v, want %v", r, sum, right(r))
			}
		}
	})
}

func TestRadonRemovesAParabola(t *testing.T) {
	const fold, samples = 19, 121
	muted := func(f func(x, t float64) float64) (Plane, []float32) {
		return sampledGather(fold, samples, 0, func(x, t float64) float64 {
			if t < x/20000 {
				return 0
			}
			return f(x, t) + 1e-6
		})
	}
	primary := func(_, t float64) float64 { return pulse(t - 0.25) }
	want, _ := muted(primary)
	traces, offsets := muted(func(x, t float64) float64 { return primary(x, t) - pulse(t-0.2-0.12*x*x/1800/1800) })
	r := NewRadon(RadonOptions{Samples: samples, First: -10, Step: 2, Moveouts: 30, RejectFrom: 10, RejectTo: 30, Farthest: 1800, High: 0.32, Iterations: 8})
	onEachFamily(t, func(t *testing.T) {
		got, signal, miss := Plane{poisoned(len(traces.Data)), fold, samples, traces.Stride}, 0.0, 0.0
		r.Apply(got, traces, offsets, poisoned(r.Scratch(fold)))
		for n := range fold {
			for k, v := range want.Row(n) {
				if v == 0 && got.Row(n)[k] != 0 {
					t.Fatalf("sample %d of trace %d is no longer muted", k, n)
				}
				signal, miss = signal+float64(v*v), miss+math.Pow(float64(got.Row(n)[k]-v), 2)
			}
		}
		if !(miss < signal/100) {
			t.Errorf("the error is only %.1f dB below the primary", 10*math.Log10(signal/miss))
		}
	})
}
