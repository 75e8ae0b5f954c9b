package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// nearby has the assembly behind simd.AddMovedOut. Along a hyperbola the
// lanes of a vector read samples that lie close together, so two loads and a permute
// do the work of a gather.
func nearby(f *vec.File) {
	for _, t := range []struct {
		name  string
		width int
	}{{"AVX512", 16}, {"AVX2", 8}} {
		const signature = "(sums, squares, counts, x, at []float32, from, one float32, last int)"
		asm := f.Raw("//go:noescape\nfunc addMovedOut" + t.name + signature + "\n")
		asm.Function("addMovedOut" + t.name)
		asm.Attributes(attr.NOSPLIT)
		asm.SignatureExpr("func" + signature)
		wide{asm, t.width}.addMovedOut()
	}
}

// Tests of VCMPPS.
const greaterOrEqual, notEqual = 0x1d, 0x04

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

// pick returns the samples of x at first + tap + apart, for apart below 16, on AVX2.
func (w wide) pick(x, first reg.Register, tap int, apart reg.VecVirtual) reg.VecVirtual {
	v, upper, isUpper := w.vector(), w.vector(), w.vector()
	w.VPERMPS(floatAt(x, first, tap), apart, v)
	w.VPERMPS(floatAt(x, first, tap+w.width), apart, upper)
	w.VPSLLD(operand.U8(28), apart, isUpper)
	w.VBLENDVPS(isUpper, upper, v, v)
	return v
}

// pickTwo returns the samples of x at first + apart and the next, for apart below twice
// the width. unit holds 1, and final is the position in the last lane.
func (w wide) pickTwo(x, first reg.Register, apart, unit reg.VecVirtual, final operand.Mem) (early, late reg.VecVirtual) {
	early, late = w.vector(), w.vector()
	if w.width == 16 { // a load nearly always crosses a cache line, so the two share theirs
		high := w.vector()
		w.VMOVUPS(floatAt(x, first, 0), early)
		w.VMOVUPS(floatAt(x, first, w.width), high)
		w.VPADDD(unit, apart, late)
		w.VPERMI2PS(high, early, late)
		w.VPERMT2PS(high, apart, early)
		return early, late
	}
	span := w.GP64()
	w.VPERMPS(floatAt(x, first, 0), apart, early)
	w.VPERMPS(floatAt(x, first, 1), apart, late)
	w.VCVTTSS2SIQ(final, span)
	w.SUBQ(first, span)
	w.CMPQ(span, operand.U8(w.width))
	w.JL(operand.LabelRef("picked"))
	w.VMOVAPS(w.pick(x, first, 0, apart), early)
	w.VMOVAPS(w.pick(x, first, 1, apart), late)
	w.Label("picked")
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

func (w wide) addMovedOut() {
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
		early, y := w.pickTwo(x, first, apart, unit, floatAt(at, i, w.width-1))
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
