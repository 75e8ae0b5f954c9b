package vec

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A target is a family of vector instructions.
type target struct {
	name             string
	lanes, registers int
	whole, half      reg.Spec
}

var targets = []target{
	{"AVX512", 16, 32, reg.S512, reg.S256},
	{"AVX2", 8, 16, reg.S256, reg.S128},
}

// hasMasks reports whether the target has mask registers.
func (t target) hasMasks() bool { return t.lanes == 16 }

// A function is one kernel being assembled for one target.
type function struct {
	*File
	target
	kernel    *Kernel
	variables []*variable
	held      [2]string // what AX and DX point to, while that is known
	labels    int
}

// assemble writes a loop over unrolled vectors, one over single vectors, and a
// masked tail, unless n is always whole vectors. All do the same arithmetic.
func (f *File) assemble(k *Kernel, t target, unroll int) {
	fn := &function{File: f, target: t, kernel: k}
	fn.variable("i", nil).weight = 1 << 30
	var sections []*section
	if unroll > 1 {
		sections = append(sections, fn.lower(unroll, false))
	}
	sections = append(sections, fn.lower(1, false))
	if n := k.count[""]; len(k.count.Sub(n)) > 0 || n%t.lanes != 0 {
		sections = append(sections, fn.lower(1, true))
	}

	f.asm.Function(k.private(t.name))
	f.asm.SignatureExpr("func" + k.signature("n int"))
	fn.placeVariables()
	f.asm.MOVQ(operand.U32(0), fn.symbol("i"))
	slots := 0
	for _, s := range sections {
		slots = max(slots, fn.loop(s))
	}
	f.asm.AllocLocal(64 * (slots + 1))
	fn.label("done")
	fn.leave(0)
	if k.stops {
		fn.label("stop")
		fn.leave(1)
	}
}

// loop writes s with the test that repeats it, and returns its spill slots.
func (fn *function) loop(s *section) int {
	findUses(s.code)
	absorbLoads(s.code)
	again, next := fn.newLabel("samples"), fn.newLabel("rest")
	fn.held = [2]string{}
	fn.asm.MOVQ(fn.symbol("n"), reg.RDX)
	fn.asm.SUBQ(fn.symbol("i"), reg.RDX)
	if s.tail {
		fn.asm.JZ(operand.LabelRef("done"))
		return fn.newAllocator(nil).allocate(s.code)
	}
	width := operand.U32(s.unroll * fn.lanes)
	fn.asm.CMPQ(reg.RDX, width)
	fn.asm.JL(operand.LabelRef(next))
	a := fn.newAllocator(hoistable(s.code, fn.registers))
	fn.label(again)
	slots := a.allocate(s.code)
	fn.asm.ADDQ(width, fn.symbol("i"))
	fn.asm.LEAQ(operand.Mem{Base: fn.symbol("i").(reg.Register), Disp: int(width)}, reg.RDX)
	fn.asm.CMPQ(reg.RDX, fn.symbol("n"))
	fn.asm.JLE(operand.LabelRef(again))
	fn.label(next)
	return slots
}

func (fn *function) leave(result operand.U8) {
	if fn.kernel.stops {
		fn.asm.MOVB(result, address(fn.asm.ReturnIndex(0)))
	}
	fn.asm.VZEROUPPER()
	fn.asm.RET()
}

func (fn *function) newLabel(name string) string {
	fn.labels++
	return fmt.Sprint(name, fn.labels)
}

func (fn *function) label(name string) {
	fn.asm.Label(name)
	fn.held = [2]string{}
}

// symbol returns where one symbol of an Int is kept.
func (fn *function) symbol(name string) operand.Op {
	if isCounter(name) {
		return fn.variable(name, nil).place
	}
	if slice, ok := strings.CutPrefix(name, "len("); ok {
		return address(fn.asm.Param(strings.TrimSuffix(slice, ")")).Len())
	}
	return address(fn.asm.Param(name))
}

func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// evaluate leaves x in AX. It overwrites DX.
func (fn *function) evaluate(x Int) {
	fn.held = [2]string{}
	into, constant := reg.RAX, x[""]
	for _, term := range x.Sub(constant).terms() {
		symbols := factors(term)
		fn.asm.MOVQ(fn.symbol(symbols[0]), into)
		for _, name := range symbols[1:] {
			fn.asm.IMULQ(fn.symbol(name), into)
		}
		if x[term] != 1 {
			fn.asm.IMUL3Q(operand.I32(x[term]), into, into)
		}
		if into == reg.RDX {
			fn.asm.ADDQ(reg.RDX, reg.RAX)
		}
		into = reg.RDX
	}
	if into == reg.RAX {
		fn.asm.MOVQ(operand.I32(constant), reg.RAX)
	} else if constant != 0 {
		fn.asm.ADDQ(operand.I32(constant), reg.RAX)
	}
}
