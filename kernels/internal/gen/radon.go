package main

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// together is how many sums a kernel of the Radon transform works on at once.
const together = 4

// radon has the parts of a parabolic Radon transform. Its complex slices hold elements,
// whose lanes are frequencies.
func radon(f *vec.File) {
	f.Kernel("Predict", "sets each of four elements of dst to its phase times the sum of\n"+
		"model[t] * turnᵗ, for t below count.", predict)
	f.Kernel("Project", "is the adjoint of [Predict], and adds to model.", project)
	f.Kernel("Durbin", "raises the prediction error filter a of a Hermitian Toeplitz matrix, given by\n"+
		"its first column, to an order. It puts the filter in next, and lowers energy.", durbin)
	f.Kernel("FourProducts", "sets dst[3-r] to the sum of a[t] * b[t+r], for t below count and r below 4.", fourProducts(false))
	f.Kernel("FourConjugateProducts", "is [FourProducts] with the conjugate of a.", fourProducts(true))
	f.Kernel("LiveResidual", "sets x to data - x, or 0 where data is.", func(k *vec.Kernel) {
		x, data := k.Floats("x"), k.Floats("data").At(0)
		x.Set(0, data.Equal(0).Select(0, data.Sub(x.At(0))))
	})
	f.Kernel("SevenSquares", "sets dst[i] to the sum of the squares of x[i+32*t], for t below 7.", func(k *vec.Kernel) {
		dst, x, sum := k.Floats("dst"), k.Floats("x"), k.Const(vec.F32, 0)
		for t := range 7 {
			v := x.At(t * element)
			sum = v.MulAdd(v, sum)
		}
		dst.Set(0, sum)
	})
	f.Kernel("ShrinkModel", "sets model to x * max(1 - floor/energy, 0), and x to that plus momentum times\n"+
		"the change in model.", func(k *vec.Kernel) {
		x, model, energy := k.Floats("x"), k.Floats("model"), k.Floats("energy").At(0)
		floor, momentum := k.Scalar("floor", vec.F32), k.Scalar("momentum", vec.F32)
		shrunk := overOrZero(energy.Sub(floor).Max(0), energy).Mul(x.At(0))
		x.Set(0, shrunk.Sub(model.At(0)).MulAdd(momentum, shrunk))
		model.Set(0, shrunk)
	})
}

// elements is a slice of complex numbers.
type elements struct{ vec.Slice }

func elementsOf(k *vec.Kernel, name string) elements {
	k.Count(constant(lanes))
	return elements{k.Floats(name)}
}

func (e elements) get(index any) pair {
	at := constant(0).Add(index).Mul(element)
	return pair{e.At(at), e.At(at.Add(lanes))}
}

func (e elements) put(index any, z pair) {
	at := constant(0).Add(index).Mul(element)
	e.Set(at, z.re)
	e.Set(at.Add(lanes), z.im)
}

// plusProduct returns z + a*b.
func (z pair) plusProduct(a, b pair) pair {
	return pair{a.im.NegMulAdd(b.im, a.re.MulAdd(b.re, z.re)), a.im.MulAdd(b.re, a.re.MulAdd(b.im, z.im))}
}

// plusConjugateProduct returns z + conj(a)*b.
func (z pair) plusConjugateProduct(a, b pair) pair {
	return pair{a.im.MulAdd(b.im, a.re.MulAdd(b.re, z.re)), a.im.NegMulAdd(b.re, a.re.MulAdd(b.im, z.im))}
}

func zeroPairs(k *vec.Kernel, n int) []pair {
	return slices.Repeat([]pair{{k.Const(vec.F32, 0), k.Const(vec.F32, 0)}}, n)
}

// loopPairs is a loop that carries complex numbers, which its body changes in place.
func loopPairs(k *vec.Kernel, count vec.Int, first []pair, body func(t vec.Int, carried []pair)) []pair {
	split := func(pairs []pair) (values []vec.Value) {
		for _, z := range pairs {
			values = append(values, z.re, z.im)
		}
		return values
	}
	join := func(values []vec.Value) (pairs []pair) {
		for z := range slices.Chunk(values, 2) {
			pairs = append(pairs, pair{z[0], z[1]})
		}
		return pairs
	}
	return join(k.Loop(count, split(first), func(t vec.Int, values []vec.Value) []vec.Value {
		carried := join(values)
		body(t, carried)
		return split(carried)
	}))
}

func predict(k *vec.Kernel) {
	dst, model, phases, turns, count := elementsOf(k, "dst"), elementsOf(k, "model"), elementsOf(k, "phases"), elementsOf(k, "turns"), k.Int("count")
	for n, sum := range loopPairs(k, count, zeroPairs(k, together), func(t vec.Int, sums []pair) {
		term := model.get(count.Sub(t).Sub(1))
		for n := range sums {
			sums[n] = term.plusProduct(sums[n], turns.get(n))
		}
	}) {
		dst.put(n, sum.mul(phases.get(n)))
	}
}

func project(k *vec.Kernel) {
	model, data, phases, turns, count := elementsOf(k, "model"), elementsOf(k, "data"), elementsOf(k, "phases"), elementsOf(k, "turns"), k.Int("count")
	var first []pair
	for n := range together {
		first = append(first, data.get(n).mulConjugate(phases.get(n)))
	}
	loopPairs(k, count, first, func(t vec.Int, terms []pair) {
		model.put(t, model.get(t).add(terms[0].add(terms[1]).add(terms[2].add(terms[3]))))
		for n := range terms {
			terms[n] = terms[n].mulConjugate(turns.get(n))
		}
	})
}

func durbin(k *vec.Kernel) {
	next, a, column, energy, order := elementsOf(k, "next"), elementsOf(k, "a"), elementsOf(k, "column"), k.Floats("energy"), k.Int("order")
	miss := loopPairs(k, order, zeroPairs(k, 1), func(t vec.Int, sum []pair) {
		sum[0] = sum[0].plusProduct(a.get(t), column.get(order.Sub(t)))
	})[0]
	reflection := miss.scale(k.Const(vec.F32, -1).Div(energy.At(0)))
	energy.Set(0, reflection.re.MulAdd(miss.re, reflection.im.MulAdd(miss.im, energy.At(0))))
	repeat(k, order.Add(1), func(t vec.Int) { next.put(t, a.get(t).plusConjugateProduct(a.get(order.Sub(t)), reflection)) })
}

func fourProducts(conjugate bool) func(*vec.Kernel) {
	add := pair.plusProduct
	if conjugate {
		add = pair.plusConjugateProduct
	}
	return func(k *vec.Kernel) {
		dst, a, b, count := elementsOf(k, "dst"), elementsOf(k, "a"), elementsOf(k, "b"), k.Int("count")
		for r, sum := range loopPairs(k, count, zeroPairs(k, together), func(t vec.Int, sums []pair) {
			factor := a.get(t)
			for r := range sums {
				sums[r] = add(sums[r], factor, b.get(t.Add(r)))
			}
		}) {
			dst.put(together-1-r, sum)
		}
	}
}
