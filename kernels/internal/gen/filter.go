package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// filter correlates along and across rows.
func filter(f *vec.File) {
	f.Kernel("Correlate", "sets dst[i] to the sum of taps[t] * x[i+t*stride].", func(k *vec.Kernel) {
		dst, x, stride := k.Floats("dst"), k.Floats("x"), k.Int("stride")
		dst.Set(0, weightedSum(k, func(t vec.Int) vec.Value { return x.At(t.Mul(stride)) }))
	})
	f.Kernel("AddCorrelation", "adds each taps[t] * x[i+t*stride] to dst[i].", func(k *vec.Kernel) {
		dst, x, stride, taps := k.Floats("dst"), k.Floats("x"), k.Int("stride"), k.Floats("taps")
		k.Unroll(8, 8)
		dst.Set(0, k.Accumulate(taps.Len(), dst.At(0), func(t vec.Int, sum vec.Value) vec.Value {
			return x.At(t.Mul(stride)).MulAdd(taps.Scalar(t), sum)
		}))
	})
	f.Kernel("CorrelateAlong", "sets dst[i] to the sum of taps[t] * x[i+t].", func(k *vec.Kernel) {
		dst, x := k.Floats("dst"), k.Floats("x")
		dst.Set(0, weightedSum(k, func(t vec.Int) vec.Value { return x.At(t) }, 3, 5, 7, 9))
	})
	f.Kernel("CombineRows", "sets dst[i] to the sum of taps[t] * rows[t][i].", func(k *vec.Kernel) {
		dst, rows := k.Floats("dst"), k.Rows("rows")
		dst.Set(0, weightedSum(k, func(t vec.Int) vec.Value { return rows.Row(t).At(0) }, 9, 7, 5, 3, 8, 6, 4, 2))
	})
	f.Kernel("CombineDifferences", "sets dst[i] to the sum of taps[t] * (a[t][i] - b[t][i]).", func(k *vec.Kernel) {
		dst, a, b := k.Floats("dst"), k.Rows("a"), k.Rows("b")
		dst.Set(0, weightedSum(k, func(t vec.Int) vec.Value { return a.Row(t).At(0).Sub(b.Row(t).At(0)) }))
	})
}

// weightedSum declares the taps, and sums in their order. common lists the
// numbers of taps that deserve a kernel of their own.
func weightedSum(k *vec.Kernel, term func(t vec.Int) vec.Value, common ...int) vec.Value {
	taps := k.Floats("taps")
	k.Unroll(6, 6)
	return k.Accumulate(k.Cases(taps.Len(), common...).Sub(1), term(constant(0)).Mul(taps.Scalar(0)), func(t vec.Int, sum vec.Value) vec.Value {
		return term(t.Add(1)).MulAdd(taps.Scalar(t.Add(1)), sum)
	})
}
