package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// stack sums the live samples of a gather, which are those that are not zero.
func stack(f *vec.File) {
	f.Kernel("AddLive", "adds x to sums, and 1 to counts where x is not 0.", func(k *vec.Kernel) {
		sums, counts, x := k.Floats("sums"), k.Floats("counts"), k.Floats("x").At(0)
		sums.Set(0, sums.At(0).Add(x))
		counts.Set(0, counts.At(0).Add(x.Equal(0).Select(0, 1)))
	})
	f.Kernel("DixBend", "sets dst[i] to s2[i]² times the slope of w against t from i to i+span, or to s2[i]\n"+
		"where that is not positive.", func(k *vec.Kernel) {
		dst, slowness, w, t, span := k.Floats("dst"), k.Floats("s2").At(0), k.Floats("w"), k.Floats("t"), k.Int("span")
		slope := w.At(span).Sub(w.At(0)).Div(t.At(span).Sub(t.At(0)))
		dst.Set(0, slope.Greater(0).Select(slope.Mul(slowness).Mul(slowness), slowness))
	})
	f.Kernel("AddPoints", "adds 1, y, x, x*x and x*y to five sums, where y is not 0 and low <= x < high. It does\n"+
		"so for a row of y for each x2, with x = x2*bend / (times2 + x2*s2), or 0 where the divisor is.", addPoints)
	f.Kernel("LineSlope", "sets dst to the slope of the line through the points that [AddPoints] summed, or to 0\n"+
		"if they are under 3, or x has a variance under least.", func(k *vec.Kernel) {
		dst, sums, least := k.Floats("dst"), k.Rows("sums"), k.Scalar("least", vec.F32)
		count, y, x, xx, xy := sums.Row(0).At(0), sums.Row(1).At(0), sums.Row(2).At(0), sums.Row(3).At(0), sums.Row(4).At(0)
		spread := count.MulSub(xx, x.Mul(x))
		slope := count.MulSub(xy, x.Mul(y)).Div(spread)
		dst.Set(0, count.GreaterEq(3).And(spread.GreaterEq(least.Mul(count).Mul(count))).Select(slope, 0))
	})
}

func addPoints(k *vec.Kernel) {
	bend, times, slowness, sums := k.Floats("bend"), k.Floats("times2"), k.Floats("s2"), k.Rows("sums")
	rows, stride, squares := k.Floats("y"), k.Int("stride"), k.Floats("x2")
	low, high := k.Scalar("low", vec.F32), k.Scalar("high", vec.F32)
	var first []vec.Value
	for n := range 5 {
		first = append(first, sums.Row(n).At(0))
	}
	for n, sum := range k.Loop(squares.Len(), first, func(t vec.Int, sum []vec.Value) []vec.Value {
		x2 := squares.Scalar(t)
		x := overOrZero(bend.At(0).Mul(x2), slowness.At(0).MulAdd(x2, times.At(0)))
		y := x.GreaterEq(low).And(x.Less(high)).Select(rows.At(t.Mul(stride)), 0)
		x = y.Equal(0).Select(0, x)
		return []vec.Value{sum[0].Add(y.Equal(0).Select(0, 1)), sum[1].Add(y), sum[2].Add(x), x.MulAdd(x, sum[3]), x.MulAdd(y, sum[4])}
	}) {
		sums.Row(n).Set(0, sum)
	}
}
