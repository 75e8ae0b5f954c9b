package kernels

// A Presence says which traces of a window are present: p[i][j] is true if row j
// of plane i is. It is nil if they all are.
type Presence [][]bool

// All reports whether every trace of the window is present.
func (p Presence) All() bool { return p == nil }

// Has reports whether row j of plane i is present.
func (p Presence) Has(i, j int) bool { return p == nil || p[i][j] }

// count returns the traces that are present in rows j to j+height of every plane.
func (p Presence) count(j, height int) (n int) {
	for _, rows := range p {
		for _, present := range rows[j : j+height] {
			if present {
				n++
			}
		}
	}
	return n
}

// inEveryPlane reports whether row j is present in them all.
func (p Presence) inEveryPlane(j int) bool {
	for _, rows := range p {
		if !rows[j] {
			return false
		}
	}
	return true
}

// A coverage says how much of the window round one output trace is present.
type coverage int

const (
	whole   coverage = iota // all of it
	partial                 // the trace itself, but not all the others
	absent                  // not the trace itself, so there is nothing to compute
)

// A slider finds the coverage of each row of an output in turn, looking at each
// trace of the input once.
type slider struct {
	present Presence
	height  int // rows in the window of one output trace
	seen    int // the rows that have been looked at
	clean   int // the first row from which those lack nothing
}

func (p Presence) slider(height int) slider { return slider{present: p, height: height} }

// at returns the coverage of row j, which must not lie before the last one asked for.
func (s *slider) at(j int) coverage {
	if s.present.All() {
		return whole
	}
	if !s.present[len(s.present)/2][j+s.height/2] {
		return absent
	}
	for s.seen = max(s.seen, j); s.seen < j+s.height; s.seen++ {
		if !s.present.inEveryPlane(s.seen) {
			s.clean = s.seen + 1
		}
	}
	if s.clean > j {
		return partial
	}
	return whole
}

// Neighbours returns the places in p of the traces on either side of row j of plane
// i along a lateral axis. The trace itself stands in for one that is absent, which
// makes a difference between them one-sided.
func (p Presence) Neighbours(i, j, axis int) (before, after [2]int) {
	beside := func(step int) [2]int {
		place := [2]int{i, j}
		if place[axis] += step; p.Has(place[0], place[1]) {
			return place
		}
		return [2]int{i, j}
	}
	return beside(-1), beside(1)
}
