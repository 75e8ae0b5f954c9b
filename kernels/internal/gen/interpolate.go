package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// interpolate has what reads a trace between its samples.
func interpolate(f *vec.File) {
	f.Kernel("Ramp", "sets dst[i] to first + step*(from+i).", func(k *vec.Kernel) {
		dst, first, step := k.Slice("dst", vec.F64), k.Scalar("first", vec.F64), k.Scalar("step", vec.F64)
		dst.Set(0, k.Index().Add(k.Broadcast(k.Int("from"))).To(vec.F64).Mul(step).Add(first))
	})
	f.Kernel("Displace", "sets dst[i] to i + gain*by[i].", func(k *vec.Kernel) {
		dst, by, gain := k.Slice("dst", vec.F64), k.Floats("by"), k.Scalar("gain", vec.F64)
		dst.Set(0, by.At(0).To(vec.F64).MulAdd(gain, k.Index().To(vec.F64)))
	})
	f.Kernel("Strides", "sets dst[i] to |at[i+1] - at[i]|, from 1 to most, rounded to four bits after the first.", func(k *vec.Kernel) {
		dst, at, most := k.Floats("dst"), k.Slice("at", vec.F64), k.Scalar("most", vec.F32)
		stride := at.At(1).Sub(at.At(0)).To(vec.F32).Abs()
		stride = stride.Greater(1).Select(stride.Min(most), 1)
		dst.Set(0, stride.Bits().Add(1<<18).Shr(19).Shl(19).FromBits())
	})
	f.Kernel("Locate", "finds the arguments of [Dots] for positions in a trace; see kernels.Interpolator.", locate)
	f.Kernel("DotsStray", "reports whether [Dots] would leave a trace or a table of these lengths.", func(k *vec.Kernel) {
		starts, rows, taps := k.Slice("starts", vec.I32).At(0), k.Slice("rows", vec.I32).At(0), k.Slice("taps", vec.I32).At(0)
		trace, table := k.Broadcast(k.Int("trace")), k.Broadcast(k.Int("table"))
		spare := trace.Sub(starts).Sub(taps).Min(table.Sub(rows).Sub(taps).Sub(taps))
		k.StopIf(spare.Min(starts).Min(rows).Min(taps.Sub(8)).Min(trace.Sub(taps)).Min(taps.And(7).Neg()).Less(0))
	})

	const signature = "(dst, x, table []float32, starts, rows, taps []int32, blend []float32)"
	asm := f.Raw("//go:noescape\nfunc dotsAVX2" + signature + "\n")
	asm.Function("dotsAVX2")
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr("func" + signature)
	dots(asm)
}

func locate(k *vec.Kernel) {
	starts, rows, taps, blend := k.Slice("starts", vec.I32), k.Slice("rows", vec.I32), k.Slice("taps", vec.I32), k.Floats("blend")
	at, ratio, offsets := k.Slice("at", vec.F64).At(0), k.Floats("ratios").At(0), k.Slice("offsets", vec.I32)
	last, slack, snap := k.Scalar("last", vec.F32), k.Scalar("slack", vec.F32), k.Scalar("snap", vec.F32)
	lobes, least, fractions := k.Scalar("lobes", vec.F32), k.Scalar("least", vec.F32), k.Scalar("fractions", vec.F32)
	margin := k.Broadcast(k.Int("margin"))
	ceil := func(v vec.Value) vec.Value { return v.Neg().Floor().Neg() }

	// The nearest sample and the way from it both fit a float32.
	k.Unroll(2, 2)
	rounded := at.Round()
	nearest, off := rounded.To(vec.F32), at.Sub(rounded).To(vec.F32)
	inside := nearest.Add(off).Min(last.Sub(nearest).Sub(off)).GreaterEq(slack.Neg())
	off = inside.Select(off.Abs().LessEq(snap).Select(0, off), 0)
	back := off.Floor()
	whole, fraction := inside.Select(nearest.Add(back), -1), off.Sub(back)
	room := whole.Add(1).Min(last.Sub(whole))
	h := whole.Less(0).Select(0, room.Div(ratio).Floor().Max(1).Min(lobes))
	reach := h.Less(2).Select(1, ceil(h.Mul(ratio).Mul(0.25))).To(vec.I32).Shl(2)
	level := ratio.Bits().Sub(least.Bits()).Shr(19)
	table := offsets.Gather(level.To(vec.F32).MulAdd(lobes.Add(1), h).To(vec.I32))
	row := fraction.Mul(ceil(fractions.Div(ratio)))
	starts.Set(0, whole.Max(0).To(vec.I32).Add(margin).Sub(reach).Add(1))
	rows.Set(0, row.Floor().To(vec.I32).Mul(reach.Shl(1)).Add(table))
	taps.Set(0, reach.Shl(1))
	blend.Set(0, row.Sub(row.Floor()))
}

