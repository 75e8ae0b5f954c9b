package stages

import "io"

// A Sweep reduces the whole of some of a stage's inputs to a tally, before the
// stage's steps run. A stage's sweeps run one after another, each seeing the
// facts that the earlier ones found.
type Sweep struct {
	// Inputs lists those that it sees, if that is not just the first. They must be
	// of one kind and shape.
	Inputs []Field
	// Sums and Maxima are the lengths of the tally's two parts.
	Sums, Maxima int
	// Add counts the whole, present trace (i, j) into t. Many goroutines call
	// it at once, each with a tally of its own. It must not allocate.
	Add func(t Tally, i, j int, trace []float32, facts []float64)
	// AddAll, if set, takes the place of Add. It is given trace (i, j) of each swept
	// input, or nil where that lacks it, wherever any has it. Scratch has so many
	// float32s as Scratch says, starts on a cache line, and holds anything on entry.
	AddAll  func(t Tally, i, j int, traces [][]float32, facts []float64, scratch []float32)
	Scratch int
	// Conclude, if set, returns the facts to append to the earlier ones.
	Conclude func(t Tally, facts []float64) []float64
}

// A Tally is the state of a sweep. Tallies merge by adding their Sums, which
// start at zero and wrap, and taking the greater of their Maxima, which start
// at the least int64. Integers merge to the same bits in any order, so a tally
// does not depend on chunks, workers, nodes or interruptions.
type Tally struct {
	Sums   []int64
	Maxima []int64
}

// A Report is a file that a stage writes from the tally of its last sweep.
type Report struct {
	Path string
	// Heap is the bytes that Write needs while it runs.
	Heap  int64
	Write func(w io.Writer, t Tally, facts []float64) error
}
