package kernels

// A Filter computes a plane of each of its outputs from the planes around it in
// each of its inputs. It has one of each unless its constructor says otherwise,
// and its windows are odd on every axis. It is safe for concurrent use.
type Filter struct {
	halo    [3]int
	trace   bool
	outputs int                      // 0 means 1
	scratch func(rows, cols int) int // nil means none
	apply   func(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32)
	solver  *solver // of a filter that reads a tensor
}

// Halo returns the input that f needs on each side, on each axis.
func (f *Filter) Halo() [3]int { return f.halo }

// Trace reports whether f needs whole traces.
func (f *Filter) Trace() bool { return f.trace }

// Outputs returns the number of planes that f fills.
func (f *Filter) Outputs() int { return max(f.outputs, 1) }

// Scratch returns the float32s of working space that Apply needs for an output
// plane of at most this size.
func (f *Filter) Scratch(rows, cols int) int {
	if f.scratch == nil {
		return 0
	}
	return f.scratch(rows, cols)
}

// Apply fills dst, which must not overlap src. src[n] is the window on input n:
// planes in order of inline that surround dst by the halo, reflected beyond the
// faces of the volume. at is the index in the volume of dst's first sample.
// scratch must start on a cache line, and may hold anything.
func (f *Filter) Apply(dst []Plane, src [][]Plane, at [3]int, scratch []float32) {
	f.apply(dst, src, nil, at, scratch)
}

// ApplyPresent is Apply over those traces of src that are present. The others
// count for nothing, whatever they hold, and it may leave anything in the absent rows
// of dst. A trace whose window lacks none gets the same bits as from Apply.
func (f *Filter) ApplyPresent(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
	f.apply(dst, src, present, at, scratch)
}

// windowFilter returns the filter of one input that has a window of this size.
func windowFilter(size [3]int, scratch func(rows, cols int) int, apply func(dst Plane, window []Plane, present Presence, scratch []float32)) *Filter {
	return &Filter{halo: haloOf(size), scratch: scratch, apply: func(dst []Plane, src [][]Plane, present Presence, _ [3]int, scratch []float32) {
		apply(dst[0], src[0], present, scratch)
	}}
}

// traceFilter returns the filter of one input that takes whole traces.
func traceFilter(scratch int, apply func(dst, src Plane, scratch []float32)) *Filter {
	return &Filter{trace: true, scratch: fixed(scratch), apply: func(dst []Plane, src [][]Plane, _ Presence, _ [3]int, scratch []float32) {
		apply(dst[0], src[0][0], scratch)
	}}
}

func haloOf(size [3]int) [3]int { return [3]int{size[0] / 2, size[1] / 2, size[2] / 2} }

// fixed returns a size of scratch that is the same for every plane.
func fixed(n int) func(rows, cols int) int { return func(_, _ int) int { return n } }
