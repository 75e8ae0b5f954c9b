package volume

import (
	"fmt"
	"iter"
)

// A Shape counts inlines, crosslines and samples.
type Shape [3]int

// Voxels returns the number of samples in a volume of this shape.
func (s Shape) Voxels() int64 { return s.Traces() * int64(s[2]) }

// Traces returns the number of traces in a volume of this shape.
func (s Shape) Traces() int64 { return int64(s[0]) * int64(s[1]) }

// Box returns the box that covers a volume of this shape.
func (s Shape) Box() Box { return Box{Max: s} }

// String formats s as 651x951x462.
func (s Shape) String() string { return fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2]) }

// A Box holds the indices from Min up to, but not including, Max.
type Box struct {
	Min [3]int `json:"min"`
	Max [3]int `json:"max"`
}

// Shape returns the extent of b on each axis.
func (b Box) Shape() Shape {
	return Shape{b.Max[0] - b.Min[0], b.Max[1] - b.Min[1], b.Max[2] - b.Min[2]}
}

// Empty reports whether b holds no sample.
func (b Box) Empty() bool {
	return b.Max[0] <= b.Min[0] || b.Max[1] <= b.Min[1] || b.Max[2] <= b.Min[2]
}

// Intersect returns the part of b that lies in c. It may be empty.
func (b Box) Intersect(c Box) Box {
	for axis := range 3 {
		b.Min[axis] = max(b.Min[axis], c.Min[axis])
		b.Max[axis] = min(b.Max[axis], c.Max[axis])
	}
	return b
}

// Union returns the smallest box that holds both b and c.
func (b Box) Union(c Box) Box {
	if b.Empty() {
		return c
	}
	if c.Empty() {
		return b
	}
	for axis := range 3 {
		b.Min[axis] = min(b.Min[axis], c.Min[axis])
		b.Max[axis] = max(b.Max[axis], c.Max[axis])
	}
	return b
}

// Grow returns b with halo added on both sides of each axis.
func (b Box) Grow(halo [3]int) Box {
	for axis, h := range halo {
		b.Min[axis] -= h
		b.Max[axis] += h
	}
	return b
}

// Tiles yields the boxes of at most the given shape that cover b, starting at
// its corner, with the last axis varying fastest.
func (b Box) Tiles(shape Shape) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		for i := b.Min[0]; i < b.Max[0]; i += shape[0] {
			for j := b.Min[1]; j < b.Max[1]; j += shape[1] {
				for k := b.Min[2]; k < b.Max[2]; k += shape[2] {
					if !yield(b.Intersect(Box{[3]int{i, j, k}, [3]int{i + shape[0], j + shape[1], k + shape[2]}})) {
						return
					}
				}
			}
		}
	}
}

// String formats b as NumPy would slice it.
func (b Box) String() string {
	return fmt.Sprintf("[%d:%d, %d:%d, %d:%d]", b.Min[0], b.Max[0], b.Min[1], b.Max[1], b.Min[2], b.Max[2])
}

// Mirror maps any index into [0, n) by the rule c b a | a b c, repeated. That is
// how a window is filled beyond the faces of a volume.
func Mirror(index, n int) int {
	for index < 0 || index >= n {
		if index < 0 {
			index = -1 - index
		} else {
			index = 2*n - 1 - index
		}
	}
	return index
}
