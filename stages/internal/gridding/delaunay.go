package gridding

import (
	"math/bits"
	"slices"
)

// A vertex has whole coordinates below 2^29, so that the tests on them are exact.
// Picks on a lattice are collinear and cocircular everywhere.
type vertex struct {
	x, y int32
	pick int32
}

const vertexRange = 1<<29 - 1

// A mesh makes Delaunay triangulations by the divide and conquer of Guibas and
// Stolfi (1985). Edge e^1 is edge e reversed.
type mesh struct {
	vertices []vertex
	edges    []edge
	free     []int32
}

// An edge knows its neighbours round its origin; next is anticlockwise.
type edge struct{ origin, next, previous int32 }

// triangulate calls f with the picks at the corners of each triangle. The vertices
// must be distinct, and sorted by x and then y.
func (m *mesh) triangulate(vertices []vertex, f func(a, b, c int32)) {
	if len(vertices) < 3 {
		return
	}
	m.vertices, m.edges, m.free = vertices, slices.Grow(m.edges[:0], 6*len(vertices)), m.free[:0]
	m.build(0, int32(len(vertices)))
	for e := range int32(len(m.edges)) {
		if a := m.from(e); a >= 0 {
			if b, c := m.to(e), m.to(m.leftNext(e)); a < b && a < c && m.turnsLeft(a, b, c) && m.leftNext(m.leftNext(m.leftNext(e))) == e {
				f(vertices[a].pick, vertices[b].pick, vertices[c].pick)
			}
		}
	}
}

func (m *mesh) from(e int32) int32          { return m.edges[e].origin }
func (m *mesh) to(e int32) int32            { return m.edges[e^1].origin }
func (m *mesh) leftNext(e int32) int32      { return m.edges[e^1].previous }
func (m *mesh) rightPrevious(e int32) int32 { return m.edges[e^1].next }

func (m *mesh) add(from, to int32) int32 {
	e := int32(len(m.edges))
	if n := len(m.free); n > 0 {
		e, m.free = m.free[n-1], m.free[:n-1]
	} else {
		m.edges = append(m.edges, edge{}, edge{})
	}
	m.edges[e], m.edges[e^1] = edge{from, e, e}, edge{to, e ^ 1, e ^ 1}
	return e
}

// splice joins the rings round the origins of two edges, or parts them if they are one.
func (m *mesh) splice(a, b int32) {
	afterA, afterB := m.edges[a].next, m.edges[b].next
	m.edges[a].next, m.edges[b].next = afterB, afterA
	m.edges[afterB].previous, m.edges[afterA].previous = a, b
}

// connect adds an edge from the end of a to the start of b.
func (m *mesh) connect(a, b int32) int32 {
	e := m.add(m.to(a), m.from(b))
	m.splice(e, m.leftNext(a))
	m.splice(e^1, b)
	return e
}

func (m *mesh) remove(e int32) {
	m.splice(e, m.edges[e].previous)
	m.splice(e^1, m.edges[e^1].previous)
	m.edges[e].origin, m.edges[e^1].origin = -1, -1
	m.free = append(m.free, e&^1)
}

// build triangulates a range of vertices. It returns the hull's edges that leave the
// first anticlockwise and the last clockwise.
func (m *mesh) build(first, end int32) (left, right int32) {
	if end-first > 3 {
		left, innerLeft := m.build(first, (first+end)/2)
		innerRight, right := m.build((first+end)/2, end)
		return m.merge(left, innerLeft, innerRight, right)
	}
	a := m.add(first, first+1)
	if end-first == 2 {
		return a, a ^ 1
	}
	b := m.add(first+1, first+2)
	m.splice(a^1, b)
	if m.turnsLeft(first, first+2, first+1) {
		c := m.connect(b, a)
		return c ^ 1, c
	}
	if m.turnsLeft(first, first+1, first+2) {
		m.connect(b, a)
	}
	return a, b ^ 1
}

// merge zips two triangulations together, upwards from their lower common tangent.
func (m *mesh) merge(left, innerLeft, innerRight, right int32) (int32, int32) {
	for {
		if m.turnsLeft(m.from(innerRight), m.from(innerLeft), m.to(innerLeft)) {
			innerLeft = m.leftNext(innerLeft)
		} else if m.turnsLeft(m.from(innerLeft), m.to(innerRight), m.from(innerRight)) {
			innerRight = m.rightPrevious(innerRight)
		} else {
			break
		}
	}
	base := m.connect(innerRight^1, innerLeft)
	if m.from(innerLeft) == m.from(left) {
		left = base ^ 1
	}
	if m.from(innerRight) == m.from(right) {
		right = base
	}
	for {
		a, b := m.to(base), m.from(base)
		l, r := m.edges[base^1].next, m.edges[base].previous
		for m.turnsLeft(m.to(l), a, b) && m.inCircle(a, b, m.to(l), m.to(m.edges[l].next)) {
			next := m.edges[l].next
			m.remove(l)
			l = next
		}
		for m.turnsLeft(m.to(r), a, b) && m.inCircle(a, b, m.to(r), m.to(m.edges[r].previous)) {
			next := m.edges[r].previous
			m.remove(r)
			r = next
		}
		switch leftAbove, rightAbove := m.turnsLeft(m.to(l), a, b), m.turnsLeft(m.to(r), a, b); {
		case !leftAbove && !rightAbove:
			return left, right
		case !leftAbove || rightAbove && m.inCircle(m.to(l), a, b, m.to(r)):
			base = m.connect(r, base^1)
		default:
			base = m.connect(base^1, l^1)
		}
	}
}

func (m *mesh) offset(from, to int32) (x, y int64) {
	return int64(m.vertices[to].x - m.vertices[from].x), int64(m.vertices[to].y - m.vertices[from].y)
}

func (m *mesh) turnsLeft(a, b, c int32) bool {
	bx, by := m.offset(a, b)
	cx, cy := m.offset(a, c)
	return bx*cy > by*cx
}

// inCircle reports whether d is inside the circle through a, b and c, which turn left.
func (m *mesh) inCircle(a, b, c, d int32) bool {
	ax, ay := m.offset(d, a)
	bx, by := m.offset(d, b)
	cx, cy := m.offset(d, c)
	var high, low uint64 // a signed sum of 128 bits
	for _, term := range [3][2]int64{{ax*ax + ay*ay, bx*cy - by*cx}, {bx*bx + by*by, cx*ay - cy*ax}, {cx*cx + cy*cy, ax*by - ay*bx}} {
		h, l := bits.Mul64(uint64(term[0]), uint64(term[1]))
		var carry uint64
		low, carry = bits.Add64(low, l, 0)
		high += h + carry - uint64(term[0]&(term[1]>>63))
	}
	return int64(high) >= 0 && high|low != 0
}
