package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// laguerre comes down on the largest eigenvalue of matrices that Deflate has made
// tridiagonal. Each sample stops by itself, so its bits do not depend on the others.
func laguerre(f *vec.File) {
	f.Kernel("EigenvalueBound", "sets each positive dst[i] to the most that an eigenvalue of a tridiagonal\n"+
		"matrix of order rest+1 can be, given their mean and variance.", eigenvalueBound)
	f.Kernel("LowerBound", "takes each positive bound[i] a step of Laguerre's method towards the largest\n"+
		"eigenvalue. It negates one that is then within a millionth of it.", lowerBound)
	f.Kernel("SettledBound", "sets dst[i] to the magnitude of bound[i], or to 1 if that is less.", func(k *vec.Kernel) {
		k.Floats("dst").Set(0, atMostOne(k.Floats("bound").At(0).Abs()))
	})
}

// row returns the diagonal entry of row n+1, and the square of the entry above that.
// Its Abs keeps the kernels well conditioned on any numbers, such as those of their tests.
func (m matrices) row(n vec.Int) (diagonal, coupling vec.Value) {
	return m.At(m.entry(n.Add(1), n.Add(1))), m.At(m.entry(n, n.Add(1))).Abs()
}

func eigenvalueBound(k *vec.Kernel) {
	dst, m, rest := k.Floats("dst"), declareMatrices(k), k.Int("rest")
	k.Unroll(4, 2)
	share := k.Const(vec.F32, 1).Div(k.Broadcast(rest.Add(1)).To(vec.F32))
	mean := k.Accumulate(rest, m.At(0), func(n vec.Int, sum vec.Value) vec.Value {
		diagonal, _ := m.row(n)
		return sum.Add(diagonal)
	}).Mul(share)
	corner := m.At(0).Sub(mean)
	spread := k.Accumulate(rest, corner.Mul(corner), func(n vec.Int, sum vec.Value) vec.Value {
		diagonal, coupling := m.row(n)
		diagonal = diagonal.Sub(mean)
		return sum.Add(diagonal.MulAdd(diagonal, coupling.Add(coupling)))
	})
	was := dst.At(0)
	dst.Set(0, was.Greater(0).Select(spread.NegMulAdd(share, spread).Sqrt().Add(mean), was))
}

// lowerBound finds s1 and s2, the sums of 1/(x-λ) and of its square over the eigenvalues,
// from the pivots of xI - T. They are the first two derivatives of the sum of the pivots'
// logarithms, but for sign, and every term is positive, so close eigenvalues cost no accuracy.
func lowerBound(k *vec.Kernel) {
	bound, m, rest := k.Floats("bound"), declareMatrices(k), k.Int("rest")
	k.Unroll(4, 2)
	// Rounding may take x just past the eigenvalue. The sums are then huge or NaN, and x stays.
	inverse := func(pivot vec.Value) vec.Value { return k.Const(vec.F32, 1).Div(pivot.Max(1e-12)) }
	x := bound.At(0)
	r := inverse(x.Sub(m.At(0)))
	square := r.Mul(r)
	sums := k.Loop(rest, []vec.Value{r, r, square.Add(square), r, square}, func(n vec.Int, c []vec.Value) []vec.Value {
		diagonal, coupling := m.row(n)
		t := coupling.Mul(c[0])
		r := inverse(coupling.NegMulAdd(c[0], x.Sub(diagonal)))
		first := t.MulAdd(c[1], 1).Mul(r)
		square := first.Mul(first)
		second := t.Mul(c[2]).MulAdd(r, square)
		return []vec.Value{r, first, second.Add(square), c[3].Add(first), c[4].Add(second)}
	})
	s1, s2 := sums[3], sums[4]
	// A degree just above the order keeps the root clear of cancellation when all eigenvalues are equal.
	degree := k.Broadcast(rest).To(vec.F32).Add(1.01)
	step := degree.Div(s1.NegMulAdd(s1, s2.Mul(degree)).Mul(degree.Sub(1)).Sqrt().Add(s1))
	next := step.Greater(0).Select(x.Sub(step), x)
	// The eigenvalue is at least x - s1/s2.
	open := x.MulAdd(1e-6, step).Mul(s2).Less(s1).And(next.Less(x))
	bound.Set(0, x.Greater(0).Select(open.Select(next, next.Neg()), x))
}
