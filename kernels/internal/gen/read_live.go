package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// readLive has the assembly behind simd.ReadLive, which both vector families run.
func readLive(f *vec.File) {
	const signature = "(dst, x, at []float32, last, slack float32)"
	bulges := bulgeCubics()
	asm := f.Raw(fmt.Sprintf("func fittedBulges() bulges {\nreturn bulges(%#v)\n}\n\n//go:noescape\nfunc readLiveAVX2%s\n", bulges, signature))
	asm.Function("readLiveAVX2")
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr("func" + signature)
	w := wide{asm, 8}

	dst, x, at := w.base("dst"), w.base("x"), w.base("at")
	i, end, zero := w.GP64(), w.Load(w.Param("dst").Len(), w.GP64()), w.everyLane("zero", 0)
	w.SUBQ(operand.U8(w.width), end)
	w.XORQ(i, i)
	w.Label("vector")
	position, inside, other, index := w.vector(), w.vector(), w.vector(), w.vector()
	w.VMOVUPS(floatAt(at, i, 0), other)
	w.VMAXPS(zero, other, position) // a NaN too becomes 0
	w.VMINPS(w.spread("last"), position, position)
	w.VSUBPS(position, other, other)
	w.VANDPS(w.everyLane("magnitude", math.Float32frombits(math.MaxInt32)), other, other)
	w.VCMPPS(operand.U8(greaterOrEqual), other, w.spread("slack"), inside)
	w.VCVTTPS2DQ(position, index)
	w.VCVTDQ2PS(index, other)
	w.VSUBPS(other, position, position)
	taps := w.taps(x, index)
	w.VORPS(taps[sincSide-1], taps[sincSide], other)
	w.VCMPPS(operand.U8(notEqual), zero, other, other)
	w.VANDPS(other, inside, inside)
	w.VANDPS(w.between(taps, position, bulges), inside, inside)
	w.VMOVUPS(inside, floatAt(dst, i, 0))

	// The last vector overlaps the one before it.
	w.CMPQ(i, end)
	w.JGE(operand.LabelRef("done"))
	w.ADDQ(operand.U8(w.width), i)
	w.CMPQ(i, end)
	w.CMOVQGT(end, i)
	w.JMP(operand.LabelRef("vector"))
	w.Label("done")
	w.VZEROUPPER()
	w.RET()
}

// everyLane returns a constant that an instruction can read from memory.
func (w wide) everyLane(name string, v float32) operand.Mem {
	at := w.StaticGlobal(name)
	w.DataAttributes(attr.RODATA | attr.NOPTR)
	for range w.width {
		w.AppendDatum(operand.U32(math.Float32bits(v)))
	}
	return at
}

// taps returns the samples of x from each index on. The closer the indices lie, the
// quicker the way.
func (w wide) taps(x reg.Register, index reg.VecVirtual) (taps [2 * sincSide]reg.VecVirtual) {
	for t := range taps {
		taps[t] = w.vector()
	}
	apart, first := w.vector(), w.GP64()
	w.VMOVD(index.AsX(), first.As32())
	w.VPBROADCASTD(index.AsX(), apart)
	w.VPSUBD(apart, index, apart)
	unlessBelow := func(limit uint32, label string) {
		w.VPTEST(w.everyLane(label, math.Float32frombits(-limit)), apart)
		w.JNE(operand.LabelRef(label))
	}
	unlessBelow(8, "wider")
	for t, tap := range taps {
		w.VPERMPS(floatAt(x, first, t), apart, tap)
	}
	w.JMP(operand.LabelRef("loaded"))
	w.Label("wider")
	unlessBelow(16, "scattered")
	for t, tap := range taps {
		w.VMOVAPS(w.pick(x, first, t, apart), tap)
	}
	w.JMP(operand.LabelRef("loaded"))
	w.Label("scattered")
	for t, tap := range taps {
		w.VPCMPEQD(index, index, apart)
		w.VMOVAPS(index, tap)
		w.VGATHERDPS(apart, floatAt(x, index, t), tap)
	}
	w.Label("loaded")
	return taps
}

// between interpolates part of the way between the middle taps. It overwrites its vectors.
func (w wide) between(taps [2 * sincSide]reg.VecVirtual, part reg.VecVirtual, bulges [sincSide][4]float32) reg.VecVirtual {
	var powers [4]reg.VecVirtual
	line := taps[sincSide-1]
	for t, cubic := range bulges {
		sum, difference := w.vector(), taps[sincSide+t]
		w.VADDPS(taps[sincSide-1-t], difference, sum)
		w.VSUBPS(taps[sincSide-1-t], difference, difference)
		for n, term := range cubic {
			of, weight := [2]reg.VecVirtual{sum, difference}[n%2], w.everyLane(fmt.Sprint("bulge", t, "x", n), term)
			if t == 0 {
				powers[n] = w.vector()
				w.VMULPS(weight, of, powers[n])
			} else {
				w.VFMADD231PS(weight, of, powers[n])
			}
		}
		if t == 0 {
			w.VFMADD231PS(part, difference, line)
		}
	}
	u, square := part, w.vector()
	w.VSUBPS(w.everyLane("half", 0.5), part, u)
	w.VMULPS(u, u, square)
	w.VFMADD231PS(u, powers[1], powers[0])
	w.VFMADD231PS(u, powers[3], powers[2])
	w.VFMADD231PS(square, powers[2], powers[0])
	w.VSUBPS(w.everyLane("quarter", 0.25), square, square)
	w.VFNMADD231PS(square, powers[0], line)
	return line
}

// bulgeCubics returns [fittedBulge] as a cubic in u, for each sample after the middle.
// The weights err by less than a table of 1024 fractions would.
func bulgeCubics() (cubics [sincSide][4]float32) {
	const near, far = 0.14, 0.37
	for t := range cubics {
		even := func(u float64) float64 { return (fittedBulge(t, u) + fittedBulge(t, -u)) / 2 }
		odd := func(u float64) float64 { return (fittedBulge(t, u) - fittedBulge(t, -u)) / (2 * u) }
		for n, f := range []func(float64) float64{even, odd} {
			slope := (f(far) - f(near)) / (far*far - near*near)
			cubics[t][n], cubics[t][n+2] = float32(f(near)-slope*near*near), float32(slope)
		}
	}
	return cubics
}

// fittedBulge is [bulge] for the taps that best fit a pure delay, by least squares, up to
// 0.6 of the Nyquist frequency and under the weight exp(-3f/fN).
func fittedBulge(t int, u float64) float64 {
	const band, decay, n = 0.6, 3.0, 2 * sincSide
	// overlap integrates the weight times cos(π·d·f/fN) over the band.
	overlap := func(d float64) float64 {
		w := math.Pi * d
		return (decay + math.Exp(-decay*band)*(w*math.Sin(w*band)-decay*math.Cos(w*band))) / (decay*decay + w*w)
	}
	var rows [n][n + 1]float64 // the normal equations, solved by elimination
	for r := range n {
		for c := range n {
			rows[r][c] = overlap(float64(r - c))
		}
		rows[r][n] = overlap(float64(r-sincSide) + 0.5 - u)
	}
	for pivot := range n {
		for r := range n {
			share := rows[r][pivot] / rows[pivot][pivot]
			for c := 0; c <= n && r != pivot; c++ {
				rows[r][c] -= share * rows[pivot][c]
			}
		}
	}
	return overLine(rows[sincSide+t][n]/rows[sincSide+t][sincSide+t], t, u)
}
