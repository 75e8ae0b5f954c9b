// Pipe runs seismic workflows out of core, within a memory budget.
//
// Run `pipe --help` for its commands.
package main

import (
	"os"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages/builtin"
)

func main() {
	os.Exit(pipeline.Start(builtin.Registry()).Main())
}
