package kernels

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A Migration describes a post-stack Kirchhoff time migration. Times are in seconds,
// and lengths in any one unit.
type Migration struct {
	Shape           [3]int     // of the survey, beyond whose faces lie zeros
	First, Interval float64    // of its samples
	Spacing         [2]float64 // of its inlines and its crosslines
	Aperture        float64    // a radius
	MaxDip          float64    // in degrees
	// The velocity's samples, between which it is linear and beyond which it is constant.
	VelocityFirst, VelocityInterval float64
	// Constant, if set, is the velocity, which is then no input.
	Constant float32
}

// Slowest is the least velocity that a migration takes at its word. Any slower counts
// as that of ordinary rock, so that nonsense takes as long as sense.
const Slowest = 100

func (m Migration) line() bool { return m.Shape[0] == 1 || m.Shape[1] == 1 }

// Reach returns the inlines and crosslines on each side that lie within the aperture.
func (m Migration) Reach() (reach [2]int) {
	for axis := range reach {
		reach[axis] = int(min(m.Aperture/m.Spacing[axis], float64(m.Shape[axis]-1)))
	}
	return reach
}

// NewMigration returns the sum along diffraction curves. Its inputs are traces that
// [NewRho] has filtered, of which it reads even the absent, and the RMS velocity,
// which has no halo.
func NewMigration(m Migration) *Filter {
	s := &summation{Migration: m, reach: m.Reach(), width: wholeLines(m.Shape[2])}
	// A volume has many more traces among which errors cancel, so its sinc is half as long.
	s.taps = 8 * int(min(math.Ceil(0.004/m.Interval-1e-6), 4))
	if m.line() {
		s.taps *= 2
	}
	s.stride = s.width | cacheLine // so that rows fall in different sets of the cache
	s.batch = min(max(8192/s.width, 4), mostBatched)
	s.tables = sync.OnceValue(s.newTables)
	return &Filter{halo: [3]int{s.reach[0], s.reach[1]}, trace: true, scratch: s.scratch, apply: s.apply}
}

const mostBatched = 16

// A summation works on a batch of output traces at once, a ring at a time: what one ring
// reads for a trace, the next reads for its neighbour, and finds in the cache.
type summation struct {
	Migration
	reach         [2]int
	width, stride int // of a trace in scratch
	taps, batch   int
	tables        func() *migrationTables
}

// A migrationWork is the scratch of one call.
type migrationWork struct {
	// folded[a] is a ring of rows, each the sum of the traces a inlines before and after.
	folded         []float32
	depth          int
	sums, slowness Plane // with a row for each trace of the batch
	ring           []float32
	weights        []float32
	starts, rows   []int32
}

// ringMargin is the zeros on each side of a ring's trace, which cover the longest sinc.
const ringMargin = 64

func (s *summation) depth(rows int) int { return min(rows, s.batch) + 2*s.reach[1] }

func (s *summation) scratch(rows, _ int) int {
	return ((s.reach[0]+1)*s.depth(rows)+2*s.batch+4)*s.stride + 2*ringMargin
}

func (s *summation) newWork(rows int, scratch []float32) migrationWork {
	take := func(n int) (part []float32) {
		part, scratch = scratch[:n], scratch[n:]
		return part
	}
	ints := func() []int32 { return unsafe.Slice((*int32)(unsafe.Pointer(&take(s.width)[0])), s.width) }
	batch := func() Plane { return Plane{Data: take(s.batch * s.stride), Cols: s.width, Stride: s.stride} }
	w := migrationWork{
		depth: s.depth(rows), folded: take((s.reach[0] + 1) * s.depth(rows) * s.stride), sums: batch(), slowness: batch(),
		ring: take(s.width + 2*ringMargin), weights: take(s.width), starts: ints(), rows: ints(),
	}
	clear(w.ring)
	return w
}

// A migrant is an output trace of a batch.
type migrant struct {
	row   int
	like  bool    // it has the velocity of the one before, and so its curves
	least float32 // of its slowness
	from  int     // the samples before this are too steep for any further ring
}

