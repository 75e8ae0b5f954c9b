package main

import (
	"slices"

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
	f.Kernel("AnyRise", "reports whether some x[i+1] - x[i], for i below count, is at least least.", func(k *vec.Kernel) {
		k.Count(k.Int("count"))
		x, least := k.Floats("x"), k.Scalar("least", vec.F32)
		k.StopIf(x.At(1).Sub(x.At(0)).GreaterEq(least))
	})
	f.Kernel("Delay", "sets dst[i] to the sum of weights[t] * x[i+t], for t below 8, or to 0 where the\n"+
		"middle two of those samples are.", func(k *vec.Kernel) {
		dst, x, weights := k.Floats("dst"), k.Floats("x"), k.Floats("weights")
		early, late := x.At(sincSide-1), x.At(sincSide)
		before, after := early.Mul(weights.Scalar(sincSide-1)), late.Mul(weights.Scalar(sincSide))
		for t := range sincSide - 1 {
			before = x.At(t).MulAdd(weights.Scalar(t), before)
			after = x.At(sincSide+1+t).MulAdd(weights.Scalar(sincSide+1+t), after)
		}
		dst.Set(0, early.Bits().Or(late.Bits()).FromBits().Equal(0).Select(0, before.Add(after)))
	})
	f.Kernel("NineLags", "sets dst[16*lag+i] to the sum of a[i+16*t] * b[i+16*t+lag], for t below count\n"+
		"and lags below 9.", func(k *vec.Kernel) {
		k.Count(constant(lanes))
		dst, a, b, count := k.Floats("dst"), k.Floats("a"), k.Floats("b"), k.Int("count")
		for lag, sum := range k.Loop(count, slices.Repeat([]vec.Value{k.Const(vec.F32, 0)}, 9), func(t vec.Int, sums []vec.Value) []vec.Value {
			v := a.At(t.Mul(lanes))
			for lag := range sums {
				sums[lag] = b.At(t.Mul(lanes).Add(lag)).MulAdd(v, sums[lag])
			}
			return sums
		}) {
			dst.Set(lag*lanes, sum)
		}
	})
	readLive(f)
	nearby(f)
}
