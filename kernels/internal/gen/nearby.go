package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// nearby has the assembly behind simd.Taps and simd.AddMovedOut. Along a hyperbola the
// lanes of a vector read samples that lie close together, so two loads and a permute
// do the work of a gather.
func nearby(f *vec.File) {
	for _, t := range []struct {
		name  string
		width int
	}{{"AVX512", 16}, {"AVX2", 8}} {
		declare := func(name, signature string) wide {
			asm := f.Raw("//go:noescape\nfunc " + name + t.name + signature + "\n")
			asm.Function(name + t.name)
			asm.Attributes(attr.NOSPLIT)
			asm.SignatureExpr("func" + signature)
			return wide{asm, t.width}
		}
		declare("taps", "(dst []float32, stride int, x []float32, starts []int32, last int32)").taps()
		declare("addMovedOut", "(sums, squares, counts, x, at []float32, from, one float32, last int)").addMovedOut()
	}
}

// wide writes assembly for vectors of one width.
type wide struct {
	*build.Context
	width int
}

func (w wide) vector() reg.VecVirtual {
	if w.width == 16 {
		return w.ZMM()
	}
	return w.YMM()
}

func (w wide) base(name string) reg.Register { return w.Load(w.Param(name).Base(), w.GP64()) }

// spread puts a parameter of 32 bits in every lane.
func (w wide) spread(name string) reg.VecVirtual {
	param, err := w.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := w.vector()
	w.VBROADCASTSS(param.Addr, v)
	return v
}

func floatAt(base, index reg.Register, n int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: 4, Disp: 4 * n}
}

// pick returns the samples of x at first + tap + apart, for apart below twice the width.
func (w wide) pick(x, first reg.Register, tap int, apart reg.VecVirtual) reg.VecVirtual {
	v, low, high := w.vector(), floatAt(x, first, tap), floatAt(x, first, tap+w.width)
	if w.width == 16 {
		w.VMOVUPS(low, v)
		w.VPERMT2PS(high, apart, v)
		return v
	}
	upper, isUpper := w.vector(), w.vector()
	w.VPERMPS(low, apart, v)
	w.VPERMPS(high, apart, upper)
	w.VPSLLD(operand.U8(28), apart, isUpper)
	w.VBLENDVPS(isUpper, upper, v, v)
	return v
}

// pickTwo is pick for taps 0 and 1. A load of 16 lanes nearly always crosses a cache line,
// so the two then share their loads. unit holds 1.
func (w wide) pickTwo(x, first reg.Register, apart, unit reg.VecVirtual) (early, late reg.VecVirtual) {
	if w.width < 16 {
		return w.pick(x, first, 0, apart), w.pick(x, first, 1, apart)
	}
	early, late, high := w.vector(), w.vector(), w.vector()
	w.VMOVUPS(floatAt(x, first, 0), early)
	w.VMOVUPS(floatAt(x, first, w.width), high)
	w.VPADDD(unit, apart, late)
	w.VPERMI2PS(high, early, late)
	w.VPERMT2PS(high, apart, early)
	return early, late
}

// each repeats body for every vector of a slice, with the index of its first lane.
func (w wide) each(slice string, body func(i reg.Register)) {
	i, n := w.GP64(), w.Load(w.Param(slice).Len(), w.GP64())
	w.XORQ(i, i)
	w.Label("vector")
	body(i)
	w.ADDQ(operand.U8(w.width), i)
	w.CMPQ(i, n)
	w.JL(operand.LabelRef("vector"))
	w.VZEROUPPER()
	w.RET()
}

