package main

import (
	"fmt"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// Matrices up to the order of the default window have kernels with no inner loop. Those
// work on one group of a block's matrices, and use no entry below the diagonal.
const smallOrder, gramBlock, gramGroup = 9, 64, 16

func smallEntry(r, c int) int { return (min(r, c)*smallOrder + max(r, c)) * gramBlock }

func smallGram(f *vec.File) {
	kernel := func(name, doc string, formula func(k *vec.Kernel, m vec.Slice)) {
		f.Kernel(name, doc, func(k *vec.Kernel) {
			k.Count(constant(gramGroup))
			formula(k, k.Floats("matrix"))
		})
	}
	for rest := 1; rest < smallOrder; rest++ {
		kernel(fmt.Sprint("Deflate", rest), fmt.Sprintf("is [Deflate] for a group of small matrices, where rest is %d.", rest),
			func(k *vec.Kernel, m vec.Slice) { deflateSmall(k, m, rest) })
	}
	kernel("NineFromLags", "sets entry (r, c) of a group of matrices of order 9 to\nscale[i] * dots[i+r+(c-r)*stride].", func(k *vec.Kernel, m vec.Slice) {
		k.Unroll(1, 2)
		scale, dots, stride := k.Floats("scale").At(0), k.Floats("dots"), k.Int("stride")
		for lag := range smallOrder {
			for r := range smallOrder - lag {
				m.Set(smallEntry(r, r+lag), dots.At(stride.Mul(lag).Add(r)).Mul(scale))
			}
		}
	})
	kernel("PowerStart", "sets a group of vectors, laid out like a first row, to their matrices of\n"+
		"order 9 times guess[i:i+9], times the root of scale[i].", func(k *vec.Kernel, m vec.Slice) {
		vectors, guess, size := k.Floats("iterates"), k.Floats("guess"), k.Floats("scale").At(0).Sqrt()
		v := nine(func(n int) vec.Value { return guess.At(n) })
		for r := range smallOrder {
			vectors.Set(smallEntry(0, r), rowTimes(m, r, v).Mul(size))
		}
	})
	kernel("PowerStep", "takes those vectors a step towards the first eigenvector. Where state[i] is 1, it\n"+
		"becomes minus the eigenvalue if that is proved to two millionths, or 2 if it is unlikely to be.", powerStep)
}

func nine(element func(n int) vec.Value) (v []vec.Value) {
	for n := range smallOrder {
		v = append(v, element(n))
	}
	return v
}

func rowTimes(m vec.Slice, r int, v []vec.Value) vec.Value {
	sum := m.At(smallEntry(r, 0)).Mul(v[0])
	for c := 1; c < len(v); c++ {
		sum = m.At(smallEntry(r, c)).MulAdd(v[c], sum)
	}
	return sum
}

// dotOf sums in three chains, which is quicker than in one.
func dotOf(a, b []vec.Value) vec.Value {
	sums := [3]vec.Value{a[0].Mul(b[0]), a[1].Mul(b[1]), a[2].Mul(b[2])}
	for n := len(sums); n < len(a); n++ {
		sums[n%3] = a[n].MulAdd(b[n], sums[n%3])
	}
	return sums[0].Add(sums[1]).Add(sums[2])
}

// powerStep brackets the eigenvalue by the Rayleigh quotient ρ and the residual r. The others
// lie from 0 to b, the trace less ρ, so it lies from ρ + r²/ρ to ρ + r²/(ρ-b) if ρ > b.
func powerStep(k *vec.Kernel, m vec.Slice) {
	vectors, states := k.Floats("iterates"), k.Floats("state")
	trace := m.At(0)
	for n := 1; n < smallOrder; n++ {
		trace = trace.Add(m.At(smallEntry(n, n)))
	}
	v := nine(func(n int) vec.Value { return vectors.At(smallEntry(0, n)) })
	// A vector so short that r² could underflow gets too small a ρ to prove anything.
	per := k.Const(vec.F32, 1).Div(dotOf(v, v).Max(1e-12))
	w := nine(func(r int) vec.Value { return rowTimes(m, r, v) })
	rho := dotOf(v, w).Mul(per)
	b := trace.Sub(rho)
	// Shifting the matrix by part of b shrinks the second eigenvector faster.
	shifted := b.NegMulAdd(0.3, rho)
	r := nine(func(n int) vec.Value {
		r := v[n].NegMulAdd(rho, w[n])
		vectors.Set(smallEntry(0, n), v[n].MulAdd(shifted, r))
		return r
	})
	ratio := dotOf(r, r).Mul(per).Div(rho.Mul(rho.Sub(b)).Max(1e-30))
	proved := ratio.Mul(b).LessEq(rho.Mul(4e-6))
	next := rho.Less(b.Mul(1.2)).Select(2, proved.Select(ratio.MulSub(b.MulSub(0.5, rho), rho), 1))
	state := states.At(0)
	states.Set(0, state.Equal(1).Select(next, state))
}

// deflateSmall is deflate written out, which lets it do each pair of mirrored entries once.
func deflateSmall(k *vec.Kernel, m vec.Slice, rest int) {
	v, p := make([]vec.Value, rest+1), make([]vec.Value, rest+1)
	// Sums run backwards, so that they wait for v[1] only at their end.
	timesV := func(term func(n int) vec.Value) vec.Value {
		sum := term(rest).Mul(v[rest])
		for n := rest - 1; n > 0; n-- {
			sum = term(n).MulAdd(v[n], sum)
		}
		return sum
	}
	for n := 1; n <= rest; n++ {
		v[n] = m.At(smallEntry(0, n))
	}
	square := timesV(func(n int) vec.Value { return v[n] })
	if m.Set(smallEntry(0, 1), square); rest == 1 {
		return
	}
	var beta vec.Value
	v[1], beta = reflection(k, v[1], square)
	for r := 1; r <= rest; r++ {
		p[r] = timesV(func(c int) vec.Value { return m.At(smallEntry(r, c)) }).Mul(beta)
	}
	half := timesV(func(n int) vec.Value { return p[n] }).Mul(beta.Mul(0.5))
	for r := rest; r > 0; r-- {
		p[r] = v[r].NegMulAdd(half, p[r])
		for c := r; c <= rest; c++ {
			m.Set(smallEntry(r, c), p[r].NegMulAdd(v[c], v[r].NegMulAdd(p[c], m.At(smallEntry(r, c)))))
		}
	}
}
