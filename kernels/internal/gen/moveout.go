package main

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// moveout reads the traces of a gather along hyperbolas, or a little later.
func moveout(f *vec.File) {
	f.Kernel("AddRamp", "adds first + i*step to dst[i].", func(k *vec.Kernel) {
		dst, first, step := k.Floats("dst"), k.Scalar("first", vec.F32), k.Scalar("step", vec.F32)
		dst.Set(0, dst.At(0).Add(k.Index().To(vec.F32).MulAdd(step, first)))
	})
	f.Kernel("Slowness", "sets dst to the square of gain/v.", func(k *vec.Kernel) {
		dst, v, gain := k.Floats("dst"), k.Floats("v"), k.Scalar("gain", vec.F32)
		s := gain.Div(v.At(0))
		dst.Set(0, s.Mul(s))
	})
	f.Kernel("Arrival", "sets dst[i] to sqrt((i+first)² + x2*s2[i]) - first.", func(k *vec.Kernel) {
		dst, s2, x2, first := k.Floats("dst"), k.Floats("s2"), k.Scalar("x2", vec.F32), k.Scalar("first", vec.F32)
		t := k.Index().To(vec.F32).Add(first)
		dst.Set(0, s2.At(0).MulAdd(x2, t.Mul(t)).Sqrt().Sub(first))
	})
	f.Kernel("SplitPositions", "sets starts to origin plus the whole part of at, and parts to the rest.\n"+
		"Positions more than slack before 0 count as -2, and those as far past last as last+1.", func(k *vec.Kernel) {
		starts, parts, at := k.Slice("starts", vec.I32), k.Floats("parts"), k.Floats("at").At(0)
		last, slack, origin := k.Scalar("last", vec.F32), k.Scalar("slack", vec.F32), k.Broadcast(k.Int("origin"))
		at = at.GreaterEq(slack.Neg()).Select(at.LessEq(last.Add(slack)).Select(at.Max(0).Min(last), last.Add(1)), -2)
		whole := at.Floor()
		starts.Set(0, whole.To(vec.I32).Add(origin))
		parts.Set(0, at.Sub(whole))
	})
	f.Kernel("Between", "interpolates eight rows of x, parts[i] of the way from the fourth to the fifth.\n"+
		"It gives 0 where both are.", func(k *vec.Kernel) {
		dst, x, stride, parts := k.Floats("dst"), k.Floats("x"), k.Int("stride"), k.Floats("parts")
		k.Unroll(2, 1)
		dst.Set(0, betweenLive(k, x, stride, parts.At(0)))
	})
	f.Kernel("Delay", "is [Between] for eight consecutive samples and one part.", func(k *vec.Kernel) {
		dst, x, part := k.Floats("dst"), k.Floats("x"), k.Scalar("part", vec.F32)
		dst.Set(0, betweenLive(k, x, constant(1), part))
	})
	f.Kernel("FourLags", "sets dst[16*lag+i] to the sum of a[i+16*t] * b[i+16*t+lag], for t below count\n"+
		"and lags below 4.", func(k *vec.Kernel) {
		k.Count(constant(lanes))
		dst, a, b, count := k.Floats("dst"), k.Floats("a"), k.Floats("b"), k.Int("count")
		zero := k.Const(vec.F32, 0)
		for lag, sum := range k.Loop(count, []vec.Value{zero, zero, zero, zero}, func(t vec.Int, sums []vec.Value) []vec.Value {
			v := a.At(t.Mul(lanes))
			for lag := range sums {
				sums[lag] = b.At(t.Mul(lanes).Add(lag)).MulAdd(v, sums[lag])
			}
			return sums
		}) {
			dst.Set(lag*lanes, sum)
		}
	})
	nearby(f)
}

// betweenLive keeps a mute exactly zero, so that a stack can tell which samples are live.
func betweenLive(k *vec.Kernel, x vec.Slice, stride vec.Int, part vec.Value) vec.Value {
	var taps []vec.Value
	for t := range 2 * sincSide {
		taps = append(taps, x.At(stride.Mul(t)))
	}
	v := bulging(fittedBulge, taps, part, k.Const(vec.F32, 1).Sub(part))
	return taps[sincSide-1].Bits().Or(taps[sincSide].Bits()).Shl(1).Equal(0).Select(0, v)
}

// fittedBulge is [bulge] for the taps that best fit a pure delay, by least squares, up to
// 0.6 of the Nyquist frequency and under the weight exp(-3f/fN).
func fittedBulge(t int, u float64) float64 {
	const band, decay, n = 0.6, 3.0, 2 * sincSide
	// overlap integrates the weight times cos(π·d·f/fN) over the band.
	overlap := func(d float64) float64 {
		w := math.Pi * d
		return (decay + math.Exp(-decay*band)*(w*math.Sin(w*band)-decay*math.Cos(w*band))) / (decay*decay + w*w)
	}
	var rows [n][n + 1]float64 // the normal equations, solved by elimination
	for r := range n {
		for c := range n {
			rows[r][c] = overlap(float64(r - c))
		}
		rows[r][n] = overlap(float64(r-sincSide) + 0.5 - u)
	}
	for pivot := range n {
		for r := range n {
			share := rows[r][pivot] / rows[pivot][pivot]
			for c := 0; c <= n && r != pivot; c++ {
				rows[r][c] -= share * rows[pivot][c]
			}
		}
	}
	return overLine(rows[sincSide+t][n]/rows[sincSide+t][sincSide+t], t, u)
}
