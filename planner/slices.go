package planner

import (
	"math"
	"sort"

	"github.com/seispipe/pipe/io/volume"
)

// A design says which slices a model is fitted to.
type design struct {
	count int
	bytes int64 // by which the largest exceeds the smallest, if there is room
	check bool  // adds a last slice, twice as large
}

var (
	quick    = design{count: 5, bytes: 16 * mebibyte}
	careful  = design{count: 10, bytes: 32 * mebibyte}
	thorough = design{count: 30, bytes: 48 * mebibyte, check: true}
)

const (
	// leastRange is the least growth across slices that gives a fit to trust.
	leastRange = 5 * mebibyte
	// longestCut bounds the samples of a slice that cuts traces.
	longestCut = 2048
)

// proportions returns the nth in a cycle of cubic, flat and elongated shapes. The
// flat one is what tells a plane's cost from a voxel's.
func proportions(n int) [3]float64 {
	cycle := [...][3]float64{{1, 1, 1}, {4, 1, 1}, {1. / 256, 4, 4}, {1, 4, 1}, {1, 1, 1}, {1, 1, 4}, {1, 2, 4}}
	return cycle[n%len(cycle)]
}

// smallest returns the least slice that a group can run on.
func smallest(g group) Slice {
	s := g.slice(volume.Shape{1, 1, 1}, false)
	if g.reach.wholeTraces() {
		s.Chunk[2] = g.results[0].Stage.Geometry.Shape()[2]
	}
	return s
}

// slices returns the design's slices for a group of steps, none of which
// declares more than limit bytes.
func (d design) slices(prober Prober, g group, resident bool, limit int64) []Slice {
	least, r := smallest(g), g.reach
	trace := r.wholeTraces()
	floor := prober.Declared(least)
	// largest returns the largest slice of a family that adds at most bytes.
	largest := func(bytes int64, shape func(edge int) volume.Shape) Slice {
		tooLarge := func(edge int) bool { return prober.Declared(g.slice(shape(edge+1), resident)) > floor+bytes }
		// Search upwards, since the bytes of a huge slice would overflow.
		bound := 1
		for bound < volume.MaxLines && !tooLarge(bound) {
			bound *= 2
		}
		edge := sort.Search(bound, tooLarge)
		if edge == 0 {
			return least
		}
		return g.slice(shape(edge), resident)
	}
	block := func(n int) func(int) volume.Shape {
		return func(edge int) (s volume.Shape) {
			for axis, share := range proportions(n) {
				s[axis] = int(math.Ceil(float64(edge) * share / 4))
			}
			if r.thin() {
				s[0] = min(s[0], g.results[0].Stage.Geometry.Inline.Count)
			}
			if s[2] = min(s[2], longestCut); trace || g.results[0].Stage.Geometry.Kind == volume.MapKind {
				s[2] = least.Chunk[2]
			}
			return s
		}
	}

	top := min(d.bytes, limit-floor)
	if d.check {
		top = min(d.bytes, (limit-floor)/2)
	}
	var list []Slice
	if resident {
		for n := range d.count {
			list = append(list, largest(top*int64(10*n+1)/int64(10*d.count-9), block(n)))
		}
		if d.check {
			list = append(list, largest(2*top, block(0)))
		}
		return list
	}

	// Rolling tiles are as long as a real trace where that leaves room to widen
	// them, and their widths rise geometrically, to show the caches filling.
	samples := g.results[0].Stage.Geometry.Shape()[2]
	for !trace && samples > 1 && prober.Declared(g.slice(volume.Shape{1, 8, samples}, false)) > floor+top/4 {
		samples = (samples + 1) / 2
	}
	tile := func(width int) volume.Shape { return volume.Shape{1, width, samples} }
	widest := float64(largest(top, tile).Chunk[1])
	narrowest := min(16, math.Ceil(widest/8))
	for n := range d.count {
		width := narrowest * math.Pow(widest/narrowest, float64(n)/float64(d.count-1))
		list = append(list, g.slice(tile(int(width+0.5)), false))
	}
	return list
}
