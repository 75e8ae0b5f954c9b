package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// align compares two surveys, sample by sample.
func align(f *vec.File) {
	f.Kernel("Likeness", "sets dst to cross / sqrt(a*b), or 0 where that is silent.", func(k *vec.Kernel) {
		dst, cross, a, b := k.Floats("dst"), k.Floats("cross"), k.Floats("a"), k.Floats("b")
		dst.Set(0, overOrZero(cross.At(0), a.At(0).Sqrt().Mul(b.At(0).Sqrt())))
	})
	f.Kernel("BestLag", "moves lags to lag, refined by a parabola, where here beats best, or ties and is nearer 0.", func(k *vec.Kernel) {
		lags, best := k.Floats("lags"), k.Floats("best")
		before, here, after, lag := k.Floats("before").At(0), k.Floats("here").At(0), k.Floats("after").At(0), k.Scalar("lag", vec.F32)
		vertex := overOrZero(after.Sub(before).Mul(0.5), here.Sub(before).Add(here.Sub(after))).Max(-0.5).Min(0.5)
		wins := here.Greater(best.At(0)).Or(here.Equal(best.At(0)).And(lag.LessEq(0)))
		lags.Set(0, wins.Select(vertex.Add(lag), lags.At(0)))
		best.Set(0, here.Max(best.At(0)))
	})
	f.Kernel("Balance", "scales y by sqrt(want/has), and sets mean to (y+to)/2 and y to to-y.", func(k *vec.Kernel) {
		mean, y, to, want, has := k.Floats("mean"), k.Floats("y"), k.Floats("to").At(0), k.Floats("want"), k.Floats("has")
		scaled := y.At(0).Mul(overOrZero(want.At(0).Sqrt(), has.At(0).Sqrt()))
		mean.Set(0, scaled.Add(to).Mul(0.5))
		y.Set(0, to.Sub(scaled))
	})
	f.Kernel("Nudge", "sets dst to x + a/b, or x where b is 0, within ±limit.", func(k *vec.Kernel) {
		dst, x, a, b, limit := k.Floats("dst"), k.Floats("x"), k.Floats("a"), k.Floats("b"), k.Scalar("limit", vec.F32)
		dst.Set(0, x.At(0).Add(overOrZero(a.At(0), b.At(0))).Max(limit.Neg()).Min(limit))
	})
	f.Kernel("NRMS", "sets dst to 200*sqrt(gap) / (sqrt(a)+sqrt(b)), or 0 where both are 0.", func(k *vec.Kernel) {
		dst, gap, a, b := k.Floats("dst"), k.Floats("gap"), k.Floats("a"), k.Floats("b")
		dst.Set(0, overOrZero(gap.At(0).Abs().Sqrt().Mul(200), a.At(0).Abs().Sqrt().Add(b.At(0).Abs().Sqrt())))
	})
}
