package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/internal/numbers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// Words are the fields that hold the inline and crossline numbers. A 2D line
// has no inline field, and one in file order has neither.
type Words [2]header.Field

func (w Words) String() string { return fmt.Sprintf("%d/%d", w[0].Byte, w[1].Byte) }

func (w Words) overlap(f header.Field) bool { return w[0].Overlaps(f) || w[1].Overlaps(f) }

// A numbering says how traces come by their line numbers.
type numbering struct {
	Words Words `json:"words"`
	// Floats names the kind of float that a word holds, unless it is an integer.
	Floats [2]numbers.Kind `json:"floats,omitzero"`
}

// numbers returns the line numbers of the trace at a position.
func (n *numbering) numbers(position int64, h header.Header) (inline, crossline int) {
	switch {
	case n.Words[1].Byte == 0:
		return 1, int(position) + 1
	case n.Words[0].Byte == 0:
		return 1, h.Int(n.Words[1])
	}
	inline, crossline = h.Int(n.Words[0]), h.Int(n.Words[1])
	if n.Floats[0] != "" {
		inline, _ = wholeFloat(inline, n.Floats[0])
	}
	if n.Floats[1] != "" {
		crossline, _ = wholeFloat(crossline, n.Floats[1])
	}
	return inline, crossline
}

func (n *numbering) cell(position int64, h header.Header) (cell index.Cell) {
	cell[0], cell[1] = n.numbers(position, h)
	return cell
}

// wholeFloat returns the line number that the bits of a word spell as a float.
// If they spell none, it returns the word.
func wholeFloat(word int, kind numbers.Kind) (number int, ok bool) {
	const largest = 1 << 20 // towards 2^23, any bits are a whole number
	v := float64(math.Float32frombits(uint32(word)))
	if kind == numbers.IBM {
		v = math.Copysign(math.Ldexp(float64(word&0xffffff), 4*(word>>24&0x7f-64)-24), float64(word))
	}
	if v != math.Trunc(v) || math.Abs(v) > largest || v == 0 && word != 0 {
		return word, false
	}
	return int(v), true
}

// findFloats sees which words of the candidates hold floats, which as integers
// would be line numbers of about a billion.
func (r *reader) findFloats(candidates ...*candidate) error {
	words := make([][2][]int, len(candidates))
	err := r.eachExamined(glimpsed, func(_ int64, h header.Header) {
		for n, c := range candidates {
			for axis, f := range c.Words {
				words[n][axis] = append(words[n][axis], h.Int(f))
			}
		}
	})
	for n := 0; n < len(candidates) && err == nil; n++ {
		candidates[n].Floats = r.floatsOf(words[n])
	}
	return err
}

func (r *reader) floatsOf(words [2][]int) (best [2]numbers.Kind) {
	// Bits can be whole as both kinds. The true kind has the finer steps, or else
	// is that of the samples.
	kinds := []numbers.Kind{numbers.Float, numbers.IBM}
	if r.Code == header.IBMCode {
		slices.Reverse(kinds)
	}
	var most, finest int
	for _, kind := range kinds {
		var floats [2]numbers.Kind
		var count, steps int
		for axis := range words {
			if step, ok := floatStep(words[axis], kind); ok {
				floats[axis], count, steps = kind, count+1, steps+step
			}
		}
		if cmp.Or(cmp.Compare(count, most), cmp.Compare(finest, steps)) > 0 {
			best, most, finest = floats, count, steps
		}
	}
	return best
}

// floatStep returns the step between line numbers, if all the words are whole floats.
func floatStep(words []int, kind numbers.Kind) (step int, ok bool) {
	lines := make([]int, len(words))
	for n, word := range words {
		if lines[n], ok = wholeFloat(word, kind); !ok {
			return 0, false
		}
	}
	return spanOf(lines).Step, !slices.Equal(lines, words)
}

// spanOf returns the axis that some numbers span.
func spanOf(values []int) volume.Lines {
	span := index.Range{Min: values[0], Max: values[0]}
	for _, v := range values {
		span.Include(v, 0)
	}
	return span.Lines()
}
