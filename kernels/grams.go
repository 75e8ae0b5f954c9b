package kernels

import (
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

const (
	gramBlock  = 64 // matrices that are made at once
	gramGroup  = 16 // of those, that iterate until the slowest is done
	smallOrder = 9  // up to which only their upper triangle is used
	powerSteps = 6  // after which it is quicker to make them tridiagonal
)

// grams are Gram matrices whose trace is 1 or 0, one for each sample of a block. Entry (r, c)
// of matrix i is at i + r*down + c*gramBlock. A row of vectors and their states follow them.
type grams struct {
	data  []float32
	order int
}

func gramsRoom(order int) int { return (order+1)*grams{order: order}.down() + gramBlock }

func (g grams) down() int { return max(g.order, smallOrder) * gramBlock }

// from returns what is left of the matrices without their first n rows and columns.
func (g grams) from(n int) []float32 { return g.data[n*(g.down()+gramBlock):] }

// largest sets dst to the largest eigenvalues. The first eigenvector of matrix i should be
// near guess[i:] times the root of scale[i], for speed alone.
func (g grams) largest(dst, guess, scale []float32) {
	// A state is positive until it is minus the eigenvalue. Each is settled by its own
	// matrix alone, so it has the same bits in any group.
	states := g.data[len(g.data)-gramBlock:]
	fill(states, 1)
	clear(states[len(dst):])
	if g.order == smallOrder {
		g.iteratePowers(states, guess, scale, len(dst))
	}
	if g.order > smallOrder {
		g.solve(states[:len(dst)], 0)
	} else {
		for k := 0; k < len(dst); k += gramGroup {
			g.solve(states[k:k+gramGroup], k)
		}
	}
	simd.SettledBound(dst, states)
}

// iteratePowers settles most matrices whose largest eigenvalue is well over half their trace.
func (g grams) iteratePowers(states, guess, scale []float32, samples int) {
	vectors := g.data[g.order*g.down():]
	open := make([]int, 0, gramBlock/gramGroup)
	for k := 0; k < samples; k += gramGroup {
		simd.PowerStart(g.data[k:], vectors[k:], guess[k:], scale[k:])
		open = append(open, k)
	}
	for range powerSteps {
		for _, k := range open {
			simd.PowerStep(g.data[k:], vectors[k:], states[k:])
		}
		open = slices.DeleteFunc(open, func(k int) bool { return !simd.AnyBetween(states[k:k+gramGroup], 1, 1) })
	}
}

// solve settles any states that are left, of the matrices from k.
func (g grams) solve(states []float32, k int) {
	open := func() bool { return simd.AnyBetween(states, 0x1p-126, 2) }
	if !open() {
		return
	}
	small := [smallOrder]func([]float32){
		1: simd.Deflate1, simd.Deflate2, simd.Deflate3, simd.Deflate4, simd.Deflate5, simd.Deflate6, simd.Deflate7, simd.Deflate8,
	}
	for n := range g.order - 1 {
		if rest := g.order - 1 - n; g.order <= smallOrder {
			small[rest](g.from(n)[k:])
		} else {
			simd.Deflate(len(states), g.from(n)[k:], g.down(), gramBlock, rest)
		}
	}
	simd.EigenvalueBound(states, g.data[k:], g.down(), gramBlock, g.order-1)
	for open() {
		simd.LowerBound(states, g.data[k:], g.down(), gramBlock, g.order-1)
	}
}
