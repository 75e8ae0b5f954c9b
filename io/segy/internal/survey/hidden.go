package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// refuseHiddenGrid returns an error if reading the traces as a line might hide a
// grid that no usual pair of words gives.
func (r *reader) refuseHiddenGrid(all []*candidate) error {
	for _, c := range all {
		if c.role == customary {
			if err := r.refuseStray(c); err != nil {
				return err
			}
		}
	}
	first := all[0]
	if first.fill(r.Traces) >= MinFill && !withinLimits(first.grid()) {
		return r.refuseSize(first)
	}
	sign, err := r.gridOfWords(first)
	if sign == "" && err == nil {
		sign, err = r.gridOfCoordinates()
	}
	if sign == "" || err != nil {
		return err
	}
	varying, err := r.varyingWords()
	return cmp.Or(err, r.Bad("no inline and crossline numbers at the usual bytes, but %s, so the file may hold a volume or gathers; %s; "+
		"set inline_byte and crossline_byte for a volume, or layout: line to read the traces in file order", sign, varying))
}

// A column is one word of the headers that were examined.
type column struct {
	field    header.Field
	values   []int
	span     volume.Lines
	distinct int
}

// gridOfWords describes a pair of words that form a grid, if any do.
func (r *reader) gridOfWords(standard *candidate) (string, error) {
	columns, err := r.lineLikeColumns()
	for n, a := range columns {
		for _, b := range columns[n+1:] {
			words, fill, size := Words{a.field, b.field}, fill(index.Grid{a.span, b.span}, r.Traces), len(a.values)
			// The two halves of a long count are no grid.
			if a.field.Byte+a.field.Width > b.field.Byte && b.field.Byte+b.field.Width > a.field.Byte ||
				max(a.span.Count, b.span.Count) > math.MaxInt16 && a.field.Width == 2 && b.field.Width == 2 {
				continue
			}
			cells := make([]int, size)
			for n := range cells {
				cells[n] = a.values[n]<<32 + b.values[n]
			}
			switch repeated := size - distinct(cells); {
			case 10*repeated > size || fill > 2:
			case words == standard.Words && fill < MinFill && max(a.distinct, b.distinct) <= size/2:
				return "the standard grid is too sparse: " + r.describe(standard), nil
			case fill >= 0.5, fill >= MinFill && repeated == 0 && min(a.distinct, b.distinct) > 2 && max(a.distinct, b.distinct) <= 3*size/4:
				return fmt.Sprintf("bytes %v and %v form a grid", a.field, b.field), nil
			}
		}
	}
	return "", err
}

// lineLikeColumns returns the words that take several values, each in several
// traces. The wider words come first.
func (r *reader) lineLikeColumns() ([]column, error) {
	const clockFrom, clockTo = 157, 168 // minutes and seconds would make a grid
	var columns []column
	for _, width := range []int{4, 2} {
		for at := 1; at < header.TraceBytes; at += width {
			if at < clockFrom || at > clockTo {
				columns = append(columns, column{field: header.Field{Byte: at, Width: width}})
			}
		}
	}
	err := r.eachExamined(examined, func(_ int64, h header.Header) {
		for n := 0; n < len(columns) && r.evidence.seismic(h); n++ {
			columns[n].values = append(columns[n].values, h.Int(columns[n].field))
		}
	})
	var kept []column
	for _, c := range columns {
		if c.distinct = distinct(c.values); c.distinct > 1 && c.distinct < len(c.values) {
			c.span = spanOf(c.values)
			kept = append(kept, c)
		}
	}
	return kept, err
}

// gridOfCoordinates describes coordinates that sweep to and fro, if any do.
func (r *reader) gridOfCoordinates() (string, error) {
	fields := [][2]header.Field{header.CDPXY, header.SourceXY, header.ReceiverXY}
	if r.Unix {
		fields = fields[1:]
	}
	places := make([][]complex128, len(fields))
	for position := range min(r.Traces, 8*examined) {
		h, err := r.TraceHeader(position)
		if err != nil {
			return "", err
		}
		for n, pair := range fields {
			if xy := h.Pair(pair); xy != [2]int{} {
				places[n] = append(places[n], complex(float64(xy[0]), float64(xy[1])))
			}
		}
	}
	if n := slices.IndexFunc(places, sweeps); n >= 0 {
		return fmt.Sprintf("the coordinates at bytes %v sweep to and fro in even steps", Words(fields[n])), nil
	}
	return "", nil
}

// sweeps reports whether most places are one step from the last, forwards or
// backwards, and whether they go back nearly as far as they go forwards.
func sweeps(places []complex128) bool {
	if len(places) < 6 {
		return false
	}
	moves := make([]complex128, len(places)-1)
	for n := range moves {
		moves[n] = places[n+1] - places[n]
	}
	// One of the first moves lies along a line, if the lines are worth the name.
	return slices.ContainsFunc(moves[:5], func(step complex128) bool {
		if step == 0 {
			return false
		}
		var even, returns int
		var forwards, backwards float64
		for _, move := range moves {
			along := real(move / step)
			if math.Hypot(math.Abs(along)-1, imag(move/step)) < 0.25 {
				even++
			}
			if along < 0 {
				returns++
			}
			forwards, backwards = forwards+max(along, 0), backwards+max(-along, 0)
		}
		return 3*even >= 2*len(moves) && returns > 1 && 3*min(forwards, backwards) > max(forwards, backwards)
	})
}
