// Package files declares the stages that reach outside a workflow: read, write
// and exec. They only say what is wanted; the engine does it.
package files

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

const family = "Input and output"

// Operators returns the package's operators. Whatever registry they join, read
// and write take the options of the built-in formats, whose declarations also
// stand in for a format that has none.
func Operators(builtin []volume.Format) []stages.Operator {
	return stages.Registry{Operators: []stages.Operator{read(builtin), write(builtin), program()}, Formats: builtin}.List()
}