// dots makes eight results at a time. Each multiplies consecutive samples, eight to a
// load, and the eight vectors of products are then summed across their lanes together.
func dots(asm *build.Context) {
	base := func(name string) reg.Register { return asm.Load(asm.Param(name).Base(), asm.GP64()) }
	dst, x, table, starts, rows, taps, blend := base("dst"), base("x"), base("table"), base("starts"), base("rows"), base("taps"), base("blend")
	i := asm.Load(asm.Param("dst").Len(), asm.GP64())
	asm.Label("group")
	asm.SUBQ(operand.U8(8), i)
	at := func(base, index reg.Register, n int) operand.Mem {
		return operand.Mem{Base: base, Index: index, Scale: 4, Disp: 4 * n}
	}
	var sums []reg.VecVirtual
	for n := range 8 {
		samples, row, next, left := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
		asm.MOVLQSX(at(starts, i, n), samples)
		asm.MOVLQSX(at(rows, i, n), row)
		asm.MOVLQSX(at(taps, i, n), left)
		asm.LEAQ(at(x, samples, 0), samples)
		asm.LEAQ(at(table, row, 0), row)
		asm.LEAQ(at(row, left, 0), next)
		v, low, high, more, done := asm.YMM(), asm.YMM(), asm.YMM(), fmt.Sprint("more", n), fmt.Sprint("done", n)
		asm.VMOVUPS(at(samples, left, -8), v)
		asm.VMULPS(at(row, left, -8), v, low)
		asm.VMULPS(at(next, left, -8), v, high)
		asm.SUBQ(operand.U8(8), left)
		asm.JE(operand.LabelRef(done))
		asm.Label(more)
		asm.VMOVUPS(at(samples, left, -8), v)
		asm.VFMADD231PS(at(row, left, -8), v, low)
		asm.VFMADD231PS(at(next, left, -8), v, high)
		asm.SUBQ(operand.U8(8), left)
		asm.JNE(operand.LabelRef(more))
		asm.Label(done)
		asm.VBROADCASTSS(at(blend, i, n), v)
		asm.VSUBPS(low, high, high)
		asm.VFMADD231PS(v, high, low)
		sums = append(sums, low)
	}
	asm.VMOVUPS(sumLanes(asm, sums), at(dst, i, 0))
	asm.TESTQ(i, i)
	asm.JG(operand.LabelRef("group"))
	asm.VZEROUPPER()
	asm.RET()
}

// sumLanes returns the sum across each of eight vectors, which it overwrites.
func sumLanes(asm *build.Context, sums []reg.VecVirtual) reg.VecVirtual {
	for _, apart := range []int{1, 2} {
		for n := 0; n < 8; n += 2 * apart {
			asm.VHADDPS(sums[n+apart], sums[n], sums[n])
		}
	}
	asm.VPERM2F128(operand.U8(0x20), sums[4], sums[0], sums[1])
	asm.VPERM2F128(operand.U8(0x31), sums[4], sums[0], sums[0])
	asm.VADDPS(sums[1], sums[0], sums[0])
	return sums[0]
}
