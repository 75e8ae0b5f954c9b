package kernels

// A Presence says which traces of a window are present: p[i][j] is true if row j
// of plane i is. It is nil if they all are.
type Presence [][]bool

// All reports whether every trace of the window is present.
func (p Presence) All() bool { return p == nil }

// Has reports whether row j of plane i is present.
func (p Presence) Has(i, j int) bool { return p == nil || p[i][j] }
