package vec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A section is a kernel's formula as instructions on unlimited registers.
type section struct {
	*function
	unroll    int
	tail      bool
	code      []instruction
	values    map[*node][]*vector // by unrolled copy, then by half of an F64
	constants map[string]*vector
	cursors   map[*loop][]cursor
	masks     [3]any // of the tail: for 32-bit lanes, then for each half of an F64
	depth     int
}

func (fn *function) lower(unroll int, tail bool) *section {
	s := &section{
		function: fn, unroll: unroll, tail: tail,
		values: map[*node][]*vector{}, constants: map[string]*vector{}, cursors: map[*loop][]cursor{},
	}
	if tail {
		s.maskTail()
	}
	s.block(fn.kernel.body)
	return s
}

// do appends an instruction. Its operands are in the assembler's order.
func (s *section) do(name string, operands ...any) {
	s.code = append(s.code, instruction{name: name, operands: operands})
}

// define appends an instruction whose last operand is a new vector.
func (s *section) define(name string, operands ...any) *vector {
	v := new(vector)
	s.do(name, append(operands, use{out: v})...)
	return v
}

func (s *section) last() *instruction { return &s.code[len(s.code)-1] }

// scalar appends code that touches no vector register.
func (s *section) scalar(emit func()) { s.code = append(s.code, instruction{scalar: emit}) }

// pick returns the first name on AVX-512 and the second on AVX2.
func (s *section) pick(avx512, avx2 string) string {
	if s.hasMasks() {
		return avx512
	}
	return avx2
}

func (k Kind) suffix() string { return [...]string{"PS", "PS", "PD"}[k] }

func (k Kind) broadcast() string {
	return [...]string{"VBROADCASTSS", "VBROADCASTSS", "VBROADCASTSD"}[k]
}

// constant returns a vector that is loaded wherever it is needed.
func (s *section) constant(name, load string, from memory) *vector {
	if s.constants[name] == nil {
		s.constants[name] = &vector{load: load, home: from}
	}
	return s.constants[name]
}

func (s *section) number(kind Kind, bits uint64) *vector {
	name := fmt.Sprintf("x%0*x", 8*kind.registers(), bits)
	words := []uint32{uint32(bits), uint32(bits >> 32)}[:kind.registers()]
	return s.constant(name, kind.broadcast(), func() operand.Mem { return s.table(name, words...) })
}

// pattern returns a vector whose lanes differ.
func (s *section) pattern(name string, lane func(n uint32) uint32) *vector {
	words := make([]uint32, 16)
	for n := range words {
		words[n] = lane(uint32(n))
	}
	return s.constant(name, "VMOVUPS", func() operand.Mem { return s.table(name, words...) })
}

func (s *section) laneNumbers() *vector {
	return s.pattern("lanes", func(n uint32) uint32 { return n })
}

// part returns one of the vectors that hold n.
func (s *section) part(n *node, p int) *vector {
	switch n.op {
	case "const":
		return s.number(n.kind, n.bits)
	case "param":
		return s.constant("$"+n.param.name, n.kind.broadcast(), func() operand.Mem { return address(s.asm.Param(n.param.name)) })
	}
	return s.values[n][p%len(s.values[n])]
}

// uniform reports whether n is the same at every sample, so one vector holds it.
func (n *node) uniform() bool {
	switch n.op {
	case "const", "param", "scalar", "int":
		return true
	case "load", "lane", "carried", "store", "stop":
		return false
	}
	return !slices.ContainsFunc(n.args, func(arg *node) bool { return !arg.same() })
}

func (n *node) same() bool {
	if n.shared == nil {
		n.shared = new(n.uniform())
	}
	return *n.shared
}

func (s *section) block(body []*node) {
	for _, n := range body {
		if n.loop != nil {
			s.inner(n.loop)
			continue
		}
		parts := s.unroll * n.kind.registers()
		if n.same() {
			parts = 1
		}
		for p := range parts {
			s.values[n] = append(s.values[n], s.node(n, p))
		}
	}
}

