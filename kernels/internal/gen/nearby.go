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

// A moving is one vector on its way through addMovedOut.
type moving struct {
	lane                            int // its first, of 16
	first                           reg.GPVirtual
	position, part, apart, early, y reg.VecVirtual
}

// pickPairs sets early and y to the samples of x at first + apart and the next, for apart
// below twice the width. unit holds 1, and final is the position in the first vector's last lane.
func (w wide) pickPairs(vectors []*moving, x reg.Register, unit reg.VecVirtual, final operand.Mem) {
	if w.width == 16 { // a load nearly always crosses a cache line, so the two share theirs
		v, high := vectors[0], w.vector()
		w.VMOVUPS(floatAt(x, v.first, 0), v.early)
		w.VMOVUPS(floatAt(x, v.first, w.width), high)
		w.VPADDD(unit, v.apart, v.y)
		w.VPERMI2PS(high, v.early, v.y)
		w.VPERMT2PS(high, v.apart, v.early)
		return
	}
	spans := w.GP64()
	w.XORQ(spans, spans)
	for _, v := range vectors {
		span := w.GP64()
		w.VPERMPS(floatAt(x, v.first, 0), v.apart, v.early)
		w.VPERMPS(floatAt(x, v.first, 1), v.apart, v.y)
		w.VCVTTSS2SIQ(final.Offset(4*v.lane), span)
		w.SUBQ(v.first, span)
		w.ORQ(span, spans)
	}
	w.CMPQ(spans, operand.U8(w.width))
	w.JCS(operand.LabelRef("picked"))
	for _, v := range vectors {
		w.VMOVAPS(w.pick(x, v.first, 0, v.apart), v.early)
		w.VMOVAPS(w.pick(x, v.first, 1, v.apart), v.y)
	}
	w.Label("picked")
}

// where returns v in the lanes where a comparison holds, and 0 elsewhere.
func (w wide) where(a reg.VecVirtual, test uint8, b, v reg.VecVirtual) reg.VecVirtual {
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

// addMovedOut takes 16 positions at a time. On AVX2 their two vectors go through each step
// together, which hides the latency of the long chain.
func (w wide) addMovedOut() {
	sums, squares, counts, x, at := w.base("sums"), w.base("squares"), w.base("counts"), w.base("x"), w.base("at")
	from, one, last, zero := w.spread("from"), w.spread("one"), w.Load(w.Param("last"), w.GP64()), w.vector()
	unit := w.vector()
	w.VSUBPS(one, one, zero)
	w.VCVTTPS2DQ(one, unit)
	i, n := w.GP64(), w.Load(w.Param("at").Len(), w.GP64())
	w.XORQ(i, i)
	w.Label("vector")
	var vectors []*moving
	for lane := 0; lane < lanes; lane += w.width {
		v, index := &moving{lane, w.GP64(), w.vector(), w.vector(), w.vector(), w.vector(), w.vector()}, w.vector()
		w.VCVTTSS2SIQ(floatAt(at, i, lane), v.first)
		w.CMPQ(v.first, last)
		w.CMOVQHI(last, v.first)
		w.VMOVUPS(floatAt(at, i, lane), v.position)
		w.VCVTTPS2DQ(v.position, index)
		w.VCVTDQ2PS(index, v.part)
		w.VSUBPS(v.part, v.position, v.part)
		w.VPBROADCASTD(index.AsX(), v.apart)
		w.VPSUBD(v.apart, index, v.apart)
		vectors = append(vectors, v)
	}
	w.pickPairs(vectors, x, unit, floatAt(at, i, w.width-1))
	for _, v := range vectors {
		w.VSUBPS(v.early, v.y, v.y)
		w.VFMADD213PS(v.early, v.part, v.y)
		v.y = w.where(v.position, greaterOrEqual, from, v.y)
	}
	for _, v := range vectors {
		live, sum := w.where(v.y, notEqual, zero, one), w.vector()
		w.VADDPS(floatAt(sums, i, v.lane), v.y, sum)
		w.VMOVUPS(sum, floatAt(sums, i, v.lane))
		w.VFMADD213PS(floatAt(squares, i, v.lane), v.y, v.y)
		w.VMOVUPS(v.y, floatAt(squares, i, v.lane))
		w.VADDPS(floatAt(counts, i, v.lane), live, live)
		w.VMOVUPS(live, floatAt(counts, i, v.lane))
	}
	w.ADDQ(operand.U8(lanes), i)
	w.CMPQ(i, n)
	w.JL(operand.LabelRef("vector"))
	w.VZEROUPPER()
	w.RET()
}
