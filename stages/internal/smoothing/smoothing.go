// Package smoothing holds the smoothing operators.
package smoothing

import (
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

const family = "Smoothing"

// MaxWindow bounds the taps on one axis, far beyond any useful number.
const MaxWindow = 20001

// Operators returns the operators of this package.
func Operators() []stages.Operator { return []stages.Operator{gaussian(), mean(), median()} }

// Filter adds a step that correlates a field with the taps of each axis, which
// the key names.
func Filter(s *stages.Stage, key string, taps [3][]float32, in stages.Field) stages.Field {
	return s.Add(stages.PresentStep(key, kernels.NewSeparable(taps)), in)[0]
}