// node appends the instructions for part p of n.
func (s *section) node(n *node, p int) *vector {
	switch n.op {
	case "load":
		return s.load(n, p)
	case "store":
		s.store(n, p)
		return nil
	case "stop":
		s.stop(n, p)
		return nil
	case "scalar":
		if _, _, moving := n.offset.split(); len(moving) == 0 && n.row == nil && !n.param.written && n.inside == nil {
			return s.constant(fmt.Sprint("$", n.param.name, "[", n.offset), n.kind.broadcast(), s.memory(n))
		}
		return s.define(n.kind.broadcast(), s.memory(n))
	case "gather":
		return s.gather(n, p)
	case "int":
		s.scalar(func() { s.evaluate(n.offset) })
		return s.broadcastLow(reg.EAX)
	case "lane":
		return s.define("VPADDD", s.laneNumbers(), s.number(I32, uint64(p*s.lanes)))
	case "select":
		mask, yes, no := s.compare(n, p), s.part(n.args[2], p), s.part(n.args[3], p)
		if s.hasMasks() {
			return s.define("VBLENDM"+n.kind.suffix(), yes, no, mask)
		}
		return s.define("VBLENDV"+n.kind.suffix(), mask, yes, no)
	}
	return s.arithmetic(n, p)
}

func (s *section) broadcastLow(r reg.Register) *vector {
	s.do("MOVL", r, slot(0))
	return s.define("VBROADCASTSS", slot(0))
}

func (s *section) arithmetic(n *node, p int) *vector {
	from := n.args[0]
	name := operations[signature{n.op, from.kind}].instruction
	switch {
	case n.kind == F64 && from.kind != F64:
		return s.widen(name, s.part(from, p/2), p%2)
	case n.kind != F64 && from.kind == F64:
		low, high := new(vector), new(vector)
		s.do(name+s.pick("", "Y"), s.part(from, 2*p), use{out: low, half: true})
		s.do(name+s.pick("", "Y"), s.part(from, 2*p+1), use{out: high, half: true})
		return s.define(s.pick("VINSERTF64X4", "VINSERTF128"), operand.U8(1), use{in: high, half: true}, low)
	}
	x := s.part(from, p)
	switch {
	case name == "":
		return x
	case n.op == "floor" || n.op == "round":
		mode := map[string]operand.U8{"round": 8, "floor": 9}[n.op]
		return s.define(s.pick("VRNDSCALE", "VROUND")+n.kind.suffix(), mode, x)
	case n.op == "swap":
		return s.define(name, s.pattern("swap", func(n uint32) uint32 { return 0x00010203 + n%4*0x04040404 }), x)
	case len(n.args) == 1:
		return s.define(name, x)
	case n.op == "abs":
		return s.define(name, x, s.part(n.args[1], p))
	case len(n.args) == 2:
		result := s.define(name, s.part(n.args[1], p), x)
		if s.last().swappable = 1; slices.Contains([]string{"add", "mul", "and", "or", "xor"}, n.op) {
			s.last().swappable = 2
		}
		return result
	}
	// A fused multiply-add overwrites an operand: best, one that is not shared.
	y, z, result := s.part(n.args[1], p), s.part(n.args[2], p), new(vector)
	if n.args[2].same() && n.args[0].op != "load" {
		s.do(strings.Replace(name, "231", "213", 1), z, y, use{in: x, out: result})
	} else {
		s.do(name, y, x, use{in: z, out: result})
		s.last().swappable = 2
	}
	return result
}

// widen applies a conversion to the low (0) or high (1) half of v.
func (s *section) widen(name string, v *vector, half int) *vector {
	if half == 1 {
		high := new(vector)
		s.do(s.pick("VEXTRACTF64X4", "VEXTRACTF128"), operand.U8(1), v, use{out: high, half: true})
		v = high
	}
	return s.define(name, use{in: v, half: true})
}

// compare returns a mask register on AVX-512, and a vector on AVX2.
func (s *section) compare(n *node, p int) any {
	kind, a, b := n.args[0].kind, s.part(n.args[0], p), s.part(n.args[1], p)
	name, operands := "VCMP"+kind.suffix(), []any{map[string]operand.U8{"==": 0, "<": 0x11, "<=": 0x12}[n.test], b, a}
	if kind == I32 {
		name, operands = map[string]string{"==": "VPCMPEQD", "<": "VPCMPGTD"}[n.test], []any{a, b}
	}
	if s.hasMasks() {
		s.do(name, append(operands, reg.K3)...)
		return reg.K3
	}
	return s.define(name, operands...)
}

func (s *section) stop(n *node, p int) {
	found := s.compare(n, p)
	among := found
	if s.tail {
		among = s.masks[0]
	}
	s.do(s.pick("KTESTW", "VPTEST"), found, among)
	s.do("JNZ", operand.LabelRef("stop"))
}
