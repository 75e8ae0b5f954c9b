package kernels

import "math"

// Nearest returns a coarse trace at every sample. Angles wrap, so it does not interpolate.
func (f FaultScan) Nearest() *Filter {
	return traceFilter(0, func(dst, src Plane, _ []float32) {
		for j := range dst.Rows {
			out, coarse := dst.Row(j), src.Row(j)
			for k := range out {
				out[k] = nearest(coarse, k)
			}
		}
	})
}

func nearest(coarse []float32, k int) float32 {
	return coarse[min((k+coarseness/2)/coarseness, len(coarse)-1)]
}

// linear reads a coarse trace at sample k.
func linear(coarse []float32, k int) float32 {
	n := k / coarseness
	return coarse[n] + float32(k%coarseness)/coarseness*(coarse[min(n+1, len(coarse)-1)]-coarse[n])
}

// Likelihood takes the excess on the best plane, and returns 1 - exp(-3·excess) at every sample.
func (f FaultScan) Likelihood() *Filter {
	return traceFilter(f.CoarseSamples(), func(dst, src Plane, scratch []float32) {
		for j := range dst.Rows {
			likelihood(dst.Row(j), src.Row(j), scratch)
		}
	})
}

func likelihood(dst, excess, scratch []float32) {
	coarse := scratch[:len(excess)]
	for k, v := range excess {
		coarse[k] = float32(1 - math.Exp(-3*float64(v)))
	}
	for k := range dst {
		dst[k] = linear(coarse, k)
	}
}

// Ridge returns the smoothing of the excess on the best plane, whose crests Thin follows.
func (f FaultScan) Ridge() *Filter { return f.smoother(1, 0).filter() }

// Thin takes the excess on the best plane, its ridge and its strike. It returns the
// likelihood where the ridge peaks across the strike, and 0 elsewhere.
func (f FaultScan) Thin() *Filter {
	h0, h1 := f.across(0), f.across(1)
	normals := [4][2]int{{0, 1}, {-1, 1}, {1, 0}, {1, 1}} // to strikes of 0, 45, 90 and 135 degrees
	apply := func(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
		for j := range dst[0].Rows {
			if !present.Has(h0, j+h1) {
				continue
			}
			beside := func(a, b int) []float32 {
				if !f.inside(at, a, j+b) || a*a > h0 || b*b > h1 || !present.Has(h0+a, j+h1+b) {
					return nil
				}
				return src[1][h0+a].Row(j + h1 + b)
			}
			var sides [len(normals)][2][]float32
			for n, normal := range normals {
				sides[n] = [2][]float32{beside(-normal[0], -normal[1]), beside(normal[0], normal[1])}
			}
			out, ridge, strike := dst[0].Row(j), src[1][h0].Row(j+h1), src[2][h0].Row(j+h1)
			likelihood(out, src[0][h0].Row(j+h1), scratch)
			for k := range out {
				side, here := &sides[int(nearest(strike, k)*(1./45)+0.5)&3], linear(ridge, k)
				if side[0] == nil || side[1] == nil || here <= linear(side[0], k) || here < linear(side[1], k) {
					out[k] = 0
				}
			}
		}
	}
	return &Filter{halo: [3]int{h0, h1}, trace: true, scratch: fixed(f.CoarseSamples()), apply: apply}
}
