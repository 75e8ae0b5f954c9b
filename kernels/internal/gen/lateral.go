package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// lateral filters across traces. In its complex kernels a lane is a frequency, and
// an element is a trace.
func lateral(f *vec.File) {
	const sum = "the sum of conj(taps[r*width+t]) * x[p+r*stride+t],\nfor each r below rows and t below width. All count complex elements."
	f.Kernel("CorrelateFives", "adds to dst[p], for each p below 5*groups, "+sum, correlateElements(5))
	f.Kernel("CorrelateFours", "adds to dst[p], for each p below 4*groups, "+sum, correlateElements(4))
	f.Kernel("CorrelateOnes", "adds to dst[p], for each p below groups, "+sum, correlateElements(1))
	f.Kernel("Taper", "sets dst[i] to x[i] * weights[i] * gain.", func(k *vec.Kernel) {
		dst, x, weights := k.Floats("dst"), k.Floats("x"), k.Floats("weights")
		dst.Set(0, weights.At(0).Mul(k.Scalar("gain", vec.F32)).Mul(x.At(0)))
	})
	f.Kernel("Eliminate", "subtracts from each of count rows, stride vectors apart, the multiple of pivot that\n"+
		"would clear its first vector. It changes only rest vectors, from vector from.", eliminate)
	f.Kernel("SumNonzero", "sets sums[i] to the sum of taps[t] * rows[t][i], and weights[i] to that of\nthe taps whose sample is not 0.",
		sumNonzero(func(v vec.Value) vec.Value { return v }))
	f.Kernel("SumNonzeroMagnitudes", "is [SumNonzero] for the magnitudes of the samples.", sumNonzero(vec.Value.Abs))
	f.Kernel("Notch", "sets dst to x - own + sums/weights, or 0 where x is.", func(k *vec.Kernel) {
		dst, x, own, sums, weights := k.Floats("dst"), k.Floats("x").At(0), k.Floats("own"), k.Floats("sums"), k.Floats("weights")
		dst.Set(0, x.Equal(0).Select(0, x.Add(overOrZero(sums.At(0), weights.At(0)).Sub(own.At(0)))))
	})
	f.Kernel("Level", "sets dst to x times sums/weights/own, which is kept from 1/4 to 4.", func(k *vec.Kernel) {
		dst, x, own, sums, weights := k.Floats("dst"), k.Floats("x"), k.Floats("own"), k.Floats("sums"), k.Floats("weights")
		dst.Set(0, x.At(0).Mul(overOrZero(sums.At(0), weights.At(0).Mul(own.At(0))).Max(0.25).Min(4)))
	})
}

// correlateElements makes a group of results at once, which share the loads of the taps.
func correlateElements(group int) func(*vec.Kernel) {
	at := func(s vec.Slice, index vec.Int) pair {
		return pair{s.At(index.Mul(element)), s.At(index.Mul(element).Add(lanes))}
	}
	return func(k *vec.Kernel) {
		k.Count(constant(lanes))
		dst, groups, x, stride := k.Floats("dst"), k.Int("groups"), k.Floats("x"), k.Int("stride")
		taps, rows, width := k.Floats("taps"), k.Int("rows"), k.Int("width")
		repeat(k, groups, func(g vec.Int) {
			var sums []vec.Value
			for p := range group {
				z := at(dst, g.Mul(group).Add(p))
				sums = append(sums, z.re, z.im)
			}
			sums = k.Loop(rows, sums, func(r vec.Int, sums []vec.Value) []vec.Value {
				return k.Loop(width, sums, func(t vec.Int, sums []vec.Value) []vec.Value {
					tap := at(taps, r.Mul(width).Add(t))
					for p := range group {
						z := at(x, g.Mul(group).Add(p).Add(r.Mul(stride)).Add(t))
						re, im := z.re.MulAdd(tap.re, sums[2*p]), z.im.MulAdd(tap.re, sums[2*p+1])
						sums[2*p], sums[2*p+1] = z.im.MulAdd(tap.im, re), z.re.NegMulAdd(tap.im, im)
					}
					return sums
				})
			})
			for n, sum := range sums {
				dst.Set(g.Mul(group*element).Add(n*lanes), sum)
			}
		})
	}
}

func eliminate(k *vec.Kernel) {
	k.Count(constant(lanes))
	rows, count, stride, pivot := k.Floats("rows"), k.Int("count"), k.Int("stride"), k.Floats("pivot")
	from, rest := k.Int("from"), k.Int("rest")
	k.Unroll(1, 2)
	inverse := k.Const(vec.F32, 1).Div(pivot.At(0))
	repeat(k, count, func(r vec.Int) {
		multiple := rows.At(r.Mul(stride).Mul(lanes)).Mul(inverse)
		repeat(k, rest, func(c vec.Int) {
			at := r.Mul(stride).Add(c).Add(from).Mul(lanes)
			rows.Set(at, pivot.At(c.Add(from).Mul(lanes)).NegMulAdd(multiple, rows.At(at)))
		})
	})
}

func sumNonzero(measure func(vec.Value) vec.Value) func(*vec.Kernel) {
	return func(k *vec.Kernel) {
		sums, weights, rows, taps := k.Floats("sums"), k.Floats("weights"), k.Rows("rows"), k.Floats("taps")
		k.Unroll(4, 4)
		zero := k.Const(vec.F32, 0)
		totals := k.Loop(k.Cases(taps.Len(), 7), []vec.Value{zero, zero}, func(t vec.Int, totals []vec.Value) []vec.Value {
			x, tap := rows.Row(t).At(0), taps.Scalar(t)
			return []vec.Value{measure(x).MulAdd(tap, totals[0]), totals[1].Add(x.Equal(0).Select(0, tap))}
		})
		sums.Set(0, totals[0])
		weights.Set(0, totals[1])
	}
}
