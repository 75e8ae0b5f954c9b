// Package files declares the stages that reach outside a workflow: read, write
// and exec. They only say what is wanted; the engine does it.
package files

import "github.com/seispipe/pipe/stages"

const family = "Input and output"

// Operators returns the package's operators.
func Operators() []stages.Operator { return []stages.Operator{read(), write(), program()} }
