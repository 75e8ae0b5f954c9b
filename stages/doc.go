// Package stages is how an operator is written.
//
// An [Operator] declares its parameters once; help, validation, the schema and
// the reference all come from that. So does which files it reads and writes
// ([Param.Access]). Three functions then run in turn, of which only the last is
// required:
//
//   - Check finds faults in the parameters alone, when the workflow is read.
//   - Load fetches small files, through a [Loader], when the workflow is opened.
//   - Build turns the parameters and the geometry of the inputs into a [Stage].
//
// A stage is a few steps, each a stateless function from planes of input with
// their halo to one plane of output. Tiling, rolling windows, reflection at the
// faces, absent traces and fusion are the engine's business. The operators that
// come with pipe are in package builtin.
package stages
