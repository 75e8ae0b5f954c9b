// Package grids holds the operators that put a result on other traces than its own.
//
// All of them are derived stages on one [sampler], which reads an input at the
// positions that a [placement] gives.
package grids

import "github.com/seispipe/pipe/stages"

const family = "Other grids"

// Operators returns the operators of this family.
func Operators() []stages.Operator {
	return []stages.Operator{regrid(), merge(), arbitraryLine()}
}
