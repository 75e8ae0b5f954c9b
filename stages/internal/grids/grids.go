// Package grids holds the operators that put a result on other traces than its own.
//
// All of them are derived stages on one [sampler], which reads an input at the
// positions that a [placement] gives.
package grids
