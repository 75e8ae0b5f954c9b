package gathers

import (
	"cmp"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// An Index lists the traces of each gather. It is safe for concurrent use.
type Index struct {
	Grid index.Grid
	// Count is the gathers that are not empty, and Fold the traces of the largest.
	Count    int64
	Fold     int
	Farthest float64

	entries *index.Rows[volume.Entry]
	starts  *index.Rows[int64] // of each cell in entries, and then their end
	open    int                // traces so far in the last cell
	spacing spacing
}

// newIndex returns an index that needs closing even if there is an error.
func newIndex(traces, cells int64, limits index.Limits) (x *Index, err error) {
	x = &Index{}
	limits.Memory -= limits.Memory / 2
	if x.entries, err = index.NewRows[volume.Entry](traces, limits); err == nil {
		x.starts, err = index.NewRows[int64](cells+1, limits)
	}
	return x, err
}

// add appends a trace to the last cell or a later one.
func (x *Index) add(e *volume.Entry, cell int64) error {
	if x.starts.Len() <= cell {
		if err := x.startCells(cell); err != nil {
			return err
		}
		x.Count, x.open = x.Count+1, 0
	}
	x.spacing.add(e.Offset, x.open)
	x.open++
	x.Fold, x.Farthest = max(x.Fold, x.open), max(x.Farthest, math.Abs(float64(e.Offset)))
	return x.entries.Append(e)
}

func (x *Index) startCells(last int64) error {
	for start := x.entries.Len(); x.starts.Len() <= last; {
		if err := x.starts.Append(&start); err != nil {
			return err
		}
	}
	return nil
}

func (x *Index) seal() (*Index, error) {
	if err := cmp.Or(x.startCells(x.cell(x.Grid[0].Count, 0)), x.starts.Seal(), x.entries.Seal()); err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

func (x *Index) cell(i, j int) int64 { return int64(i)*int64(x.Grid[1].Count) + int64(j) }

// Traces returns the number of traces in all the gathers.
func (x *Index) Traces() int64 { return x.entries.Len() }

// Describe returns g with the grid and the gathers of x. The unit is dropped if every
// offset is zero, and a grid without inline numbers is inline 1.
func (x *Index) Describe(g volume.Geometry, by volume.Grouping, unit volume.Unit, headers volume.HeaderEncoding) volume.Geometry {
	if x.Farthest == 0 {
		unit = ""
	}
	g.Kind, g.Gathers = volume.GatherKind, volume.Gathers{By: by, Fold: x.Fold, OffsetUnit: unit, Farthest: x.Farthest, Headers: headers}
	g.Gathers.Uneven = x.spacing.uneven()
	g.Gathers.Fill = float64(x.Traces()) / float64(max(x.Fold, 1)) / float64(x.cell(x.Grid[0].Count, 0))
	if g.Inline, g.Crossline = x.Grid[0], x.Grid[1]; headers.InlineByte == 0 && g.Inline.First == 0 {
		if g.Inline.First = 1; g.Crossline.First == 0 && g.Crossline.Count == 1 { // nor has it CDP numbers
			g.Crossline.First = 1
		}
	}
	return g
}

// List is [volume.Listing.List].
func (x *Index) List(dst []volume.Entry, i, j int) ([]volume.Entry, error) {
	var span [2]int64
	if err := x.starts.Get(span[:], x.cell(i, j)); err != nil {
		return dst, err
	}
	had, fold := len(dst), int(span[1]-span[0])
	dst = slices.Grow(dst, fold)[:had+fold]
	return dst, x.entries.Get(dst[had:], span[0])
}

// Live is [volume.Source.Live].
func (x *Index) Live(i, j int, dst []bool) error {
	var starts [257]int64
	for part := range slices.Chunk(dst, len(starts)-1) {
		if err := x.starts.Get(starts[:len(part)+1], x.cell(i, j)); err != nil {
			return err
		}
		for n := range part {
			part[n] = starts[n+1] > starts[n]
		}
		j += len(part)
	}
	return nil
}

// Resident returns the bytes of memory that x holds.
func (x *Index) Resident() int64 { return x.entries.Resident() + x.starts.Resident() }

// Close frees the index.
func (x *Index) Close() {
	x.entries.Close()
	x.starts.Close()
}
