package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// scan has the parts of a velocity scan.
func scan(f *vec.File) {
	f.Kernel("Hypotenuse", "sets dst to sqrt(a² + b²) - less, to within a millionth of the root.", func(k *vec.Kernel) {
		dst, a, b, less := k.Floats("dst"), k.Floats("a").At(0), k.Scalar("b", vec.F32), k.Scalar("less", vec.F32)
		k.Unroll(4, 4)
		// Halving the exponent gives 1/sqrt to 3.5%, and a cubic mends it, in a quarter
		// of the time that the processor's root takes.
		square := a.MulAdd(a, b.Mul(b))
		inverse := k.Const(vec.I32, 0x5f3759df).Sub(square.Bits().Shr(1)).FromBits()
		root := square.Mul(inverse)
		dst.Set(0, root.MulSub(inverse, 1).Poly(0.9999992, -0.4999983, 0.3763, -0.31396).MulSub(root, less))
	})
	f.Kernel("ScanTerms", "squares sums, and multiplies squares by counts or by least, whichever is greater.", func(k *vec.Kernel) {
		sums, squares, counts, least := k.Floats("sums"), k.Floats("squares"), k.Floats("counts"), k.Scalar("least", vec.F32)
		sums.Set(0, sums.At(0).Mul(sums.At(0)))
		squares.Set(0, counts.At(0).Max(least).Mul(squares.At(0)))
	})
	f.Kernel("ScanRatio", "sets energy[i] to the sum of gate samples of top from i, and dst[i] to that over\n"+
		"the like sum of bottom.", func(k *vec.Kernel) {
		dst, energy, top, bottom, gate := k.Floats("dst"), k.Floats("energy"), k.Floats("top"), k.Floats("bottom"), k.Int("gate")
		k.Unroll(4, 4)
		zero := k.Const(vec.F32, 0)
		sums := k.Loop(gate, []vec.Value{zero, zero}, func(t vec.Int, sums []vec.Value) []vec.Value {
			return []vec.Value{sums[0].Add(top.At(t)), sums[1].Add(bottom.At(t))}
		})
		energy.Set(0, sums[0])
		dst.Set(0, atMostOne(overOrZero(sums[0], sums[1])))
	})
	f.Kernel("ScanGain", "sets dst to max(semblance - chance/counts, 0) times the power, energy/counts².\n"+
		"It raises loudest to that power.", func(k *vec.Kernel) {
		dst, loudest, semblance, energy := k.Floats("dst"), k.Floats("loudest"), k.Floats("semblance"), k.Floats("energy")
		each, chance := overOrZero(k.Const(vec.F32, 1), k.Floats("counts").At(0)), k.Scalar("chance", vec.F32)
		power := energy.At(0).Mul(each).Mul(each)
		loudest.Set(0, loudest.At(0).Max(power))
		dst.Set(0, each.NegMulAdd(chance, semblance.At(0)).Max(0).Mul(power))
	})
	f.Kernel("RunningMax", "sets dst[i] to the greatest of 0 and count samples of x from i.", func(k *vec.Kernel) {
		dst, x, count := k.Floats("dst"), k.Floats("x"), k.Int("count")
		k.Unroll(4, 4)
		dst.Set(0, k.Accumulate(count, k.Const(vec.F32, 0), func(t vec.Int, most vec.Value) vec.Value { return most.Max(x.At(t)) }))
	})
	f.Kernel("AddBestStep", "adds to dst[i] the greatest of 0 and before[t] - (places[i] - places[t])², for t below count.", func(k *vec.Kernel) {
		dst, before, places, count := k.Floats("dst"), k.Floats("before"), k.Floats("places"), k.Int("count")
		k.Unroll(4, 2)
		here := places.At(0)
		best := k.Accumulate(count, k.Const(vec.F32, 0), func(t vec.Int, best vec.Value) vec.Value {
			step := here.Sub(places.Scalar(t))
			return best.Max(step.NegMulAdd(step, before.Scalar(t)))
		})
		dst.Set(0, dst.At(0).Add(best))
	})
}
