package survey

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// evidence is what the seismic traces of a file say of being prestack.
type evidence struct {
	// coded is set if the file marks its seismic traces as such, so that an
	// unmarked one without a channel is auxiliary.
	coded  bool
	traces int64
	offset header.Field

	receivers pairs // of each source position
	channels  pairs // of each record
	recorded  bool  // some record number is not zero
	// measured counts offsets that are the distance from source to receiver. It
	// stops at the second source.
	measured int64

	offsets index.Range
	uneven  bool // some offset is not 1 from the one before
	last    struct{ position, offset int64 }
}

// seismic reports whether a trace is neither dead nor auxiliary.
func (e *evidence) seismic(h header.Header) bool {
	kind := h.Int(header.TraceKind)
	if kind == 0 {
		return !e.coded || h.Int(header.Channel) >= 1
	}
	return (kind < header.DeadKind || kind > 10) && (kind < 18 || kind > 21)
}

func (e *evidence) add(position int64, h header.Header) {
	if !e.seismic(h) {
		return
	}
	word := func(f header.Field) int { return int(h.Word(f.Byte)) }
	source, receiver := [2]int{word(header.SourceXY[0]), word(header.SourceXY[1])}, [2]int{word(header.ReceiverXY[0]), word(header.ReceiverXY[1])}
	record, offset := word(header.FieldRecord), word(e.offset)
	e.receivers.add(source[0]<<32+source[1], receiver[0]<<32+receiver[1])
	e.channels.add(record, word(header.Channel))
	e.recorded = e.recorded || record != 0
	if !e.receivers.several && offset != 0 {
		distance := header.Scale(1, h.Int(header.CoordinateScalar)) * math.Hypot(float64(receiver[0]-source[0]), float64(receiver[1]-source[1]))
		if math.Abs(math.Abs(float64(offset))-distance) <= distance/10 {
			e.measured++
		}
	} else if source == receiver {
		e.measured++
	}
	if e.traces++; e.traces == 1 {
		e.offsets = index.Range{Min: offset, Max: offset}
	} else if step := int64(offset) - e.last.offset; step == 0 || max(step, -step) > position-e.last.position {
		e.uneven = true
	}
	e.offsets.Min, e.offsets.Max = min(e.offsets.Min, offset), max(e.offsets.Max, offset)
	e.last.position, e.last.offset = position, int64(offset)
}

func (e *evidence) offsetsVary() bool { return e.offsets.Min != e.offsets.Max }

// spread reports whether a source has three or more receivers, on average.
func (e *evidence) spread() bool {
	return e.traces > 0 && len(e.receivers.seen) >= 3*len(e.receivers.counts)
}

// shotSpread reports whether the spread is beyond doubt. A stack may have one
// constant where the source belongs, but then its offsets are not distances.
func (e *evidence) shotSpread() bool {
	return e.spread() && (e.receivers.several || 10*e.measured >= 9*e.traces)
}

// channelled reports whether records and channels tell every trace apart.
func (e *evidence) channelled() bool {
	return e.recorded && !e.channels.repeats && e.channels.values() >= 3
}

// everyChannel reports whether several records each hold the same several channels.
func (e *evidence) everyChannel() bool {
	c := &e.channels
	return c.several && !c.repeats && c.values() > 1 && len(c.seen) == len(c.counts)*c.values()
}

// pairs counts the different values that go with each key. To bound its memory
// in a large file, it follows only the keys that a hash picks.
type pairs struct {
	seen     map[[2]int]struct{}
	counts   map[int]int // of the values of each key
	first    int         // key, which is always followed
	last     [2]int
	halvings int
	several  bool // keys
	repeats  bool // some pair came twice
}

const mostPairs, mostValues = 4096, 512

func (p *pairs) add(key, value int) {
	pair := [2]int{key, value}
	if p.seen == nil {
		p.seen, p.counts, p.first = map[[2]int]struct{}{}, map[int]int{}, key
	} else if pair == p.last {
		p.repeats = true
		return
	}
	if p.last, p.several = pair, p.several || key != p.first; !p.follows(key) {
		return
	}
	if _, ok := p.seen[pair]; ok {
		p.repeats = true
	} else if p.counts[key] < mostValues {
		p.seen[pair] = struct{}{}
		p.counts[key]++
	}
	if len(p.seen) > mostPairs {
		p.halvings++
		maps.DeleteFunc(p.seen, func(pair [2]int, _ struct{}) bool { return !p.follows(pair[0]) })
		maps.DeleteFunc(p.counts, func(key, _ int) bool { return !p.follows(key) })
	}
}

func (p *pairs) follows(key int) bool {
	const golden = 0x9e3779b97f4a7c15
	return bits.LeadingZeros64(uint64(key-p.first)*golden) >= p.halvings
}

// values counts the different values of all keys together.
func (p *pairs) values() int {
	var all []int
	for pair := range p.seen {
		all = append(all, pair[1])
	}
	return distinct(all)
}

func distinct(values []int) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }

// evenOffsets reports whether offsets step evenly along the lines of a grid, as
// along a cable, and are not just a line number or a count of traces.
func (r *reader) evenOffsets(x *index.Index, grid index.Grid) (bool, error) {
	const lines, tracesOfEach = 16, 256
	var steps []float64
	var offsets, lessNumber, lessIndex []int
	h := r.Header(make([]byte, r.HeaderBytes))
	examinedLines := min(lines, grid[0].Count)
	for n := range examinedLines {
		i, start, before := n*grid[0].Count/examinedLines, len(offsets), 0
		err := x.Walk(volume.Box{Min: [3]int{i}, Max: [3]int{i + 1, grid[1].Count}}, 1, func(s index.Span) error {
			if !s.Live() || len(offsets)-start == tracesOfEach {
				return nil
			}
			if err := r.Fill(h.Bytes, r.Offset(s.Position)); err != nil || !r.evidence.seismic(h) {
				return err
			}
			j, offset := s.First[1], h.Int(r.evidence.offset)
			if len(offsets) > start {
				steps = append(steps, float64(offset-offsets[len(offsets)-1])/float64(j-before))
			}
			offsets, before = append(offsets, offset), j
			lessNumber, lessIndex = append(lessNumber, offset-grid[1].At(j)), append(lessIndex, offset-j)
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	if len(steps) == 0 || distinct(lessNumber) == 1 || distinct(lessIndex) == 1 || distinct(offsets) == len(offsets) {
		return false, nil
	}
	usual := median(steps)
	return usual != 0 && 5*count(steps, func(step float64) bool { return math.Abs(step-usual) <= math.Abs(usual)/4 }) >= 4*len(steps), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func count[T any](values []T, matches func(T) bool) (n int) {
	for _, v := range values {
		if matches(v) {
			n++
		}
	}
	return n
}
