package vec

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vector is a register's worth of values that is written once.
type vector struct {
	uses  []int  // the instructions that have yet to read it
	home  memory // where it can be loaded from, if anywhere
	load  string // the instruction that does so
	wants int    // one more than the register that a loop carries it in
}

// A use is a vector operand: read, written, or read and then overwritten.
type use struct {
	in, out *vector
	half    bool   // the low half of the register
	base    memory // if set, the vector indexes this
}

type instruction struct {
	name      string
	operands  []any // a *vector to read, a use, a memory, or an avo operand
	scalar    func()
	swappable int // how many of the first operands can swap so that memory comes first
	stores    bool
	boundary  bool // of a loop: operand n goes to register n
}

// An allocator gives vectors registers. When they run out it spills the vector
// whose next use is furthest off, which avo's own allocator cannot do.
type allocator struct {
	*function
	holds   []*vector
	busy    []bool // needed by the current instruction
	slots   int
	hoisted []*vector // in the registers after those of holds
}

// newAllocator loads constants into the last registers, where they stay.
func (fn *function) newAllocator(constants []*vector) *allocator {
	free := fn.registers - len(constants)
	a := &allocator{function: fn, holds: make([]*vector, free), busy: make([]bool, free), hoisted: constants}
	for n, v := range constants {
		a.reload(v, free+n)
	}
	return a
}

// allocate emits code and returns the number of stack slots that it took.
func (a *allocator) allocate(code []instruction) int {
	for _, in := range code {
		switch {
		case in.scalar != nil:
			in.scalar()
		case in.boundary:
			a.boundary(in)
		default:
			a.instruction(in)
		}
		clear(a.busy)
		a.release()
	}
	return a.slots
}

func (a *allocator) register(r int, half bool) reg.Register {
	if half {
		return reg.Vector.Lookup(reg.Index(r), a.half)
	}
	return reg.Vector.Lookup(reg.Index(r), a.whole)
}

func (a *allocator) instruction(in instruction) {
	places, reads := make([]int, len(in.operands)), map[int]int{}
	for n, op := range in.operands {
		if u, ok := op.(use); ok && u.in != nil {
			places[n] = a.fetch(u.in)
			reads[places[n]]++
			u.in.uses = u.in.uses[1:]
		}
	}
	operands := make([]operand.Op, len(in.operands))
	for n, op := range in.operands {
		u, ok := op.(use)
		switch {
		case !ok || u.out == nil:
			continue
		case u.in == nil:
			a.release()
			places[n] = a.take(u.out)
		case len(u.in.uses) > 0 || reads[places[n]] > 1 || places[n] >= len(a.holds):
			original := places[n]
			places[n] = a.take(u.out)
			a.asm.VMOVAPS(a.register(original, false), a.register(places[n], false))
		default:
			a.holds[places[n]] = u.out
		}
	}
	for n, op := range in.operands {
		switch op := op.(type) {
		case memory:
			operands[n] = op()
		case use:
			operands[n] = a.register(places[n], op.half)
			if op.base != nil {
				operands[n] = op.base().Idx(a.register(places[n], false), 4)
			}
		default:
			operands[n] = op.(operand.Op)
		}
	}
	a.emit(in.name, operands...)
}

// release frees the registers of vectors that nothing will read.
func (a *allocator) release() {
	for r, v := range a.holds {
		if v != nil && len(v.uses) == 0 {
			a.holds[r], a.busy[r] = nil, false
		}
	}
}

// fetch returns v's register, loading it if need be.
func (a *allocator) fetch(v *vector) int {
	if n := slices.Index(a.hoisted, v); n >= 0 {
		return len(a.holds) + n
	}
	r := slices.Index(a.holds, v)
	if r < 0 {
		r = a.take(v)
		a.reload(v, r)
	}
	a.busy[r] = true
	return r
}

func (a *allocator) reload(v *vector, r int) {
	if v.home == nil {
		panic("a value is used outside the loop that made it")
	}
	a.emit(v.load, v.home(), a.register(r, false))
}

// take finds v a register. The low ones go last, as loops want them.
func (a *allocator) take(v *vector) int {
	best := -1
	for r, held := range a.holds {
		switch {
		case held == nil:
			if best < 0 || a.holds[best] != nil || best != v.wants-1 {
				best = r
			}
		case a.busy[r]:
		case best < 0 || a.holds[best] != nil && held.uses[0] > a.holds[best].uses[0]:
			best = r
		}
	}
	a.save(best)
	a.holds[best], a.busy[best] = v, true
	return best
}

// save makes sure that what register r holds can be loaded again.
func (a *allocator) save(r int) {
	if v := a.holds[r]; v != nil && v.home == nil {
		a.slots++
		home := slot(a.slots)
		v.load, v.home = "VMOVAPS", func() operand.Mem { return home }
		a.asm.VMOVAPS(a.register(r, false), home)
	}
}

// boundary moves a loop's carried values into place and empties the other registers.
func (a *allocator) boundary(in instruction) {
	var sources []*vector
	for _, op := range in.operands {
		v := op.(use).in
		sources, v.uses = append(sources, v), v.uses[1:]
	}
	for r, v := range a.holds {
		if v != nil && len(v.uses) > 0 {
			a.save(r)
		}
	}
	for len(slices.DeleteFunc(slices.Clone(sources), func(v *vector) bool { return v == nil })) > 0 {
		// Fill a register that no other move reads; in a cycle, go by the stack.
		r := a.unblocked(sources)
		if r < 0 {
			r = slices.IndexFunc(sources, func(v *vector) bool { return v != nil })
			a.save(r)
		}
		if from := slices.Index(slices.Concat(a.holds, a.hoisted), sources[r]); from < 0 {
			a.reload(sources[r], r)
		} else if a.holds[r] != sources[r] {
			a.asm.VMOVAPS(a.register(from, false), a.register(r, false))
		}
		a.holds[r], sources[r] = sources[r], nil
	}
	clear(a.holds)
	for r, op := range in.operands {
		a.holds[r] = op.(use).out
	}
}

func (a *allocator) unblocked(sources []*vector) int {
	for r, v := range sources {
		if held := a.holds[r]; v != nil && (held == nil || held == v || !slices.Contains(sources, held)) {
			return r
		}
	}
	return -1
}
