// Gen writes the kernels of package simd. Each group of formulas has a file here
// and generated files there. Run it with go generate ./kernels/...
package main

import (
	"fmt"
	"log"

	"github.com/seispipe/pipe/kernels/internal/gen/vec"
)

func main() {
	if err := generate("../simd"); err != nil {
		log.Fatal(err)
	}
}

func generate(dir string) error {
	for name, define := range map[string]func(*vec.File){
		"amplitude":   amplitude,
		"analytic":    analytic,
		"blend":       blend,
		"codec":       codec,
		"elementwise": elementwise,
		"fft":         fft,
		"eigen":       eigen,
		"filter":      filter,
		"gradient":    gradient,
		"interpolate": interpolate,
		"depth":       depth,
		"align":       align,
		"orientation": orientation,
		"pointwise":   pointwise,
		"recursion":   recursion,
		"spectrum":    spectrum,
		"tensor":      tensor,
		"transpose":   transpose,
		"lateral":     lateral,
		"median":      median,
		"migrate":     migrate,
		"neighbours":  neighbours,
		"gram":        gram,
		"fault":       fault,
		"smallgram":   smallGram,
		"laguerre":    laguerre,
		"texture":     texture,
		"stack":       stack,
		"moveout":     moveout,
		"scan":        scan,
		"radon":       radon,
	} {
		if err := vec.Generate(dir, name, define); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
