package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// spectrum designs and applies filters on traces that lie side by side. A row is one
// sample of each.
func spectrum(f *vec.File) {
	f.Kernel("CorrelateLanes", "sets row l of dst to the sum of row t of a times row t+l of b,\n"+
		"for t below 4*fours and l below 8*eights.", correlateLanes)
	f.Kernel("WeighLanes", "sets row l of dst, of eight, to the sum of weights[8*t+l] times row t of x, for t below count.", func(k *vec.Kernel) {
		dst, x, weights, count := k.Floats("dst"), k.Floats("x"), k.Floats("weights"), k.Int("count")
		k.Count(constant(lanes))
		for l, sum := range k.Loop(count, eightZeros(k), func(t vec.Int, sums []vec.Value) []vec.Value {
			row := x.At(t.Mul(lanes))
			for l := range sums {
				sums[l] = row.MulAdd(weights.Scalar(t.Mul(8).Add(l)), sums[l])
			}
			return sums
		}) {
			dst.Set(l*lanes, sum)
		}
	})
	f.Kernel("ScaleLanes", "sets count rows of dst to those of x times the row gains.", func(k *vec.Kernel) {
		dst, x, gains, count := k.Floats("dst"), k.Floats("x"), k.Floats("gains").At(0), k.Int("count")
		k.Count(constant(lanes))
		repeat(k, count, func(t vec.Int) { dst.Set(t.Mul(lanes), x.At(t.Mul(lanes)).Mul(gains)) })
	})
	f.Kernel("Levinson", "adds an unknown to x, which solves order rows of the Toeplitz system r·x = right.\n"+
		"A row is as long as energy. a is the prediction-error filter and energy its error; next gets the longer filter.\n"+
		"A system that has turned out singular is left as it is.", levinson)
	whitening(f)
}

func eightZeros(k *vec.Kernel) []vec.Value {
	zero := k.Const(vec.F32, 0)
	return []vec.Value{zero, zero, zero, zero, zero, zero, zero, zero}
}

// correlateLanes takes four terms of eight sums at once, so that 15 loads feed 32 products.
func correlateLanes(k *vec.Kernel) {
	dst, a, b, fours, eights := k.Floats("dst"), k.Floats("a"), k.Floats("b"), k.Int("fours"), k.Int("eights")
	k.Count(constant(lanes))
	repeat(k, eights, func(eight vec.Int) {
		for l, sum := range k.Loop(fours, eightZeros(k), func(four vec.Int, sums []vec.Value) []vec.Value {
			var terms []vec.Value
			for m := range 4 + 8 - 1 {
				if m < 4 {
					terms = append(terms, a.At(four.Mul(4).Add(m).Mul(lanes)))
				}
				row := b.At(four.Mul(4).Add(eight.Mul(8)).Add(m).Mul(lanes))
				for t, term := range terms {
					if l := m - t; l < len(sums) {
						sums[l] = row.MulAdd(term, sums[l])
					}
				}
			}
			return sums
		}) {
			dst.Set(eight.Mul(8).Add(l).Mul(lanes), sum)
		}
	})
}

func levinson(k *vec.Kernel) {
	energy, x, next, a := k.Slice("energy", vec.F64), k.Slice("x", vec.F64), k.Slice("next", vec.F64), k.Slice("a", vec.F64)
	r, g, order, zero := k.Slice("r", vec.F64), k.Slice("right", vec.F64), k.Int("order"), k.Const(vec.F64, 0)
	row := func(t vec.Int) vec.Int { return t.Mul(energy.Len()) }
	sums := k.Loop(order, []vec.Value{zero, zero}, func(t vec.Int, sums []vec.Value) []vec.Value {
		lag := r.At(row(order.Sub(t)))
		return []vec.Value{a.At(row(t)).MulAdd(lag, sums[0]), x.At(row(t)).MulAdd(lag, sums[1])}
	})
	reflection := sums[0].Div(energy.At(0)).Neg()
	left := reflection.MulAdd(sums[0], energy.At(0))
	sound := left.Greater(0)
	reflection = sound.Select(reflection, zero)
	step := sound.Select(g.At(row(order)).Sub(sums[1]).Div(left), zero)
	energy.Set(0, sound.Select(left, zero))
	repeat(k, order.Add(1), func(t vec.Int) {
		ahead, behind := a.At(row(t)), a.At(row(order.Sub(t)))
		next.Set(row(t), behind.MulAdd(reflection, ahead))
		x.Set(row(t), ahead.MulAdd(reflection, behind).MulAdd(step, x.At(row(t))))
	})
}

