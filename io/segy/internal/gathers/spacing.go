package gathers

// A spacing judges whether the offsets within gathers rise in even steps. It compares
// steps in pairs, since the two sides of a split spread may take turns.
type spacing struct {
	last         [3]float32 // offsets, the latest first
	steps, jumps int64
}

// add takes the offset of trace n of a gather.
func (s *spacing) add(offset float32, n int) {
	if n >= len(s.last) {
		now, before := offset-s.last[1], s.last[0]-s.last[2]
		if s.steps++; max(now, before) > 1.25*min(now, before) {
			s.jumps++
		}
	}
	s.last = [3]float32{offset, s.last[0], s.last[1]}
}

// uneven forgives a few jumps, as at dead traces and round the source.
func (s *spacing) uneven() bool { return 4*s.jumps > s.steps }
