// Package structure holds the operators that measure the shape of reflectors
// from the gradient of a volume.
package structure

import (
	"fmt"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

const family = "Structure"

// SteeringLimit is the steepest steering slope, in samples a trace.
const SteeringLimit = 2

// Operators returns the operators of this package.
func Operators() []stages.Operator {
	return []stages.Operator{gst3d(), sobel(), gradientMagnitude(), curvature()}
}

// Steering adds the steps that find the inline and crossline slopes along which
// other operators look: those of gst3d with size [5, 5, 9] and max_slope 2.
func Steering(s *stages.Stage, in stages.Field) (p, q stages.Field) {
	slopes := addTensor(s, in, [3]int{5, 5, 9}, "steering", kernels.NewSlopes(SteeringLimit, 0, 1))
	return slopes[0], slopes[1]
}

// addTensor adds the steps that make an attribute of the gradient structure
// tensor. The gradient has its own because it is what is reflected at the faces.
func addTensor(s *stages.Stage, in stages.Field, size [3]int, key string, attribute *kernels.Filter) []stages.Field {
	gradient := s.Add(stages.PresentStep("tensor gradient", kernels.NewGradient()), in)
	tensor := s.Add(stages.PresentStep(fmt.Sprint("tensor ", size), kernels.NewTensor(size, nil)), gradient...)
	step := stages.PresentStep(key, attribute)
	step.Merged = new(stages.PresentStep(key, kernels.NewTensor(size, attribute)))
	return s.Add(step, tensor...)
}
