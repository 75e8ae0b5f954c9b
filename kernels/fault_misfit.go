package kernels

import (
	"math"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A FaultScan describes a search for the planes along which neighbouring traces stop
// matching. Its methods return the filters of each step: Products, Slopes, Misfit, Excess,
// Fans and Best, and then an output. From Misfit to Best they give coarse traces.
type FaultScan struct {
	Shape           [3]int  // of the survey
	Strike, DownDip float64 // the sigmas of a plane, in traces and in samples
	MinDip          float64 // in degrees
}

const (
	coarseness = 4 // samples to one of a coarse trace
	maxSlope   = 2 // of layers, in samples a trace
	// Misfit below this share of the energy is interpolation's own error.
	leastMisfit = 1e-3
	// The background counts as at least this, so that clean data does not magnify trifles.
	leastBackground = 0.05
)

// CoarseSamples returns the length of a coarse trace.
func (f FaultScan) CoarseSamples() int { return (f.Shape[2]-1)/coarseness + 1 }

// across returns the lateral halo: one trace, or none on the axis that a line lacks.
func (f FaultScan) across(axis int) int {
	if f.Shape[axis] == 1 {
		return 0
	}
	return 1
}

// inside reports whether the trace at an offset from another is within the survey's faces.
func (f FaultScan) inside(at [3]int, a, b int) bool {
	return uint(at[0]+a) < uint(f.Shape[0]) && uint(at[1]+b) < uint(f.Shape[1])
}

// bell returns the weights of a Gaussian that is cut at two sigmas.
func bell(sigma float64) []float32 {
	half := int(2*sigma + 0.5)
	taps := make([]float32, 2*half+1)
	taps[half] = 1
	for m := 1; m <= half; m++ {
		taps[half+m] = float32(math.Exp(-float64(m*m) / (2 * sigma * sigma)))
		taps[half-m] = taps[half+m]
	}
	sum := float32(total(taps))
	for n := range taps {
		taps[n] /= sum
	}
	return taps
}

func (f FaultScan) smoother(lateral, down float64) *separable {
	return newSeparable([3][]float32{bell(lateral * float64(f.across(0))), bell(lateral * float64(f.across(1))), bell(down)}, none)
}

// Products returns each part of the gradient times the last, and zeros in absent traces.
func (f FaultScan) Products() *Filter {
	products := NewGradient()
	gradient := products.apply
	products.apply = func(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
		gradient(dst, src, present, at, scratch)
		for j := range dst[0].Rows {
			for _, g := range dst {
				if present.Has(1, j+1) {
					simd.Product(g.Row(j), g.Row(j), dst[2].Row(j))
				} else {
					clear(g.Row(j))
				}
			}
		}
	}
	return products
}

// Slopes takes the products, and returns the layers' slopes along each lateral axis.
func (f FaultScan) Slopes() *Filter {
	smooth := f.smoother(2, 6)
	return &Filter{
		halo: smooth.filter().halo, outputs: 2,
		scratch: func(rows, cols int) int { return rows*wholeLines(cols) + smooth.scratch(rows, cols) },
		apply: func(dst []Plane, src [][]Plane, _ Presence, _ [3]int, scratch []float32) {
			down, rest := planeLike(dst[0], scratch)
			smooth.apply(down, src[2], nil, rest)
			for j := range down.Rows { // so that a mute is flat, and not 0/0
				simd.Clip(down.Row(j), down.Row(j), 0x1p-126, math.MaxFloat32)
			}
			for axis, slope := range dst {
				smooth.apply(slope, src[axis], nil, rest)
				for j := range slope.Rows {
					simd.Slope(slope.Row(j), slope.Row(j), down.Row(j), maxSlope)
				}
			}
		},
	}
}

// planeLike returns a plane of p's size from the start of scratch, and the rest.
func planeLike(p Plane, scratch []float32) (Plane, []float32) {
	p.Stride = wholeLines(p.Cols)
	p.Data = scratch[:p.Rows*p.Stride]
	return p, scratch[len(p.Data):]
}

// Misfit takes the survey and the slopes. Of the traces around each, lined up along the
// layers, it returns the variance and the energy. Both are shares of the energy nearby,
// so that no strong bed rules, and are zero in absent traces.
func (f FaultScan) Misfit() *Filter {
	const margin, shift = 16, 2 * maxSlope
	n, level := f.Shape[2], bell(8)
	stride, h0, h1 := wholeLines(n+shift)+2*margin, f.across(0), f.across(1)
	apply := func(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
		clear(scratch[:3*stride])
		padded := Plane{Data: scratch[margin:], Cols: n, Stride: stride}
		variance, energy, nearby, u := padded.Row(0), padded.Row(1), padded.Row(2), Plane{Data: scratch[3*stride:], Cols: n, Stride: stride}
		for j := range dst[0].Rows {
			if !present.Has(h0, j+h1) {
				clear(dst[0].Row(j))
				clear(dst[1].Row(j))
				continue
			}
			p, q := src[1][h0].Row(j + h1)[shift:], src[2][h0].Row(j + h1)[shift:]
			u.Rows = 0
			for a := -h0; a <= h0; a++ {
				for b := -h1; b <= h1; b++ {
					if !f.inside(at, a, j+b) || !present.Has(h0+a, j+h1+b) {
						continue
					}
					reach := maxSlope * (a*a + b*b)
					if trace := src[0][h0+a].Row(j + h1 + b)[shift-reach:]; reach == 0 {
						copy(u.Row(u.Rows), trace)
					} else {
						simd.Shift(u.Row(u.Rows), trace, reach, float32(a), p, float32(b), q)
					}
					u.Rows++
				}
			}
			simd.Stack(variance, energy, u.Data, stride, u.Rows)
			simd.Product(variance, variance, variance)
			simd.Mix(variance, energy, variance, 1-leastMisfit, -1/float32(u.Rows))
			simd.Clip(variance, variance, 0, math.MaxFloat32)
			for _, x := range [][]float32{variance, energy} { // near the ends, neighbours may lie beyond them
				clear(x[:min(shift, n)])
				clear(x[max(n-shift, 0):])
			}
			simd.Correlate(nearby, scratch[stride+margin-len(level)/2:], 1, level)
			for output, x := range [][]float32{variance, energy} {
				simd.OverOrZero(x, x, nearby)
				coarsen(dst[output].Row(j), scratch[output*stride+margin+1-coarseness:], u.Row(0))
			}
		}
	}
	return &Filter{halo: [3]int{h0, h1, shift}, trace: true, outputs: 2, scratch: fixed(12 * stride), apply: apply}
}

// coarsen keeps every fourth sample under a triangle, whose first tap x starts at.
func coarsen(dst, x, work []float32) {
	simd.CorrelateAlong(work, x, []float32{1. / 16, 2. / 16, 3. / 16, 4. / 16, 3. / 16, 2. / 16, 1. / 16})
	for k := range dst {
		dst[k] = work[coarseness*k]
	}
}

// Excess takes the misfit, and returns by what share it exceeds that of the surroundings.
// Where there is no data that is zero, so a plane that is cut short cannot score high.
func (f FaultScan) Excess() *Filter {
	smooth := f.smoother(5, 12./coarseness)
	h := smooth.filter().halo
	return &Filter{
		halo: h, trace: true,
		scratch: func(rows, cols int) int { return rows*wholeLines(cols) + smooth.scratch(rows, cols) },
		apply: func(dst []Plane, src [][]Plane, _ Presence, _ [3]int, scratch []float32) {
			weight, rest := planeLike(dst[0], scratch)
			smooth.apply(weight, src[1], nil, rest)
			smooth.apply(dst[0], src[0], nil, rest)
			for j := range weight.Rows {
				background, excess := weight.Row(j), dst[0].Row(j)
				simd.OverOrZero(background, excess, background)
				simd.Product(excess, background, src[1][h[0]].Row(j + h[1])[h[2]:])
				simd.ScaledDifference(excess, src[0][h[0]].Row(j + h[1])[h[2]:], excess, 1)
				simd.Affine(background, background, 0, 1, leastBackground)
				simd.OverOrZero(excess, excess, background)
			}
		},
	}
}