// whitening has the steps between the transforms of a window. Its first half is the
// real part of what is transformed, and its second the imaginary.
func whitening(f *vec.File) {
	f.Kernel("TaperHalves", "makes count elements from twice as many rows of x, each times its taper.", func(k *vec.Kernel) {
		data, x, taper, count := k.Floats("data"), k.Floats("x"), k.Floats("taper"), k.Int("count")
		k.Count(constant(lanes))
		repeat(k, count, func(t vec.Int) {
			for part, at := range []vec.Int{t, t.Add(count)} {
				data.Set(t.Mul(element).Add(part*lanes), x.At(at.Mul(lanes)).Mul(taper.Scalar(at)))
			}
		})
	})
	f.Kernel("AddHalves", "adds count elements, times the row gains, to the rows that [TaperHalves] takes them from.", func(k *vec.Kernel) {
		dst, data, taper, gains, count := k.Floats("dst"), k.Floats("data"), k.Floats("taper"), k.Floats("gains").At(0), k.Int("count")
		k.Count(constant(lanes))
		repeat(k, count, func(t vec.Int) {
			for part, at := range []vec.Int{t, t.Add(count)} {
				dst.Set(at.Mul(lanes), data.At(t.Mul(element).Add(part*lanes)).MulAdd(gains.Mul(taper.Scalar(at)), dst.At(at.Mul(lanes))))
			}
		})
	})
	f.Kernel("PowerLanes", "sets count rows of dst to the squared magnitudes of as many elements.", func(k *vec.Kernel) {
		dst, data, count := k.Floats("dst"), k.Floats("data"), k.Int("count")
		k.Count(constant(lanes))
		repeat(k, count, func(t vec.Int) {
			re, im := data.At(t.Mul(element)), data.At(t.Mul(element).Add(lanes))
			dst.Set(t.Mul(lanes), re.MulAdd(re, im.Mul(im)))
		})
	})
	f.Kernel("WhitenLanes", "multiplies element t by shape[t] / sqrt(power[t]/max(power) + floor).\n"+
		"It sets the row gains to what would then restore the energy.", func(k *vec.Kernel) {
		gains, data, power, shape := k.Floats("gains"), k.Floats("data"), k.Floats("power"), k.Floats("shape")
		floor, zero := k.Scalar("floor", vec.F32), k.Const(vec.F32, 0)
		k.Count(constant(lanes))
		peak := k.Accumulate(shape.Len(), k.Const(vec.F32, 1e-36), func(t vec.Int, peak vec.Value) vec.Value {
			return peak.Max(power.At(t.Mul(lanes)))
		})
		scale := k.Const(vec.F32, 1).Div(peak)
		energy := k.Loop(shape.Len(), []vec.Value{zero, zero}, func(t vec.Int, energy []vec.Value) []vec.Value {
			gain := shape.Scalar(t).Div(power.At(t.Mul(lanes)).MulAdd(scale, floor).Sqrt())
			for part := range 2 {
				at := t.Mul(element).Add(part * lanes)
				before := data.At(at)
				after := before.Mul(gain)
				data.Set(at, after)
				energy = []vec.Value{before.MulAdd(before, energy[0]), after.MulAdd(after, energy[1])}
			}
			return energy
		})
		gains.Set(0, overOrZero(energy[0].Sqrt(), energy[1].Sqrt()))
	})
}
