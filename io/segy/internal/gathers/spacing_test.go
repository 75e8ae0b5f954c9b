package gathers

import "testing"

func TestOnlyScatteredOffsetsAreUneven(t *testing.T) {
	for name, offset := range map[string]func(n int) int{
		"end on":           func(n int) int { return -3000 + 25*n },
		"with a gap":       func(n int) int { return 25*n + 300*(n/24) },
		"split, unsigned":  func(n int) int { return 25*(n/2) + 7*(n%2) },
		"with no offsets":  func(int) int { return 0 },
		"scattered, as 3D": func(n int) int { return 50*n + n*n*17%47 },
	} {
		var s spacing
		for n := range 3 * 48 {
			s.add(float32(offset(n%48)), n%48)
		}
		if s.uneven() != (name == "scattered, as 3D") {
			t.Errorf("%s: uneven is %t", name, s.uneven())
		}
	}
}
