package planner

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// regress returns the least-squares coefficients of three columns, with those
// marked positive held at zero or above. It tries every subset of the columns.
func regress(rows [][]float64, y []float64, positive []bool) []float64 {
	best, least := make([]float64, 3), math.Inf(1)
	for subset := 1; subset < 1<<3; subset++ {
		c, residual := solve(rows, y, subset)
		for column, value := range c {
			if positive[column] && value < 0 {
				residual = math.Inf(1)
			}
		}
		if residual < least {
			best, least = c, residual
		}
	}
	return best
}

// solve fits the columns in a subset. The residual is infinite if they cannot
// be told apart.
func solve(rows [][]float64, y []float64, subset int) (c []float64, residual float64) {
	var columns []int
	var scales []float64 // bring the columns, which differ by 1e7, to one size
	for column := range 3 {
		if subset&(1<<column) != 0 {
			scale := math.SmallestNonzeroFloat64
			for _, row := range rows {
				scale = max(scale, row[column])
			}
			columns, scales = append(columns, column), append(scales, scale)
		}
	}
	a := mat.NewDense(len(rows), len(columns), nil)
	a.Apply(func(n, m int, _ float64) float64 { return rows[n][columns[m]] / scales[m] }, a)
	if len(rows) < len(columns) || !(mat.Cond(a, 2) < 1e6) {
		return nil, math.Inf(1)
	}
	var x, r mat.VecDense
	b := mat.NewVecDense(len(y), y)
	if err := x.SolveVec(a, b); err != nil {
		return nil, math.Inf(1)
	}
	c = make([]float64, 3)
	for m, column := range columns {
		c[column] = x.AtVec(m) / scales[m]
	}
	r.MulVec(a, &x)
	r.SubVec(&r, b)
	return c, r.Norm(2)
}
