package planner

import (
	"math"
	"slices"
	"sort"

	"github.com/seispipe/pipe/io/volume"
)

const (
	// A column of more than briefColumn seconds must save lossPerDoubling of the time
	// for each doubling. Brief ones go through a file nearly in order, and a kill
	// loses all of one that cuts traces.
	briefColumn, lossPerDoubling = 4, 0.01
	// fewerGain is the share of the time that fewer workers, with larger chunks,
	// must save to be chosen.
	fewerGain = 0.25
	// doubtPerDoubling is the share added to a chunk's time for each doubling of its
	// memory past that of the slices, since the caches can only do worse there.
	doubtPerDoubling = 0.1
)

// What may limit a chunk.
const (
	byBudget  = "the worker budget"
	byVolume  = "the size of the volume"
	byWorkers = "the need to keep all workers busy"
	byTime    = "the time model: a wider one would fit, but be slower"
	byFlag    = "--chunking"
)

// choose returns the way to run the pass, and whether any fits.
func (s *sizer) choose() (best choice, ok bool) {
	for workers := s.executor.workers(s.Config); workers >= 1; workers-- {
		var c choice
		var fits bool
		switch {
		case s.Chunking.fixed():
			c, fits = s.obey(workers)
		case s.Chunking.Cubic:
			c, _, fits = s.cube(workers)
		default:
			c, fits = s.executor.choose(s, workers)
		}
		if !fits {
			continue
		}
		c.seconds, _ = s.seconds(c, workers)
		if !ok || c.seconds < (1-fewerGain)*best.seconds {
			best, ok = c, true
		}
		if s.Chunking != (Chunking{}) || c.limit != byBudget {
			break
		}
		workers -= workers / 4
	}
	return best, ok
}

// least returns the choice that needs the least memory.
func (s *sizer) least() choice {
	c := choice{chunk: s.grain, resident: s.executor.resident(s.Chunking), batch: 1, workers: 1}
	if s.Chunking.fixed() {
		c.chunk = s.fixedChunk()
	}
	return c
}

func (s *sizer) leastWorkerBudget() int64 { return s.needs(s.least()) }

// fixedChunk returns the user's chunk, cut to the region and raised to the grain.
func (s *sizer) fixedChunk() (chunk volume.Shape) {
	for axis, n := range s.Chunking.Shape {
		chunk[axis] = min(ceilDiv(min(n, s.extent[axis]), s.grain[axis])*s.grain[axis], s.extent[axis])
	}
	return chunk
}

// obey returns the user's chunk, with the largest batch that fits.
func (s *sizer) obey(workers int) (choice, bool) {
	c := choice{chunk: s.fixedChunk(), resident: s.executor.resident(s.Chunking), workers: workers, limit: byFlag}
	for c.batch = s.preferredBatch; c.batch > 1 && !s.fits(c); {
		c.batch /= 2
	}
	return c, s.fits(c)
}

// cube returns the largest cube that fits, and its edge. If a length up to a
// quarter shorter divides every axis that is cut, that becomes the edge. Otherwise
// the chunks on each axis are made about equal.
func (s *sizer) cube(workers int) (c choice, edge int, fits bool) {
	c = choice{resident: true, batch: 1, workers: workers, limit: byBudget}
	longest, common := 1, 0
	for axis, n := range s.extent {
		if s.grain[axis] < n {
			longest, common = max(longest, n), gcd(common, n)
		}
	}
	edge = sort.Search(longest, func(edge int) bool {
		c.chunk = s.cubeOf(edge + 1)
		return !s.fits(c)
	})
	if edge == 0 {
		return c, 0, false
	}
	if edge == longest {
		c.limit = byVolume
	}
	for divisor := edge; edge < longest && 4*divisor >= 3*edge; divisor-- {
		if common%divisor == 0 {
			edge = divisor
			break
		}
	}
	c.chunk = s.cubeOf(edge)
	for axis, n := range c.chunk {
		c.chunk[axis] = s.even(axis, n)
	}
	return c, edge, true
}

