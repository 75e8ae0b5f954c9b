// Package imaging holds the operators that gather evidence for each sample from
// tens of traces around it: migration, and the scan for faults.
package imaging

import "github.com/seispipe/pipe/stages"

const family = "Structure"

// Operators returns the operators of this package.
func Operators() []stages.Operator { return []stages.Operator{faultLikelihood(), migrate()} }
