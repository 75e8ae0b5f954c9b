package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// texture takes statistics of pairs of grey levels, which are whole numbers
// below 64 held in floats.
func texture(f *vec.File) {
	f.Kernel("GreyLevels", "sets dst[i] to floor((x[i]-low) / width * levels), clipped to a level.", func(k *vec.Kernel) {
		dst, x := k.Floats("dst"), k.Floats("x")
		low, width, levels := k.Scalar("low", vec.F64), k.Scalar("width", vec.F64), k.Scalar("levels", vec.F64)
		dst.Set(0, x.At(0).To(vec.F64).Sub(low).Div(width).Mul(levels).Max(0).Min(levels.Sub(1)).Floor().To(vec.F32))
	})
	pairTerms(f)
	f.Kernel("PairCells", "sets the bits of dst[i] to 64*min(a[i], b[i]) + max(a[i], b[i]).", func(k *vec.Kernel) {
		dst, a, b := k.Floats("dst"), k.Floats("a").At(0), k.Floats("b").At(0)
		dst.Set(0, a.Min(b).MulAdd(64, a.Max(b)).To(vec.I32).FromBits())
	})
	pairTotals(f)
	cellTerms(f)
}

// cellTerms sums a function of each cell's count in fixed point with 56 bits of
// fraction, held as the bits of two floats: a high part, and a low one of 27 bits.
func cellTerms(f *vec.File) {
	f.Kernel("CountCell", "sets dst[i] to how many of rows rows of [PairCells] hold cell at i.", func(k *vec.Kernel) {
		dst, cells, stride, rows := k.Floats("dst"), k.Floats("cells"), k.Int("stride"), k.Int("rows")
		cell := k.Scalar("cell", vec.I32)
		k.Unroll(4, 2)
		dst.Set(0, k.Accumulate(rows, k.Const(vec.F32, 0), func(t vec.Int, count vec.Value) vec.Value {
			return cells.At(t.Mul(stride)).Bits().Equal(cell).Select(count.Add(1), count)
		}))
	})
	f.Kernel("AddCellTerm", "adds to the bits of dst[i] those of terms at the sum of counts[i:i+span].", func(k *vec.Kernel) {
		dst, counts, span, terms := k.Floats("dst"), k.Floats("counts"), k.Int("span"), k.Floats("terms")
		k.Unroll(2, 2)
		count := k.Accumulate(span, k.Const(vec.F32, 0), func(t vec.Int, sum vec.Value) vec.Value { return sum.Add(counts.At(t)) })
		dst.Set(0, dst.At(0).Bits().Add(terms.Gather(count.To(vec.I32)).Bits()).FromBits())
	})
	total := func(name, doc string, finish func(vec.Value) vec.Value) {
		f.Kernel(name, doc, func(k *vec.Kernel) {
			dst, high, low := k.Floats("dst"), k.Floats("high").At(0).Bits(), k.Floats("low").At(0).Bits()
			dst.Set(0, finish(high.To(vec.F64).MulAdd(0x1p27, low.To(vec.F64)).Mul(0x1p-56)).To(vec.F32))
		})
	}
	total("CellTotal", "sets dst[i] to the number whose parts are high[i] and low[i].", func(v vec.Value) vec.Value { return v })
	total("CellTotalRoot", "is the square root of [CellTotal].", vec.Value.Sqrt)
}

func pairTerms(f *vec.File) {
	term := func(name, formula string, value func(a, b vec.Value) vec.Value) {
		f.Kernel(name, "adds "+formula+" to dst, sample by sample.", func(k *vec.Kernel) {
			dst, a, b := k.Floats("dst"), k.Floats("a"), k.Floats("b")
			dst.Set(0, dst.At(0).Add(value(a.At(0), b.At(0))))
		})
	}
	contrast := func(a, b vec.Value) vec.Value { d := a.Sub(b); return d.Mul(d) }
	term("AddPairContrast", "(a-b)²", contrast)
	term("AddPairDistance", "|a-b|", func(a, b vec.Value) vec.Value { return a.Sub(b).Abs() })
	term("AddPairSum", "a+b", func(a, b vec.Value) vec.Value { return a.Add(b) })
	term("AddPairSquares", "a²+b²", func(a, b vec.Value) vec.Value { return a.MulAdd(a, b.Mul(b)) })
	f.Kernel("AddPairCloseness", "adds 1/(1+(a-b)²) to dst, sample by sample.", func(k *vec.Kernel) {
		dst, a, b := k.Floats("dst"), k.Floats("a"), k.Floats("b")
		dst.Set(0, dst.At(0).Add(k.Const(vec.F32, 1).Div(contrast(a.At(0), b.At(0)).Add(1))))
	})
}

// pairTotals finishes the window sums along the trace. In float64 they stay
// exact, so a variance does not cancel and that of a constant window is 0.
func pairTotals(f *vec.File) {
	type totals struct {
		dst   vec.Slice
		of    func(name string) vec.Value
		count vec.Value
	}
	declare := func(k *vec.Kernel) totals {
		dst, span := k.Floats("dst"), k.Int("span")
		k.Unroll(2, 2)
		return totals{dst, func(name string) vec.Value {
			x := k.Floats(name)
			return k.Accumulate(span, k.Const(vec.F64, 0), func(t vec.Int, sum vec.Value) vec.Value {
				return sum.Add(x.At(t).To(vec.F64))
			})
		}, k.Scalar("count", vec.F64)}
	}
	// spread is the variance times the square of the count.
	spread := func(t totals) vec.Value {
		sum := t.of("sums")
		return sum.NegMulAdd(sum, t.of("squares").Mul(t.count))
	}
	f.Kernel("PairMean", "sets dst[i] to the sum of x[i:i+span] over count.", func(k *vec.Kernel) {
		t := declare(k)
		t.dst.Set(0, t.of("x").Div(t.count).To(vec.F32))
	})
	f.Kernel("PairVariance", "sets dst[i] to the variance of count levels, from the totals of\n"+
		"span of their sums and squares.", func(k *vec.Kernel) {
		t := declare(k)
		t.dst.Set(0, spread(t).Div(t.count.Mul(t.count)).To(vec.F32))
	})
	f.Kernel("PairCorrelation", "is like [PairVariance], but gives the correlation within pairs,\n"+
		"which is 1 - contrast/(2*variance), and 1 where the variance is 0.", func(k *vec.Kernel) {
		t := declare(k)
		whole := spread(t).Max(1) // it is a whole number, and no contrast without it
		t.dst.Set(0, t.of("contrasts").NegMulAdd(t.count, whole).Div(whole).To(vec.F32))
	})
}