func (s *summation) apply(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
	out, w, folded := dst[0], s.newWork(dst[0].Rows, scratch), 0
	var migrants [mostBatched]migrant
	for first := 0; first < out.Rows; first += s.batch {
		batch := migrants[:0]
		var before []float32
		for j := first; j < min(first+s.batch, out.Rows); j++ {
			if !present.Has(s.reach[0], j+s.reach[1]) {
				continue
			}
			velocity := unsafe.Slice(&s.Constant, 1)
			if s.Constant == 0 {
				velocity = src[1][0].Row(j)
			}
			m := migrant{row: j, like: slices.Equal(velocity, before)}
			if m.like {
				m.least = batch[len(batch)-1].least
			} else {
				m.least = s.slowness(w.slowness.Row(len(batch)), velocity)
			}
			clear(w.sums.Row(len(batch)))
			batch, before = append(batch, m), velocity
		}
		if len(batch) == 0 {
			continue
		}
		for folded = max(folded, batch[0].row); folded <= batch[len(batch)-1].row+2*s.reach[1]; folded++ {
			s.fold(&w, src[0], at, folded)
		}
		for _, r := range s.tables().rings {
			s.addRing(&w, r, batch)
		}
		for n, m := range batch {
			copy(out.Row(m.row), w.sums.Row(n))
		}
	}
}

// slowness fills dst with the two-way samples in a unit of length, and returns the least.
func (s *summation) slowness(dst, velocity []float32) float32 {
	last, fastest := len(velocity)-1, float32(0)
	first, step := (s.First-s.VelocityFirst)/s.VelocityInterval, s.Interval/s.VelocityInterval
	perSample := float32(2 / s.Interval)
	for k := range dst {
		v := velocity[last]
		if place := first + step*float64(k); place <= 0 {
			v = velocity[0]
		} else if place < float64(last) {
			n := int(place)
			v = velocity[n] + float32(place-float64(n))*(velocity[n+1]-velocity[n])
		}
		if !(v >= Slowest) {
			v = 25 * Slowest
		}
		if dst[k] = perSample / v; v > fastest {
			fastest = v
		}
	}
	return perSample / fastest
}

// fold adds up the pairs of traces in row j of the window, which halves the work of the rings.
func (s *summation) fold(w *migrationWork, window []Plane, at [3]int, j int) {
	var sum rowSum
	crossline := at[1] + j - s.reach[1]
	inside := 0 <= crossline && crossline < s.Shape[1]
	for a := range s.reach[0] + 1 {
		sum.begin(w.folded[(a*w.depth+j%w.depth)*s.stride:][:s.Shape[2]])
		if inside && at[0]-a >= 0 {
			sum.add(window[s.reach[0]-a].Row(j), 1)
		}
		if inside && a > 0 && at[0]+a < s.Shape[0] {
			sum.add(window[s.reach[0]+a].Row(j), 1)
		}
		sum.end()
	}
}

// addRing adds up the traces of one ring around each of a batch, and reads the sum along its curve.
func (s *summation) addRing(w *migrationWork, r ring, batch []migrant) {
	var sum rowSum
	t, first := s.tables(), s.First/s.Interval
	from, earliest := 0, 0
	for n := range batch {
		if m := &batch[n]; !m.like {
			from = m.from
			simd.Diffraction(w.weights[from:], w.starts[from:], w.rows[from:], t.times[from:], w.slowness.Row(n)[from:],
				r.radius, t.steepest, t.gain*r.taper, t.alias, t.perBin, float32(first), float32(s.Shape[2]+s.taps/2), t.roots)
			for from < s.width && [simd.DotsAtOnce]float32(w.weights[from:]) == [simd.DotsAtOnce]float32{} {
				from += simd.DotsAtOnce
			}
			m.from = from
			// No curve that is gentle enough comes up as far as the time of the steepest.
			earliest = max(from, int(min(float64(r.radius*m.least*t.steepest)-first, float64(s.width))))
			earliest = max(earliest-s.taps/2-1, 0) &^ (cacheLine - 1)
		}
		if from == s.width || earliest >= s.Shape[2] {
			continue
		}
		sum.begin(w.ring[ringMargin+earliest : ringMargin+s.Shape[2]])
		left := batch[n].row % w.depth
		for _, place := range r.places {
			slot := left + int(place[1])
			if slot >= w.depth {
				slot -= w.depth
			}
			sum.add(w.folded[(int(place[0])*w.depth+slot)*s.stride+earliest:], 1)
		}
		sum.end()
		for part, table := range t.sincs {
			simd.AddDots(w.sums.Row(n)[from:], w.ring[ringMargin-s.taps/2+1+8*part:], table, w.starts[from:], w.rows[from:], w.weights[from:])
		}
	}
}
