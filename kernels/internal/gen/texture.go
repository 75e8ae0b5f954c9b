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
	pairTotals(f)
	cellTerms(f)
}

// cellTerms sums a whole number for each cell of the matrix, which depends on its count. A cell
// is numbered by the bit at which its count would start, if counts were bytes and four made a word.
// Floats hold the bits of all these integers.
func cellTerms(f *vec.File) {
	f.Kernel("PairCells", "sets dst[i] to the cell 8*(width*|a[i]-b[i]| + min(a[i], b[i])).", func(k *vec.Kernel) {
		dst, a, b := k.Floats("dst"), k.Floats("a").At(0), k.Floats("b").At(0)
		dst.Set(0, a.Sub(b).Abs().MulAdd(k.Scalar("width", vec.F32), a.Min(b)).To(vec.I32).Shl(3).FromBits())
	})
	f.Kernel("MarkWords", "sets a bit of low[i] or high[i] for the word of each cells[i+t*stride], for t\n"+
		"below rows. Bit 63 stands for any later word too.", func(k *vec.Kernel) {
		low, high, cells, stride := k.Floats("low"), k.Floats("high"), k.Floats("cells"), k.Int("stride")
		k.Unroll(4, 4)
		none, one := k.Const(vec.I32, 0), k.Const(vec.I32, 1)
		marks := k.Loop(k.Int("rows"), []vec.Value{none, none}, func(t vec.Int, marks []vec.Value) []vec.Value {
			word := cells.At(t.Mul(stride)).Bits().Shr(5).Min(63)
			return []vec.Value{marks[0].Or(one.Shl(word)), marks[1].Or(one.Shl(word.Sub(32)))}
		})
		low.Set(0, marks[0].FromBits())
		high.Set(0, marks[1].FromBits())
	})
	f.Kernel("CountWord", "counts how many cells[i+t*stride] are each of the four from first, for t below\n"+
		"rows, which is at most 255. The counts go to the halves of even[i] and odd[i].", func(k *vec.Kernel) {
		even, odd, cells, stride, rows := k.Floats("even"), k.Floats("odd"), k.Floats("cells"), k.Int("stride"), k.Int("rows")
		first := k.Scalar("first", vec.I32)
		k.Unroll(4, 4)
		counts := k.Accumulate(rows, k.Const(vec.I32, 0), func(t vec.Int, counts vec.Value) vec.Value {
			return counts.Add(k.Const(vec.I32, 1).Shl(cells.At(t.Mul(stride)).Bits().Add(first.Neg())))
		})
		even.Set(0, counts.And(0xff00ff).FromBits())
		odd.Set(0, counts.Shr(8).And(0xff00ff).FromBits())
	})
	f.Kernel("AddCellTerms", "adds to dst[i] the terms at each half of the sum of counts[i:i+span].", func(k *vec.Kernel) {
		dst, counts, span, terms := k.Floats("dst"), k.Floats("counts"), k.Int("span"), k.Slice("terms", vec.I32)
		k.Unroll(4, 4)
		two := k.Accumulate(span, k.Const(vec.I32, 0), func(t vec.Int, sum vec.Value) vec.Value { return sum.Add(counts.At(t).Bits()) })
		dst.Set(0, dst.At(0).Bits().Add(terms.Gather(two.And(0xffff))).Add(terms.Gather(two.Shr(16))).FromBits())
	})
	total := func(name, doc string, finish func(vec.Value) vec.Value) {
		f.Kernel(name, doc, func(k *vec.Kernel) {
			sums, origin, unit := k.Floats("sums"), k.Scalar("origin", vec.I32), k.Scalar("unit", vec.F64)
			sums.Set(0, finish(sums.At(0).Bits().Sub(origin).Abs().To(vec.F64).Mul(unit).To(vec.F32)))
		})
	}
	total("CellTotal", "turns each sum into a float: its distance from origin, times unit.", func(v vec.Value) vec.Value { return v })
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
