package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// amplitude has gains, differences and the energy in windows.
func amplitude(f *vec.File) {
	f.Kernel("Product", "sets dst[i] to a[i] * b[i].", func(k *vec.Kernel) {
		dst, a, b := k.Floats("dst"), k.Floats("a"), k.Floats("b")
		k.Unroll(2, 2)
		dst.Set(0, a.At(0).Mul(b.At(0)))
	})
	f.Kernel("AddSquare", "adds x[i] * x[i] to dst[i].", func(k *vec.Kernel) {
		dst, x := k.Floats("dst"), k.Floats("x").At(0)
		k.Unroll(2, 2)
		dst.Set(0, x.MulAdd(x, dst.At(0)))
	})
	f.Kernel("OverOrZero", "sets dst[i] to a[i] / b[i], or 0 where b is.", func(k *vec.Kernel) {
		dst, a, b := k.Floats("dst"), k.Floats("a"), k.Floats("b")
		dst.Set(0, overOrZero(a.At(0), b.At(0)))
	})
	f.Kernel("ScaledDifference", "sets dst[i] to gain * (a[i] - b[i]).", func(k *vec.Kernel) {
		dst, a, b, gain := k.Floats("dst"), k.Floats("a"), k.Floats("b"), k.Scalar("gain", vec.F32)
		k.Unroll(2, 2)
		dst.Set(0, a.At(0).Sub(b.At(0)).Mul(gain))
	})
	f.Kernel("ScaledRoot", "sets dst[i] to gain * sqrt(x[i]).", func(k *vec.Kernel) {
		dst, x, gain := k.Floats("dst"), k.Floats("x"), k.Scalar("gain", vec.F32)
		dst.Set(0, x.At(0).Sqrt().Mul(gain))
	})
	f.Kernel("OverRoot", "sets dst[i] to a[i] / (gain * sqrt(b[i])), or 0 where that divides by 0.", func(k *vec.Kernel) {
		dst, a, b, gain := k.Floats("dst"), k.Floats("a"), k.Floats("b"), k.Scalar("gain", vec.F32)
		k.Unroll(2, 2)
		dst.Set(0, overOrZero(a.At(0), b.At(0).Sqrt().Mul(gain)))
	})
	f.Kernel("SumFive", "sets dst[i] to the sum of x[i+t*stride], for t below 5.", func(k *vec.Kernel) {
		dst, x, stride := k.Floats("dst"), k.Floats("x"), k.Int("stride")
		k.Unroll(2, 2)
		term := func(t int) vec.Value { return x.At(stride.Mul(t)) }
		dst.Set(0, term(0).Add(term(1)).Add(term(2).Add(term(3))).Add(term(4)))
	})
	f.Kernel("SumRuns", "sets dst[i] to the sum of count terms of runs[i:], stride apart, and of rest\n"+
		"consecutive terms of x[i:].", func(k *vec.Kernel) {
		dst, runs, stride, count := k.Floats("dst"), k.Floats("runs"), k.Int("stride"), k.Int("count")
		x, rest := k.Floats("x"), k.Int("rest")
		k.Unroll(5, 5)
		sum := k.Accumulate(rest, k.Const(vec.F32, 0), func(t vec.Int, sum vec.Value) vec.Value { return sum.Add(x.At(t)) })
		dst.Set(0, k.Accumulate(count, sum, func(t vec.Int, sum vec.Value) vec.Value { return sum.Add(runs.At(t.Mul(stride))) }))
	})
}
