// Package vec turns one formula into an AVX-512 kernel, an AVX2 kernel, their
// plain Go twin, and the function that checks bounds and chooses among them.
//
// A formula says what happens at one sample, i, and the kernel does that for
// each i below n. A mistake in a formula panics, which stops the generator.
package vec

import (
	"fmt"
	"regexp"
	"slices"
)

// A Kernel is a formula being written. Its parameters are declared in the order
// of the generated function's. n is the length of the first slice, unless
// [Kernel.Count] says otherwise.
type Kernel struct {
	name, doc string
	params    []*param
	count     Int
	unroll    [2]int // for AVX-512 and AVX2
	stops     bool
	body      []*node // of the innermost open loop, or else of the kernel
	open      []*loop
	nodes     int
	subject   Int // of Cases
	cases     []int
	fixed     int // the case that this copy of the kernel is for, or 0
}

type param struct {
	name, goType string
	kind         Kind
	bytes        int // in one element, if it is a []byte
	written      bool
}

var reserved = regexp.MustCompile(`^(i|n|g|ret|min|max|len|math|(v|t|view)\d+)$`)

func (k *Kernel) declare(name, goType string, kind Kind) *param {
	if reserved.MatchString(name) {
		panic("the name " + name + " is reserved")
	}
	p := &param{name: name, goType: goType, kind: kind}
	k.params = append(k.params, p)
	return p
}

// Scalar declares a parameter that is the same for every sample.
func (k *Kernel) Scalar(name string, kind Kind) Value {
	return Value{k, &node{op: "param", kind: kind, param: k.declare(name, kind.String(), kind)}}
}

// Int declares an int parameter, for offsets, strides and loop counts.
func (k *Kernel) Int(name string) Int {
	k.declare(name, "int", I32)
	return symbol(name)
}

// Count sets n.
func (k *Kernel) Count(n Int) { k.count = n }

// Unroll sets how many vectors each family works on at once, which hides the
// latency of a chain of operations. The default is 1.
func (k *Kernel) Unroll(avx512, avx2 int) { k.unroll = [2]int{avx512, avx2} }

// Cases asks for a copy of the kernel for each of some positive values of x, and
// returns x. In a copy that is a constant, and loops of constant count are
// written out. The copies do the same arithmetic as the general kernel.
func (k *Kernel) Cases(x Int, values ...int) Int {
	if k.fixed != 0 {
		return toInt(k.fixed)
	}
	k.subject, k.cases = x, values
	return x
}

// Const returns a constant. Operands are converted without it.
func (k *Kernel) Const(kind Kind, value float64) Value {
	return Value{k, &node{op: "const", kind: kind, bits: kind.bits(value)}}
}

// Index returns i as an I32.
func (k *Kernel) Index() Value {
	return k.Broadcast(symbol("i")).apply("add", k.add(&node{op: "lane", kind: I32}))
}

// Broadcast returns x as an I32.
func (k *Kernel) Broadcast(x Int) Value { return k.add(&node{op: "int", kind: I32, offset: x}) }

// StopIf makes the kernel return true as soon as c holds for any sample, and
// false if it never does. c must be a single comparison of F32s or I32s.
func (k *Kernel) StopIf(c Cond) {
	if c.test == "" || c.a.Kind() == F64 {
		panic("StopIf needs a single comparison of F32s or I32s")
	}
	k.stops = true
	k.add(&node{op: "stop", test: c.test, args: []*node{c.a.node, c.b.node}})
}

// A node is one operation of a formula.
type node struct {
	op     string
	id     int
	kind   Kind
	args   []*node
	live   bool
	shared *bool   // caches uniform
	bits   uint64  // of a constant
	test   string  // of a comparison
	param  *param  // that is read or written
	row    Int     // of the parameter, if it has rows
	offset Int     // of the access
	inside []*loop // outermost first
	view   string  // the twin's name for the samples of an access
	loop   *loop   // if the node is one
}

type loop struct {
	counter string
	count   Int
	carried []*node // args are the first value and the next
	body    []*node
}

func (k *Kernel) add(n *node) Value {
	k.body = append(k.body, k.number(n))
	return Value{k, n}
}

func (k *Kernel) number(n *node) *node {
	k.nodes++
	n.id, n.inside = k.nodes, append([]*loop(nil), k.open...)
	return n
}

// Loop runs body for each t below count, an int or Int. It carries values from
// each turn to the next, starting with first, and returns the last ones. Loops
// may nest, and may store. The carried values of all unrolled vectors must fit
// in the registers with three to spare; an F64 takes two.
func (k *Kernel) Loop(count any, first []Value, body func(t Int, carried []Value) []Value) []Value {
	l := &loop{counter: fmt.Sprint("t", len(k.open)), count: toInt(count)}
	if turns := l.count[""]; k.fixed != 0 && len(l.count.Sub(turns)) == 0 {
		carried := slices.Clone(first)
		for t := range turns {
			carried = body(toInt(t), carried)
		}
		return carried
	}
	for _, outer := range k.open {
		if l.count.step(outer.counter) != nil {
			panic("a loop's count cannot depend on another loop")
		}
	}
	var carried []Value
	for _, v := range first {
		n := k.number(&node{op: "carried", kind: v.Kind(), args: []*node{v.node}})
		l.carried, carried = append(l.carried, n), append(carried, Value{k, n})
	}
	outer := k.body
	k.body, k.open = nil, append(k.open, l)
	next := body(symbol(l.counter), slices.Clone(carried))
	if len(next) != len(first) {
		panic(fmt.Sprintf("a loop carries %d values, but its body returns %d", len(first), len(next)))
	}
	for c, n := range l.carried {
		n.args = append(n.args, carried[c].like(next[c]).node)
	}
	l.body, k.body, k.open = k.body, outer, k.open[:len(k.open)-1]
	k.add(&node{op: "loop", loop: l})
	return carried
}

// Accumulate is a Loop that carries one value.
func (k *Kernel) Accumulate(count any, first Value, body func(t Int, carried Value) Value) Value {
	return k.Loop(count, []Value{first}, func(t Int, c []Value) []Value { return []Value{body(t, c[0])} })[0]
}

// walk visits the nodes of body and of its loops, in order.
func walk(body []*node, visit func(*node)) {
	for _, n := range body {
		visit(n)
		if n.loop != nil {
			walk(n.loop.body, visit)
		}
	}
}

// prune drops what no store or stop depends on.
func (k *Kernel) prune() {
	var mark func(*node)
	mark = func(n *node) {
		if !n.live {
			n.live = true
			for _, arg := range n.args {
				mark(arg)
			}
		}
	}
	walk(k.body, func(n *node) {
		if n.op == "store" || n.op == "stop" || n.op == "loop" {
			mark(n)
		}
	})
	k.body = living(k.body)
}

func living(body []*node) (live []*node) {
	for _, n := range body {
		if n.loop != nil {
			n.loop.body, n.loop.carried = living(n.loop.body), living(n.loop.carried)
		}
		if n.live {
			live = append(live, n)
		}
	}
	return live
}
