// Package noise holds the operators that tell noise from signal by how it varies from
// trace to trace.
package noise

import "github.com/seispipe/pipe/stages"

const family = "Noise"

// Operators returns the operators that attenuate noise.
func Operators() []stages.Operator { return []stages.Operator{fxDecon(), fkFilter(), footprint()} }
