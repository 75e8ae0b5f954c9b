package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// A Curvature is a measure of how a surface bends.
type Curvature int

// The measures. An anticline's are positive.
const (
	CurvatureMostPositive Curvature = iota
	CurvatureMostNegative
	CurvatureMean
	CurvatureGaussian
)

// NewCurvature returns a curvature of the surfaces whose inline and crossline
// slopes are its two inputs. It needs the shape of the volume because differences
// are one-sided at the faces, as they are beside an absent trace.
func NewCurvature(c Curvature, shape [3]int) *Filter {
	return &Filter{halo: [3]int{1, 1, 0}, apply: func(dst []Plane, src [][]Plane, present Presence, at [3]int, _ []float32) {
		for j := range dst[0].Rows {
			if present.Has(1, j+1) {
				x := crossAt(present, j, at, shape)
				p, q := x.rows(src[0], 0), x.rows(src[1], 0)
				c.measure(dst[0].Row(j), p[:], q[:], x.over)
			}
		}
	}}
}

// A cross is a trace and those that its lateral differences are taken between.
type cross struct {
	// places are in the window: the trace, then before and after on each axis.
	places [5][2]int
	over   [2]float32 // 1 over the traces that each difference spans
}

func crossAt(present Presence, j int, at, shape [3]int) (x cross) {
	x.places[0] = [2]int{1, j + 1}
	for axis, index := range [2]int{at[0], at[1] + j} {
		before, after := present.Neighbours(1, j+1, axis)
		x.places[2*axis+1], x.places[2*axis+2], x.over[axis] = before, after, 0.5
		// Reflection has already made a difference at a face span one trace, not two.
		if index == 0 || index == shape[axis]-1 || after[axis]-before[axis] < 2 {
			x.over[axis] = 1
		}
	}
	return x
}

// rows returns the traces at the places, from sample k.
func (x *cross) rows(window []Plane, k int) (rows [5][]float32) {
	for n, place := range x.places {
		rows[n] = window[place[0]].Row(place[1])[k:]
	}
	return rows
}

func (c Curvature) measure(dst []float32, p, q [][]float32, over [2]float32) {
	switch c {
	case CurvatureMostPositive:
		simd.PrincipalCurvature(dst, p, q, over[0], over[1], 1)
	case CurvatureMostNegative:
		simd.PrincipalCurvature(dst, p, q, over[0], over[1], -1)
	case CurvatureMean:
		simd.MeanCurvature(dst, p, q, over[0], over[1])
	case CurvatureGaussian:
		simd.GaussianCurvature(dst, p, q, over[0], over[1])
	}
}
