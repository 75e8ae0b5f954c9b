package polylines

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A Region is some cells of a grid, as spans along its inlines.
type Region struct {
	// Box is the least that holds them.
	Box   volume.Box
	spans []span // in order
}

type span struct{ i, first, last int32 }

// maxCrossings bounds how often the edges of a polygon may cross an inline.
const maxCrossings = 1 << 19

// Inside returns the cells of a box that lie inside an odd number of rings, or within
// 0.01 of the smaller bin of an edge.
func Inside(rings []Line, ground survey.Ground, box volume.Box) (Region, error) {
	bin := min(math.Hypot(ground.Offset(1, 0)), math.Hypot(ground.Offset(0, 1)))
	s := scan{ground: ground, box: box, near: 0.01 * bin}
	for _, ring := range rings {
		for n, p := range ring {
			if s.addEdge(p, ring[(n+1)%len(ring)]); max(len(s.crossings), len(s.spans)) > maxCrossings {
				return Region{}, fmt.Errorf("its edges cross inlines more than the limit of %d times; simplify it", maxCrossings)
			}
		}
	}
	slices.SortFunc(s.crossings, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
	for pair := range slices.Chunk(s.crossings, 2) {
		if first, last := s.cells(1, pair[0][1], pair[1][1]); first <= last {
			s.spans = append(s.spans, span{int32(pair[0][0]), int32(first), int32(last)})
		}
	}
	slices.SortFunc(s.spans, func(a, b span) int { return cmp.Compare(a.i, b.i) })
	r := Region{spans: s.spans}
	for _, sp := range r.spans {
		r.Box = r.Box.Union(volume.Box{Min: [3]int{int(sp.i), int(sp.first), box.Min[2]}, Max: [3]int{int(sp.i) + 1, int(sp.last) + 1, box.Max[2]}})
	}
	return r, nil
}

// Mark sets inside[n] to whether cell (i, j+n) is in r.
func (r Region) Mark(i, j int, inside []bool) {
	clear(inside)
	n, _ := slices.BinarySearchFunc(r.spans, int32(i), func(s span, i int32) int { return cmp.Compare(s.i, i) })
	for ; n < len(r.spans) && int(r.spans[n].i) == i; n++ {
		for k := max(int(r.spans[n].first)-j, 0); k <= min(int(r.spans[n].last)-j, len(inside)-1); k++ {
			inside[k] = true
		}
	}
}

// A scan gathers where edges cross the inlines, and the cells that lie on them.
type scan struct {
	ground    survey.Ground
	box       volume.Box
	near      float64
	crossings [][2]float64
	spans     []span
}

// cells returns the first and last index of the box, on one axis, that lie in a range.
func (s *scan) cells(axis int, low, high float64) (first, last int) {
	start, end := float64(s.box.Min[axis]), float64(s.box.Max[axis])
	return int(math.Ceil(max(start, min(low, end)))), int(math.Floor(max(start-1, min(high, end-1))))
}

func (s *scan) addEdge(p, q [2]float64) {
	pi, pj := s.ground.Index(p[0], p[1])
	qi, qj := s.ground.Index(q[0], q[1])
	along := func(i float64) float64 { return pj + (qj-pj)*max(0, min((i-pi)/(qi-pi), 1)) }
	di, dj := s.near/s.ground.Spacing()[0], s.near/s.ground.Spacing()[1]
	top, bottom := s.cells(0, min(pi, qi)-di, max(pi, qi)+di)
	for i := top; i <= bottom; i++ {
		at, from, to := float64(i), pj, qj
		if (pi <= at) != (qi <= at) {
			s.crossings = append(s.crossings, [2]float64{at, along(at)})
		}
		if pi != qi {
			from, to = along(at-di), along(at+di)
		}
		first, last := s.cells(1, min(from, to)-dj, max(from, to)+dj)
		for first <= last && !s.touches(i, first, p, q) {
			first++
		}
		for first < last && !s.touches(i, last, p, q) {
			last--
		}
		if first <= last {
			s.spans = append(s.spans, span{int32(i), int32(first), int32(last)})
		}
	}
}

func (s *scan) touches(i, j int, p, q [2]float64) bool {
	x, y := s.ground.At(i, j)
	x, y = x-p[0], y-p[1]
	dx, dy, share := q[0]-p[0], q[1]-p[1], 0.0
	if p != q {
		share = max(0, min((x*dx+y*dy)/(dx*dx+dy*dy), 1))
	}
	return math.Hypot(x-share*dx, y-share*dy) <= s.near
}
