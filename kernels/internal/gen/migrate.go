package main

import (
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// migrate sums traces along diffraction curves.
func migrate(f *vec.File) {
	f.Kernel("Diffraction", "finds the arguments of [AddDots] for a trace at some distance; see kernels.Migration.", diffraction)
	f.Kernel("AnyOutside", "reports whether x holds a number outside 0 to mostX, or y one outside 0 to mostY.", func(k *vec.Kernel) {
		k.Unroll(2, 4)
		signs := func(name, most string) vec.Value {
			v := k.Slice(name, vec.I32).At(0)
			return k.Scalar(most, vec.I32).Sub(v).Or(v)
		}
		k.StopIf(signs("x", "mostX").Or(signs("y", "mostY")).Less(0))
	})

	const signature = "(dst, x, table []float32, starts, rows []int32, weights []float32)"
	asm := f.Raw("//go:noescape\nfunc addDotsAVX2" + signature + "\n")
	asm.Function("addDotsAVX2")
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr("func" + signature)
	addDots(asm)
}

// diffraction counts time in samples, and slowness in two-way samples a unit of length.
// Its table has 32 rows of 8 weights for each ratio, and 8 ratios to the octave, up to 16.
func diffraction(k *vec.Kernel) {
	weights, starts, rows := k.Floats("weights"), k.Slice("starts", vec.I32), k.Slice("rows", vec.I32)
	tau, slow := k.Floats("times").At(0), k.Floats("slowness").At(0)
	distance, steepest, gain := k.Scalar("distance", vec.F32), k.Scalar("steepest", vec.F32), k.Scalar("gain", vec.F32)
	alias, perBin, first, last := k.Scalar("alias", vec.F32), k.Scalar("perBin", vec.F32), k.Scalar("first", vec.F32), k.Scalar("last", vec.F32)
	roots := k.Cases(k.Int("roots").Add(1), 1).Sub(1) // a volume has none
	k.Unroll(2, 2)

	across := slow.Mul(distance)
	t := across.MulAdd(across, tau.MulAdd(tau, 1e-12)).Sqrt()
	over := k.Const(vec.F32, 1).Div(t)
	sine := across.Mul(over)

	place := t.Sub(first).Min(last).Max(0).MulAdd(32, 0.5).To(vec.I32)
	ratio := sine.Mul(slow).Mul(alias).Min(16).Max(1)
	level := ratio.Bits().Add(1<<19 - int(math.Float32bits(1))).Shr(20)
	starts.Set(0, place.Shr(5))
	rows.Set(0, level.Shl(5).Add(place.And(31)).Shl(3))

	left := sine.NegMulAdd(steepest, 1).Mul(5).Min(1).Max(0)
	weight := left.Mul(left).Mul(left.MulAdd(-2, 3)).Mul(tau.Mul(over)).Mul(gain)
	// Within a bin's travel time of the surface, spreading would grow without bound.
	spread := slow.Mul(over).Min(perBin).Mul(slow).Mul(0.5 / math.Pi)
	weights.Set(0, weight.Mul(k.Accumulate(roots, spread, func(_ vec.Int, v vec.Value) vec.Value { return v.Sqrt() })))
}

// addDots is [dots] for rows of eight weights that need no blending, and is twice as fast.
func addDots(asm *build.Context) {
	base := func(name string) reg.Register { return asm.Load(asm.Param(name).Base(), asm.GP64()) }
	dst, x, table, starts, rows, weights := base("dst"), base("x"), base("table"), base("starts"), base("rows"), base("weights")
	left := asm.Load(asm.Param("dst").Len(), asm.GP64())
	asm.Label("group")
	var products []reg.VecVirtual
	for n := range 8 {
		start, row, v := asm.GP64(), asm.GP64(), asm.YMM()
		asm.MOVLQSX(operand.Mem{Base: starts, Disp: 4 * n}, start)
		asm.MOVLQSX(operand.Mem{Base: rows, Disp: 4 * n}, row)
		asm.VMOVUPS(operand.Mem{Base: x, Index: start, Scale: 4}, v)
		asm.VMULPS(operand.Mem{Base: table, Index: row, Scale: 4}, v, v)
		products = append(products, v)
	}
	sums, total := sumLanes(asm, products), asm.YMM()
	asm.VMOVUPS(operand.Mem{Base: dst}, total)
	asm.VFMADD231PS(operand.Mem{Base: weights}, sums, total)
	asm.VMOVUPS(total, operand.Mem{Base: dst})
	for _, pointer := range []reg.Register{dst, starts, rows, weights} {
		asm.ADDQ(operand.U8(32), pointer)
	}
	asm.SUBQ(operand.U8(8), left)
	asm.JG(operand.LabelRef("group"))
	asm.VZEROUPPER()
	asm.RET()
}
