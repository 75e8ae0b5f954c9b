package main

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// neighbours shifts traces along a dip and measures their semblance.
func neighbours(f *vec.File) {
	f.Kernel("Shift", "sets dst[i] to x at i + reach + a*p[i] + b*q[i], interpolated linearly.\n"+
		"The shift must be at most reach either way.", func(k *vec.Kernel) {
		k.Unroll(4, 2)
		shift(k, 2, func(x []vec.Value, part, rest vec.Value) vec.Value { return line(x[0], x[1], part, rest) })
	})
	f.Kernel("ShiftSinc", "is [Shift] with a sinc of eight taps, for which x has three more samples at each end.", func(k *vec.Kernel) {
		k.Unroll(2, 1)
		shift(k, 2*sincSide, sinc)
	})
	f.Kernel("Stack", "sets sums[i] and squares[i] to the sum of x[i+t*stride] and of its\n"+
		"square, for t below count.", func(k *vec.Kernel) {
		sums, squares, x := k.Floats("sums"), k.Floats("squares"), k.Floats("x")
		stride, count := k.Int("stride"), k.Int("count")
		k.Unroll(4, 4)
		zero := k.Const(vec.F32, 0)
		totals := k.Loop(count, []vec.Value{zero, zero}, func(t vec.Int, totals []vec.Value) []vec.Value {
			v := x.At(t.Mul(stride))
			return []vec.Value{totals[0].Add(v), v.MulAdd(v, totals[1])}
		})
		sums.Set(0, totals[0])
		squares.Set(0, totals[1])
	})
	f.Kernel("Energies", "sets coherent[i] to the square of the sum of rows[t][i], for t below count, and\n"+
		"total[i] to the sum of their squares.", func(k *vec.Kernel) {
		coherent, total, rows, count := k.Floats("coherent"), k.Floats("total"), k.Rows("rows"), k.Int("count")
		k.Unroll(4, 4)
		first := rows.Row(0).At(0)
		sums := k.Loop(k.Cases(count, 9).Sub(1), []vec.Value{first, first.Mul(first)}, func(t vec.Int, sums []vec.Value) []vec.Value {
			v := rows.Row(t.Add(1)).At(0)
			return []vec.Value{sums[0].Add(v), v.MulAdd(v, sums[1])}
		})
		coherent.Set(0, sums[0].Mul(sums[0]))
		total.Set(0, sums[1])
	})
	f.Kernel("Semblance", "sets dst[i] to the semblance of so many traces, given what [Energies] gives for\n"+
		"each sample or run of samples. The gate is count of those from i, stride apart.", func(k *vec.Kernel) {
		dst, coherent, total := k.Floats("dst"), k.Floats("coherent"), k.Floats("total")
		stride, count, traces := k.Int("stride"), k.Int("count"), k.Scalar("traces", vec.F32)
		k.Unroll(4, 4)
		sums := k.Loop(k.Cases(count, 3).Sub(1), []vec.Value{coherent.At(0), total.At(0)}, func(t vec.Int, sums []vec.Value) []vec.Value {
			at := t.Add(1).Mul(stride)
			return []vec.Value{sums[0].Add(coherent.At(at)), sums[1].Add(total.At(at))}
		})
		dst.Set(0, atMostOne(sums[1].Equal(0).Select(0, sums[0].Div(sums[1].Mul(traces)))))
	})
	f.Kernel("SumThree", "sets dst[i] to x[i] + x[i+1] + x[i+2].", func(k *vec.Kernel) {
		dst, x := k.Floats("dst"), k.Floats("x")
		k.Unroll(4, 4)
		dst.Set(0, x.At(0).Add(x.At(1)).Add(x.At(2)))
	})
}

// shift reads a trace at shifted positions. interpolate is given the taps around
// one, and how far it lies from each of the middle two.
func shift(k *vec.Kernel, taps int, interpolate func(x []vec.Value, part, rest vec.Value) vec.Value) {
	dst, x, reach := k.Floats("dst"), k.Floats("x"), k.Int("reach")
	a, p, b, q := k.Scalar("a", vec.F32), k.Floats("p"), k.Scalar("b", vec.F32), k.Floats("q")
	shift := p.At(0).MulAdd(a, q.At(0).Mul(b))
	whole := shift.Floor().Min(k.Broadcast(reach.Sub(1)).To(vec.F32))
	part, above := shift.Sub(whole), whole.To(vec.I32).Add(k.Broadcast(reach))
	// Trying each of the few candidates is much faster than a gather.
	around := k.Loop(reach.Mul(2), slices.Repeat([]vec.Value{k.Const(vec.F32, 0)}, taps), func(t vec.Int, around []vec.Value) []vec.Value {
		here := above.Equal(k.Broadcast(t))
		for n := range around {
			around[n] = here.Select(x.At(t.Add(n)), around[n])
		}
		return around
	})
	dst.Set(0, interpolate(around, part, k.Const(vec.F32, 1).Sub(part)))
}

// atMostOne clips a share. Unlike Min, it lets the NaN of an overflow be seen.
func atMostOne(v vec.Value) vec.Value { return v.Greater(1).Select(1, v) }
