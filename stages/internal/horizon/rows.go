package horizon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/gridding"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A row holds a number for each role, which is NaN where the file has none.
type row [5]float64

// eachRow calls f with each row that has a place and a value, and counts the others.
func (r *reading) eachRow(ctx context.Context, l layout, f func(*table, row) error) (nulls int64, err error) {
	place := x
	if l.has(inline) {
		place = inline
	}
	err = r.scan(ctx, func(t *table) error {
		var v row
		for role, column := range l {
			if v[role] = math.NaN(); column >= 0 {
				v[role] = t.Number(column)
			}
		}
		if isRowNull(v[z]) || math.IsNaN(v[place]+v[place+1]) || slices.Contains(t.nulls, v[z]) {
			nulls++
			return nil
		}
		if math.Abs(v[place]) > 1e12 || math.Abs(v[place+1]) > 1e12 {
			return t.Errorf("(%g, %g) is no place on a survey; mend or remove the row", v[place], v[place+1])
		}
		return f(t, v)
	})
	return nulls, err
}

// placeRows reads a file of picks.
func (r *reading) placeRows(ctx context.Context) error {
	l, err := r.findLayout(ctx)
	if err != nil {
		return err
	}
	grid := r.survey
	if grid == nil {
		if grid, err = r.ownGrid(ctx, l); err != nil {
			return err
		}
	} else if !l.has(inline) && grid.Map == (volume.Map{}) {
		return errNoCoordinates
	}
	if err := r.makeRaster(*grid); err != nil {
		return err
	}
	picks, err := gridding.NewPicks(r.raster)
	if err != nil {
		return err
	}
	defer picks.Close()
	p := placer{grid: grid, ground: survey.GroundOf(*grid), byLines: l.has(inline), picks: picks}
	r.values.nulls, err = r.eachRow(ctx, l, func(t *table, v row) error {
		if r.values.count == 0 {
			r.describe(t, l)
		}
		return p.add(v, r.convert(v[z]))
	})
	if err != nil {
		return err
	}
	if err := r.judge(&p, l); err != nil {
		return err
	}
	if p.scattered {
		limit, err := r.raster.Interpolate(ctx, picks, p.ground)
		if err != nil {
			return err
		}
		if limit > 0 {
			r.infer("picks lie between traces, so they are interpolated in triangles with sides of up to %.5g", limit)
		}
	}
	shared, err := r.raster.Average(ctx, picks)
	r.account(&p, shared)
	return err
}

// describe notes what the file says of itself, above its first pick.
func (r *reading) describe(t *table, l layout) {
	r.values.stated, r.values.depth = t.unit, t.depth
	if names := t.Names(); l[z] < len(names) {
		r.values.stated = cmp.Or(t.unit, unitOf(names[l[z]].Unit))
	}
	r.fact("format", "%s", t.format)
	if name := cmp.Or(t.Label, t.horizon); name != "" {
		r.fact("horizon", "%.80q", name)
	}
}

// A placer finds the index of each pick, and counts what becomes of them.
type placer struct {
	grid    *volume.Geometry
	ground  survey.Ground
	byLines bool
	picks   *gridding.Picks

	lines, coordinates survey.Extent
	outside, between   int64
	apart              int64 // whose lines and coordinates are over a bin from each other
	scattered          bool  // some pick is not at a trace
}

func (p *placer) add(v row, value float64) error {
	i, j := p.ground.Index(v[x], v[y])
	if !math.IsNaN(i + j) {
		p.coordinates.Add(v[x], v[y])
	}
	if !p.byLines {
		if !inBox(p.grid, i, j) {
			p.outside++
		} else if max(math.Abs(i-math.Round(i)), math.Abs(j-math.Round(j))) > 0.1 {
			p.scattered = true
		}
		return p.picks.Add(i, j, value)
	}
	p.lines.Add(v[inline], v[crossline])
	a, b := indexOf(p.grid, v[inline], v[crossline])
	if max(math.Abs(a-i), math.Abs(b-j)) > 1 && p.grid.Map != (volume.Map{}) {
		p.apart++
	}
	switch {
	case !inBox(p.grid, a, b):
		p.outside++
	case !onTrace(a, b):
		p.between++
	default:
		return p.picks.Add(a, b, value)
	}
	return nil
}

// judge refuses columns that are probably not what they were taken for, unless the
// user has said what they are.
func (r *reading) judge(p *placer, l layout) error {
	if r.values.count == 0 {
		return errors.New("every row is null")
	}
	var extents []string
	if p.lines.Count > 0 {
		extents = append(extents, p.lines.Named("inlines", "crosslines"))
	}
	if p.coordinates.Count > 0 {
		extents = append(extents, p.coordinates.Named("x", "y"))
	}
	r.extent = strings.Join(extents, ", at ")
	var doubt error
	if 2*p.apart > p.coordinates.Count {
		doubt = fmt.Errorf("its line numbers and its coordinates are over a bin apart on this survey, so it may be from another; "+
			"place it by coordinates with `columns: %v`, or by lines with `columns: %v`", layout{-1, -1, l[x], l[y], l[z]}, layout{l[inline], l[crossline], -1, -1, l[z]})
	} else if r.columns == nil && 2*r.values.large > r.values.count {
		doubt = fmt.Errorf("read as %v, most of its values are past ±%d, like coordinates; say what is right with `columns`", l, largest)
	}
	if doubt != nil && (r.columns != nil || r.survey == nil) {
		r.warn("%v", doubt)
		return nil
	}
	return doubt
}

// account says what became of the rows.
func (r *reading) account(p *placer, shared int64) {
	by := "coordinates"
	if p.byLines {
		by = "lines"
	}
	count := r.values.count
	r.infer("%d of %d rows are placed, by their %s", count-p.outside-p.between, count+r.values.nulls, by)
	if r.values.nulls > 0 {
		r.infer("%d rows are null", r.values.nulls)
	}
	if shared > 0 {
		r.infer("%d picks share a cell with another, and are averaged", shared)
	}
	if p.outside+p.between > 0 {
		r.warn("%d of %d picks are dropped: %d lie outside the survey, and %d between its lines", p.outside+p.between, count, p.outside, p.between)
	}
}
