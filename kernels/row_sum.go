package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// batchRows is the most rows that one call of a kernel sums. There are kernels
// with no inner loop for each number up to it.
const batchRows = 9

// A rowSum adds up any number of weighted rows, in order, without allocating.
// The rows go in batches; each after the first begins with the sum so far.
type rowSum struct {
	rows    [batchRows][]float32
	weights [batchRows]float32
	dst     []float32 // of the sum that has begun
	count   int       // of its rows that wait in the batch
}

// begin starts a sum whose rows are not known in advance. It is in dst after end.
func (s *rowSum) begin(dst []float32) { s.dst, s.count = dst, 0 }

func (s *rowSum) add(row []float32, weight float32) {
	if s.count == batchRows {
		s.end()
		s.rows[0], s.weights[0], s.count = s.dst, 1, 1
	}
	s.rows[s.count], s.weights[s.count] = row, weight
	s.count++
}

func (s *rowSum) end() {
	if s.count == 0 {
		clear(s.dst)
		return
	}
	simd.CombineRows(s.dst, s.rows[:], s.weights[:s.count])
}

// ofPresent is ofPlanes over the planes that have trace j. It returns the sum of their taps.
func (s *rowSum) ofPresent(dst []float32, planes []Plane, present Presence, j, k int, taps []float32) (weight float32) {
	s.begin(dst)
	for i, tap := range taps {
		if present[i][j] {
			s.add(planes[i].segment(j, k, len(dst)), tap)
			weight += tap
		}
	}
	s.end()
	return weight
}

// ofPlanes sums trace j of a plane for each tap, from sample k.
func (s *rowSum) ofPlanes(dst []float32, planes []Plane, j, k int, taps []float32) {
	for done := 0; done < len(taps); {
		rows, weights := s.batch(dst, taps, done)
		for t := range rows {
			rows[t] = planes[done+t].segment(j, k, len(dst))
		}
		simd.CombineRows(dst, s.rows[:], weights)
		done += len(rows)
	}
}

// ofRing sums a ring that has a row for each tap, from the row where first falls.
func (s *rowSum) ofRing(dst, ring []float32, stride, first int, taps []float32) {
	slot := first % len(taps)
	for done := 0; done < len(taps); {
		rows, weights := s.batch(dst, taps, done)
		for t := range rows {
			rows[t] = ring[slot*stride:]
			slot = following(slot, len(taps))
		}
		simd.CombineRows(dst, s.rows[:], weights)
		done += len(rows)
	}
}

// following returns the next slot of a ring. It is quicker than a remainder.
func following(slot, slots int) int {
	if slot++; slot == slots {
		return 0
	}
	return slot
}

// along sums x shifted by one sample for each tap.
func (s *rowSum) along(dst, x, taps []float32) {
	if len(taps) <= batchRows {
		simd.CorrelateAlong(dst, x, taps)
	} else {
		s.ofRing(dst, x, 1, 0, taps)
	}
}

// batch returns the rows to fill in for the taps after done, and all the weights.
func (s *rowSum) batch(dst, taps []float32, done int) (rows [][]float32, weights []float32) {
	if done == 0 {
		n := min(len(taps), batchRows)
		return s.rows[:n], taps[:n]
	}
	s.rows[0], s.weights[0] = dst, 1
	n := 1 + copy(s.weights[1:], taps[done:])
	return s.rows[1:n], s.weights[:n]
}