// cubeOf returns a cube, cut to the region and rounded down to the grain.
func (s *sizer) cubeOf(edge int) (chunk volume.Shape) {
	for axis, grain := range s.grain {
		if chunk[axis] = max(edge/grain, 1) * grain; edge >= s.extent[axis] {
			chunk[axis] = s.extent[axis]
		}
	}
	return chunk
}

// even returns the least length on the grain that cuts an axis into no more
// pieces than length does.
func (s *sizer) even(axis, length int) int {
	n, grain := s.extent[axis], s.grain[axis]
	return min(ceilDiv(ceilDiv(n, ceilDiv(n, length)), grain)*grain, n)
}

// busyCube returns the largest cube, or a smaller chunk if that shares the work
// out better among the workers.
func (s *sizer) busyCube(workers int) (choice, bool) {
	best, _, fits := s.cube(workers)
	if !fits {
		return best, false
	}
	best.seconds, _ = s.seconds(best, workers)
	c := best
	for range 4 * workers {
		axis := 0
		if c.chunk[0] == s.grain[0] || c.chunk[1] > c.chunk[0] && c.chunk[1] > s.grain[1] {
			axis = 1
		}
		c.chunk[axis] = s.even(axis, max(c.chunk[axis]-s.grain[axis], s.grain[axis]))
		c.limit = byWorkers
		if c.seconds, _ = s.seconds(c, workers); c.seconds < best.seconds {
			best = c
		}
	}
	return best, true
}

// roll returns the rolling chunk that the time model likes best.
func (s *sizer) roll(workers int) (best choice, fits bool) {
	least, cramped := math.Inf(1), math.Inf(1) // the best times of chunks that fit, and of those that do not
	heights, widths := s.lengths(0), s.lengths(1)
	for samples := s.extent[2]; ; samples = s.even(2, max(samples/2, s.grain[2])) {
		for batch := s.preferredBatch; batch >= 1; batch /= 2 {
			for _, width := range widths {
				c := choice{chunk: volume.Shape{1, width, samples}, batch: batch, workers: workers}
				room := s.fits(c)
				memory, _ := s.memory(c)
				doubt := 1 + doubtPerDoubling*math.Log2(max(float64(memory)/float64(quick.bytes), 1))
				for _, height := range heights {
					c.chunk[0] = height
					seconds, column := s.seconds(c, workers)
					seconds *= 1 + lossPerDoubling*math.Log2(max(column/briefColumn, 1))
					// Leaving workers idle is a last resort, whatever the model says.
					idle := max(float64(workers)/float64(s.columns(c.chunk)), 1)
					if seconds *= idle * doubt; !room {
						cramped = min(cramped, seconds)
					} else if seconds < least {
						best, least, fits = c, seconds, true
					}
				}
			}
		}
		// Cutting traces is slow, and worth trying only when memory is short.
		if samples <= s.grain[2] || fits && (least <= cramped || 4*samples <= best.chunk[2]) {
			break
		}
	}
	switch {
	case cramped < least:
		best.limit = byBudget
	case best.chunk[1] < s.extent[1]:
		best.limit = byTime
	case best.chunk != s.extent && workers > 1:
		best.limit = byWorkers
	default:
		best.limit = byVolume
	}
	return best, fits
}

// lengths returns the chunk lengths worth trying on an axis, in rising order.
func (s *sizer) lengths(axis int) (lengths []int) {
	n := s.extent[axis]
	for pieces := 1; pieces < n; pieces += 1 + pieces/8 {
		lengths = append(lengths, s.even(axis, ceilDiv(n, pieces)))
	}
	for _, read := range s.sources {
		if grain := read.Layout.Grain[axis]; grain > 0 && grain < n && grain%s.grain[axis] == 0 {
			lengths = append(lengths, grain)
		}
	}
	lengths = append(lengths, s.grain[axis])
	slices.Sort(lengths)
	return slices.Compact(lengths)
}
