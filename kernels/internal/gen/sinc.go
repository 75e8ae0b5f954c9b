package main

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

// The interpolator is a sinc under a Kaiser window, scaled to sum 1. It errs by
// less than 1% up to 64% of the Nyquist frequency.
const (
	sincSide = 4 // taps on each side
	sincBeta = 4.5
)

// sinc interpolates between the middle two of 2*sincSide samples, part of the way
// from one to the other.
func sinc(x []vec.Value, part, rest vec.Value) vec.Value { return bulging(bulge, x, part, rest) }

// bulging interpolates by the line between those two samples plus a bulge, so it is
// exact at both. The bulge's weights are polynomials, which are quicker than a table.
func bulging(bulge func(t int, u float64) float64, x []vec.Value, part, rest vec.Value) vec.Value {
	u := part.Sub(0.5)
	square := u.Mul(u)
	var even, odd vec.Value
	for t := range sincSide {
		early, late := x[sincSide-1-t], x[sincSide+t]
		sums := square.Poly(inSquares(func(u float64) float64 { return (bulge(t, u) + bulge(t, -u)) / 2 })...)
		differences := square.Poly(inSquares(func(u float64) float64 { return (bulge(t, u) - bulge(t, -u)) / (2 * u) })...)
		if t == 0 {
			even, odd = late.Add(early).Mul(sums), late.Sub(early).Mul(differences)
		} else {
			even, odd = late.Add(early).MulAdd(sums, even), late.Sub(early).MulAdd(differences, odd)
		}
	}
	return odd.MulAdd(u, even).MulAdd(part.Mul(rest), line(x[sincSide-1], x[sincSide], part, rest))
}

func line(early, late, part, rest vec.Value) vec.Value { return late.MulAdd(part, rest.Mul(early)) }

// bulge returns the weight, over part*rest, that the sinc adds to the line's for
// the t-th sample after the middle. u is the position from the middle.
func bulge(t int, u float64) float64 {
	tap := func(t int) float64 {
		d := float64(t) + 0.5 - u
		return math.Sin(math.Pi*d) / d * besselI0(sincBeta*math.Sqrt(1-d*d/(sincSide*sincSide)))
	}
	sum := 0.0
	for t := -sincSide; t < sincSide; t++ {
		sum += tap(t)
	}
	return overLine(tap(t)/sum, t, u)
}

// overLine turns the whole weight of that sample into the bulge's.
func overLine(weight float64, t int, u float64) float64 {
	if t == 0 {
		weight -= 0.5 + u
	}
	return weight / (0.25 - u*u)
}

func besselI0(x float64) (sum float64) {
	for n, term := 1.0, 1.0; term > 1e-17; n++ {
		sum += term
		term *= x * x / (4 * n * n)
	}
	return sum
}

// inSquares returns the parabola in u² that meets an even function at three points
// of (0, 0.5), which are placed to keep the error small across it.
func inSquares(f func(u float64) float64) []float64 {
	const a, b, c = 0.11, 0.31, 0.44
	ab, bc := (f(b)-f(a))/(b*b-a*a), (f(c)-f(b))/(c*c-b*b)
	bend := (bc - ab) / (c*c - a*a)
	terms := []float64{f(a) - ab*a*a + bend*a*a*b*b, ab - bend*(a*a+b*b), bend}
	for n, term := range terms {
		terms[n] = float64(float32(term)) // the same on every machine that generates
	}
	return terms
}