func (w wide) taps() {
	dst, x, starts, stride, last := w.base("dst"), w.base("x"), w.base("starts"), w.Load(w.Param("stride"), w.GP64()), w.spread("last")
	w.each("starts", func(i reg.Register) {
		index, apart, far, first := w.vector(), w.vector(), w.vector(), w.GP64()
		store := func(tap func(t int) reg.VecVirtual) {
			at := w.GP64()
			w.MOVQ(i, at)
			for t := range 2 * sincSide {
				w.VMOVUPS(tap(t), floatAt(dst, at, 0))
				w.ADDQ(stride, at)
			}
		}
		w.VPMINUD(floatAt(starts, i, 0), last, index)
		w.VMOVD(index.AsX(), first.As32())
		w.VPBROADCASTD(index.AsX(), apart)
		w.VPSUBD(apart, index, apart)
		w.VPSRLD(operand.U8(bits.Len(uint(w.width))), apart, far)
		if w.width == 16 {
			some := w.K()
			w.VPTESTMD(far, far, some)
			w.KORTESTW(some, some)
		} else {
			w.VPTEST(far, far)
		}
		w.JNE(operand.LabelRef("far"))
		store(func(t int) reg.VecVirtual { return w.pick(x, first, t, apart) })
		w.JMP(operand.LabelRef("next"))
		w.Label("far")
		store(func(t int) reg.VecVirtual { return w.gather(floatAt(x, index, t), last) })
		w.Label("next")
	})
}

// gather loads every lane by itself. spare is any vector.
func (w wide) gather(from operand.Mem, spare reg.VecVirtual) reg.VecVirtual {
	v := w.vector()
	w.VMOVAPS(spare, v)
	if w.width == 16 {
		all := w.K()
		w.VPCMPEQD(spare, spare, all)
		w.VGATHERDPS(from, all, v)
	} else {
		all := w.vector()
		w.VPCMPEQD(spare, spare, all)
		w.VGATHERDPS(all, from, v)
	}
	return v
}

func (w wide) addMovedOut() {
	const greaterOrEqual, notEqual = 0x1d, 0x04
	sums, squares, counts, x, at := w.base("sums"), w.base("squares"), w.base("counts"), w.base("x"), w.base("at")
	from, one, last, zero := w.spread("from"), w.spread("one"), w.Load(w.Param("last"), w.GP64()), w.vector()
	unit := w.vector()
	w.VSUBPS(one, one, zero)
	w.VCVTTPS2DQ(one, unit)
	// where returns v in the lanes where a comparison holds, and 0 elsewhere.
	where := func(a reg.VecVirtual, test uint8, b, v reg.VecVirtual) reg.VecVirtual {
		out := w.vector()
		if w.width == 16 {
			holds := w.K()
			w.VCMPPS(operand.U8(test), b, a, holds)
			w.VMOVAPS_Z(v, holds, out)
		} else {
			w.VCMPPS(operand.U8(test), b, a, out)
			w.VANDPS(v, out, out)
		}
		return out
	}
	w.each("at", func(i reg.Register) {
		position, index, part, apart, first := w.vector(), w.vector(), w.vector(), w.vector(), w.GP64()
		w.VCVTTSS2SIQ(floatAt(at, i, 0), first)
		w.CMPQ(first, last)
		w.CMOVQHI(last, first)
		w.VMOVUPS(floatAt(at, i, 0), position)
		w.VCVTTPS2DQ(position, index)
		w.VCVTDQ2PS(index, part)
		w.VSUBPS(part, position, part)
		w.VPBROADCASTD(index.AsX(), apart)
		w.VPSUBD(apart, index, apart)
		early, y := w.pickTwo(x, first, apart, unit)
		w.VSUBPS(early, y, y)
		w.VFMADD213PS(early, part, y)
		y = where(position, greaterOrEqual, from, y)
		live, sum := where(y, notEqual, zero, one), w.vector()
		w.VADDPS(floatAt(sums, i, 0), y, sum)
		w.VMOVUPS(sum, floatAt(sums, i, 0))
		w.VFMADD213PS(floatAt(squares, i, 0), y, y)
		w.VMOVUPS(y, floatAt(squares, i, 0))
		w.VADDPS(floatAt(counts, i, 0), live, live)
		w.VMOVUPS(live, floatAt(counts, i, 0))
	})
}
