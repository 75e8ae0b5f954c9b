//go:build peers

package main

import "testing"

func TestLongerExperiments(t *testing.T) {
	conductAll(t,
		// These two go by names: of the pool's functions, and of the reference's parameters.
		sample{"scaling", `No worker busy`},
		sample{"operators", `resample: \{method: sinc\}`},
		// Several chunks give the samples of the whole volume.
		sample{"exec", `\| ([2-9]|\d\d+) of \w+ \| \d+ \| 0 \|`},
	)
}
