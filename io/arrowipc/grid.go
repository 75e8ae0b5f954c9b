package arrowipc

import (
	"cmp"
	"fmt"
	"math"
	"sort"

	"github.com/seispipe/pipe/io/volume"
)

const sortAdvice = "the rows must cover a grid, sorted by inline and then crossline, with null samples for absent traces"

// findGrid sets the geometry. The columns of line numbers decide, since they
// stay true when another program filters a file that pipe wrote.
func (s *source) findGrid(recorded volume.Geometry) error {
	g := &s.info.Geometry
	*g = volume.Numbered(volume.Shape{1, int(s.rows), s.columns[samplesRole].Count})
	g.LengthUnit = recorded.LengthUnit
	if recorded.Samples.Count == g.Samples.Count {
		g.Samples = recorded.Samples
	}
	if s.rows == 0 {
		return nil
	}
	if !s.numbered() {
		if recorded.Shape().Traces() == s.rows {
			g.Inline, g.Crossline, g.Map = recorded.Inline, recorded.Crossline, recorded.Map
		} else {
			s.info.Inferences = append(s.info.Inferences, "the file has no inline and crossline columns, so its rows are one inline")
		}
		return nil
	}

	var failure error
	number := func(r role, row int64) int {
		var value [8]byte
		typ := s.columns[r].Type
		failure = cmp.Or(failure, s.read(r, row, value[:typ.Size]))
		return int(math.Max(-1<<53, math.Min(s.number(r, value[:]), 1<<53)))
	}
	first := number(inlineRole, 0)
	width := int64(sort.Search(int(s.rows), func(row int) bool { return number(inlineRole, int64(row)) != first }))
	if failure != nil || s.rows%width != 0 {
		return cmp.Or(failure, fmt.Errorf("%d rows do not make inlines of %d traces, as the first is: %s", s.rows, width, sortAdvice))
	}
	lines := func(r role, count, stride int64, step int) volume.Lines {
		l := volume.Lines{First: number(r, 0), Step: max(step, 1), Count: int(count)}
		if count > 1 {
			l.Step = number(r, stride) - l.First
		}
		return l
	}
	g.Inline = lines(inlineRole, s.rows/width, width, recorded.Inline.Step)
	g.Crossline = lines(crosslineRole, width, 1, recorded.Crossline.Step)
	if failure != nil || g.Inline.Step < 1 || g.Crossline.Step < 1 {
		return cmp.Or(failure, fmt.Errorf("the line numbers do not rise: %s", sortAdvice))
	}
	g.Map = mapWithin(recorded, *g)
	return s.checkNumbers(g.Inline.Count-1, g.Crossline.Count-1, 1, make([]byte, 8))
}

func (s *source) numbered() bool {
	return s.columns[inlineRole] != nil && s.columns[crosslineRole] != nil
}

// mapWithin returns the map of part if its lines are a selection from whole's.
func mapWithin(whole, part volume.Geometry) volume.Map {
	selection := volume.Selection{Count: part.Shape()}
	for axis, pair := range [2][2]volume.Lines{{whole.Inline, part.Inline}, {whole.Crossline, part.Crossline}} {
		all, some := pair[0], pair[1]
		if all.Count == 0 || some.First < all.First || some.Last() > all.Last() || (some.First-all.First)%all.Step != 0 || some.Step%all.Step != 0 {
			return volume.Map{}
		}
		selection.Origin[axis], selection.Step[axis] = (some.First-all.First)/all.Step, some.Step/all.Step
	}
	return whole.Select(selection).Map
}

// checkNumbers tests that count rows from trace (i, j) are the traces that the
// grid takes them for. It overwrites buf, which has eight bytes for each.
func (s *source) checkNumbers(i, j, count int, buf []byte) error {
	g := s.info.Geometry
	for _, r := range [...]role{inlineRole, crosslineRole} {
		c := s.columns[r]
		if err := s.read(r, s.row(i, j), buf[:count*c.Type.Size]); err != nil {
			return err
		}
		for n := range count {
			want := g.Inline.At(i)
			if r == crosslineRole {
				want = g.Crossline.At(j + n)
			}
			if got := s.number(r, buf[n*c.Type.Size:]); got != float64(want) {
				return fmt.Errorf("row %d has %s %.16g where %d is due: %s", s.row(i, j+n), c.Name, got, want, sortAdvice)
			}
		}
	}
	return nil
}
