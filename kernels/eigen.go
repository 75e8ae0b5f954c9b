package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// NewDip returns the degrees between the vertical and the normal of a tensor (see
// [NewTensor]), once the normal's lateral parts are multiplied by aspect.
func NewDip(aspect [2]float32) *Filter {
	return eigenFilter(normal, 1, func(dst []Plane, j, k int, v0, v1, v2 []float32) {
		simd.Dip(dst[0].segment(j, k, len(v0)), v0, v1, v2, aspect[0], aspect[1])
	})
}

// NewAzimuth returns the direction of a tensor's inline and crossline slopes once
// m has multiplied them: degrees in [0, 360) from the first axis towards the second.
func NewAzimuth(m [2][2]float32) *Filter {
	return eigenFilter(normal, 1, func(dst []Plane, j, k int, v0, v1, _ []float32) {
		simd.Azimuth(dst[0].segment(j, k, len(v0)), v0, v1, -m[0][0], -m[0][1], -m[1][0], -m[1][1])
	})
}

// NewSlopes returns a tensor's slopes, in samples a trace and clipped to ±limit,
// with an output for each of the given lateral axes.
func NewSlopes(limit float32, axes ...int) *Filter {
	return eigenFilter(normal, len(axes), func(dst []Plane, j, k int, v0, v1, v2 []float32) {
		for n, axis := range axes {
			simd.Slope(dst[n].segment(j, k, len(v0)), [...][]float32{v0, v1}[axis], v2, limit)
		}
	})
}

// An Invariant is a function of a tensor's eigenvalues, l1 >= l2 >= l3 >= 0.
type Invariant int

// The invariants. All are 0 for a zero tensor.
const (
	InvariantEigenvalue1 Invariant = iota
	InvariantEigenvalue2
	InvariantEigenvalue3
	InvariantCoherence // (l1-l2) / (l1+l2)
	InvariantPlanarity // (l1-l2) / l1
	InvariantChaos     // 2*l2 / (l1+l3)
)

// NewInvariant returns an invariant of a tensor.
func NewInvariant(v Invariant) *Filter {
	return eigenFilter(eigenvalues, 1, func(dst []Plane, j, k int, l1, l2, l3 []float32) {
		switch row := dst[0].segment(j, k, len(l1)); v {
		case InvariantCoherence:
			simd.TensorCoherence(row, l1, l2, l3)
		case InvariantPlanarity:
			simd.TensorPlanarity(row, l1, l2, l3)
		case InvariantChaos:
			simd.TensorChaos(row, l1, l2, l3)
		default:
			copy(row, [...][]float32{l1, l2, l3}[v])
		}
	})
}

// A solution is three numbers that describe a tensor.
type solution int

const (
	normal solution = iota
	eigenvalues
)

// A solver makes attributes of tensors, a part of a trace at a time.
type solver struct {
	want solution
	use  func(dst []Plane, j, k int, a, b, c []float32)
}

func eigenFilter(want solution, outputs int, use func(dst []Plane, j, k int, a, b, c []float32)) *Filter {
	s := &solver{want, use}
	return &Filter{outputs: outputs, scratch: vectorScratch, apply: s.apply, solver: s}
}

func (s *solver) apply(dst []Plane, tensor [][]Plane, present Presence, _ [3]int, scratch []float32) {
	var rows [tensorElements][]float32
	parts := strips(dst[0].Cols, vectorStrip)
	for j := range dst[0].Rows {
		if !present.Has(0, j) {
			continue
		}
		for k, cols := range parts {
			for n := range rows {
				rows[n] = tensor[n][0].segment(j, k, cols)
			}
			s.solve(dst, j, k, rows[:], scratch)
		}
	}
}

// solve fills trace j from sample k, given a row of each element.
func (s *solver) solve(dst []Plane, j, k int, tensor [][]float32, scratch []float32) {
	a, b, c := threeRows(scratch, len(tensor[0]))
	if s.want == normal {
		simd.ScaledInvariants(a, b, tensor)
		simd.LargestRoot(c, a, b)
		simd.Normal(a, b, c, c, tensor)
	} else {
		simd.ExactInvariants(a, b, c, tensor)
		simd.Eigenvalues(a, b, c, tensor)
	}
	s.use(dst, j, k, a, b, c)
}
