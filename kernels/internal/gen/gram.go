package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// gram finds the largest eigenvalue of one symmetric matrix at each sample.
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
		"c is x[i+c*across+t*along].", gramEdge)
	f.Kernel("Deflate", "applies the Householder reflection that clears the first row of\n"+
		"matrices of order rest+1, beyond entry (0, 1). It leaves the square of that entry\n"+
		"there, and rubbish in the rest of the first row and column.", deflate)
	f.Kernel("LargestEigenvalue", "sets dst[i] to the largest eigenvalue of a matrix of order\n"+
		"rest+1 that [Deflate] has made tridiagonal.", largestEigenvalue)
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

func gramEdge(k *vec.Kernel) {
	scale, m, order := k.Floats("scale"), declareMatrices(k), k.Int("order")
	x, across, along, length := k.Floats("x"), k.Int("across"), k.Int("along"), k.Int("length")
	k.Unroll(4, 4)
	k.Loop(order, nil, func(c vec.Int, _ []vec.Value) []vec.Value {
		dot := k.Accumulate(length, k.Const(vec.F32, 0), func(t vec.Int, sum vec.Value) vec.Value {
			return x.At(t.Mul(along)).MulAdd(x.At(t.Mul(along).Add(c.Mul(across))), sum)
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
	first, norm := m.At(m.right), square.Sqrt()
	norm = first.Less(0).Select(norm.Neg(), norm)
	first = first.Add(norm)
	m.Set(m.right, first)
	beta := square.Less(1e-20).Select(0, k.Const(vec.F32, 1).Div(first.Mul(norm)))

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

// largestEigenvalue bisects, which unlike an iteration takes no longer and errs
// no more where eigenvalues are close.
func largestEigenvalue(k *vec.Kernel) {
	const halvings = 21
	dst, m, rest := k.Floats("dst"), declareMatrices(k), k.Int("rest")
	k.Unroll(4, 4)
	diagonal := func(n vec.Int) vec.Value { return m.At(m.entry(n.Add(1), n.Add(1))) }
	coupling := func(n vec.Int) vec.Value { return m.At(m.entry(n, n.Add(1))) }

	// Eigenvalues that sum to 1 have their largest between the sum of their
	// squares and its root.
	corner := m.At(0)
	squares := k.Accumulate(rest, corner.Mul(corner), func(n vec.Int, sum vec.Value) vec.Value {
		d := diagonal(n)
		return coupling(n).MulAdd(2, d.MulAdd(d, sum))
	})
	step := squares.Sqrt().Sub(squares).Mul(0.5)
	guess := k.Loop(halvings, []vec.Value{squares.Add(step), step}, func(_ vec.Int, state []vec.Value) []vec.Value {
		guess, step := state[0], state[1].Mul(0.5)
		// A guess is too high if all the pivots of guess*I - T are positive. One that
		// is not positive is carried to the end.
		last := k.Accumulate(rest, guess.Sub(m.At(0)), func(n vec.Int, pivot vec.Value) vec.Value {
			return pivot.Greater(0).Select(guess.Sub(diagonal(n)).Sub(coupling(n).Div(pivot)), 0)
		})
		return []vec.Value{last.Greater(0).Select(guess.Sub(step), guess.Add(step)), step}
	})[0]
	dst.Set(0, atMostOne(guess))
}
