package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// stack sums the live samples of a gather, which are those that are not zero.
func stack(f *vec.File) {
	f.Kernel("AddLive", "adds x to sums, and 1 to counts where x is not 0.", func(k *vec.Kernel) {
		sums, counts, x := k.Floats("sums"), k.Floats("counts"), k.Floats("x").At(0)
		sums.Set(0, sums.At(0).Add(x))
		counts.Set(0, counts.At(0).Add(x.Equal(0).Select(0, 1)))
	})
	f.Kernel("SineSquared", "sets dst to x2*bend / (times2 + x2*s2), or 0 where the divisor is.", func(k *vec.Kernel) {
		dst, bend, times, slowness, x2 := k.Floats("dst"), k.Floats("bend"), k.Floats("times2"), k.Floats("s2"), k.Scalar("x2", vec.F32)
		dst.Set(0, overOrZero(bend.At(0).Mul(x2), slowness.At(0).MulAdd(x2, times.At(0))))
	})
	f.Kernel("AddPoints", "adds 1, y, x, x*x and x*y to five sums, where y is not 0 and low <= x < high.", func(k *vec.Kernel) {
		y, x, sums := k.Floats("y").At(0), k.Floats("x").At(0), k.Rows("sums")
		low, high := k.Scalar("low", vec.F32), k.Scalar("high", vec.F32)
		y = x.GreaterEq(low).And(x.Less(high)).Select(y, 0)
		x = y.Equal(0).Select(0, x)
		for n, term := range []vec.Value{y.Equal(0).Select(0, 1), y, x, x.Mul(x), x.Mul(y)} {
			sums.Row(n).Set(0, sums.Row(n).At(0).Add(term))
		}
	})
}
