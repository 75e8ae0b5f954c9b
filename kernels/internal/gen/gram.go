package main

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// gram makes one symmetric matrix at each sample, and then makes it tridiagonal.
// Entry (r, c) of matrix i is at i + r*down + c*right. The matrices are scaled
// to a trace of 1, so nothing here overflows, and what underflows is negligible.
func gram(f *vec.File) {
	f.Kernel("InverseEnergy", "sets dst[i] to the reciprocal of the sum of squares[i+t] for t below\n"+
		"gate. It stays finite where that is zero.", func(k *vec.Kernel) {
		dst, squares, gate := k.Floats("dst"), k.Floats("squares"), k.Int("gate")
		k.Unroll(4, 4)
		energy := k.Accumulate(gate, k.Const(vec.F32, 0), func(t vec.Int, sum vec.Value) vec.Value {
			return sum.Add(squares.At(t))
		})
		dst.Set(0, k.Const(vec.F32, 1).Div(energy.Max(0x1p-126)))
	})
	f.Kernel("GramEdge", "fills the first row and column of matrices of the given order with\n"+
		"scale[i] times the dot products of vector 0 and the others. Element t of vector\n"+
		"c is x[i+c*across+t].", gramEdge)
	f.Kernel("EightLags", "sets dots[i+l*stride] to the sum of x[i+t*stride] * later[i+l+t*stride] for t\n"+
		"below rows, for each l below 8.", eightLags)
	f.Kernel("ScaleRows", "sets dst[i+t*step] to scale[i] * x[i+t*stride] for t below rows.", func(k *vec.Kernel) {
		scale, dst, step, x, stride := k.Floats("scale").At(0), k.Floats("dst"), k.Int("step"), k.Floats("x"), k.Int("stride")
		k.Unroll(4, 4)
		repeat(k, k.Int("rows"), func(t vec.Int) { dst.Set(t.Mul(step), x.At(t.Mul(stride)).Mul(scale)) })
	})
	f.Kernel("Deflate", "applies the Householder reflection that clears the first row of\n"+
		"matrices of order rest+1, beyond entry (0, 1). It leaves the square of that entry\n"+
		"there, and rubbish in the rest of the first row and column.", deflate)
}

// matrices are the parameters that locate one matrix for each sample.
type matrices struct {
	vec.Slice
	down, right vec.Int
}

func declareMatrices(k *vec.Kernel) matrices {
	return matrices{k.Floats("matrix"), k.Int("down"), k.Int("right")}
}

func (m matrices) entry(r, c any) vec.Int { return m.down.Mul(r).Add(m.right.Mul(c)) }

func eightLags(k *vec.Kernel) {
	k.Count(k.Int("samples"))
	dots, x, later, stride := k.Floats("dots"), k.Floats("x"), k.Floats("later"), k.Int("stride")
	zeros := slices.Repeat([]vec.Value{k.Const(vec.F32, 0)}, 8)
	for l, sum := range k.Loop(k.Int("rows"), zeros, func(t vec.Int, sums []vec.Value) []vec.Value {
		first := x.At(t.Mul(stride))
		for l, sum := range sums {
			sums[l] = later.At(t.Mul(stride).Add(l)).MulAdd(first, sum)
		}
		return sums
	}) {
		dots.Set(stride.Mul(l), sum)
	}
}

func gramEdge(k *vec.Kernel) {
	scale, m, order := k.Floats("scale"), declareMatrices(k), k.Int("order")
	x, across, length := k.Floats("x"), k.Int("across"), k.Int("length")
	k.Unroll(4, 4)
	k.Loop(order, nil, func(c vec.Int, _ []vec.Value) []vec.Value {
		dot := k.Accumulate(length, k.Const(vec.F32, 0), func(t vec.Int, sum vec.Value) vec.Value {
			return x.At(t).MulAdd(x.At(t.Add(c.Mul(across))), sum)
		}).Mul(scale.At(0))
		m.Set(m.entry(0, c), dot)
		m.Set(m.entry(c, 0), dot)
		return nil
	})
}

// deflate replaces the trailing block B with HBH, where H = I - βvv'. That is
// B - vw' - wv', with p = βBv and w = p - (βv'p/2)v. The first row holds v, and
// the first column p and then w.
func deflate(k *vec.Kernel) {
	k.Count(k.Int("samples"))
	m, rest := declareMatrices(k), k.Int("rest")
	k.Unroll(4, 4)
	v := func(n vec.Int) vec.Value { return m.At(m.entry(0, n.Add(1))) }
	w := func(n vec.Int) vec.Int { return m.entry(n.Add(1), 0) }
	each := func(body func(n vec.Int)) {
		k.Loop(rest, nil, func(n vec.Int, _ []vec.Value) []vec.Value { body(n); return nil })
	}
	sum := func(term func(n vec.Int) (a, b vec.Value)) vec.Value {
		return k.Accumulate(rest, k.Const(vec.F32, 0), func(n vec.Int, total vec.Value) vec.Value {
			a, b := term(n)
			return a.MulAdd(b, total)
		})
	}

	square := sum(func(n vec.Int) (a, b vec.Value) { a = v(n); return a, a })
	first, beta := reflection(k, m.At(m.right), square)
	m.Set(m.right, first)

	half := sum(func(r vec.Int) (a, b vec.Value) {
		p := sum(func(c vec.Int) (a, b vec.Value) { return m.At(m.entry(r.Add(1), c.Add(1))), v(c) }).Mul(beta)
		m.Set(w(r), p)
		return p, v(r)
	}).Mul(beta).Mul(0.5)
	each(func(r vec.Int) { m.Set(w(r), v(r).NegMulAdd(half, m.At(w(r)))) })
	each(func(r vec.Int) {
		vr, wr := v(r), m.At(w(r))
		each(func(c vec.Int) {
			at := m.entry(r.Add(1), c.Add(1))
			m.Set(at, wr.NegMulAdd(v(c), vr.NegMulAdd(m.At(w(c)), m.At(at))))
		})
	})
	m.Set(m.right, square)
}

// reflection returns v's first element and β, from a row's first element and its sum of squares.
func reflection(k *vec.Kernel, first, square vec.Value) (v, beta vec.Value) {
	norm := square.Sqrt().Bits().Or(first.Bits().And(1 << 31)).FromBits()
	v = first.Add(norm)
	return v, square.Less(1e-20).Select(0, k.Const(vec.F32, 1).Div(v.Mul(norm)))
}
