// Package exit names pipe's exit codes, which tasks also leave in their outcomes.
package exit

// The codes besides 0.
const (
	Failed      = 1
	Usage       = 2 // bad usage, or a fault in the workflow
	DoesNotFit  = 3
	BadData     = 4
	Interrupted = 75 // and resumable
)
