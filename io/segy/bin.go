package segy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// Bin groups the traces by the bin that holds their midpoint, and gives their headers
// its inline, crossline and centre, and their offsets. Index (0, 0) of the map is the
// centre of inline 1, crossline 1.
func Bin(bins volume.Map) Regrouping { return binning(bins) }

type binning volume.Map

// place gives an entry its CMP and its offset.
func (b binning) place(e *volume.Entry) error {
	source, receiver := gathers.Ends(e)
	x, y := (source[0]+receiver[0])/2, (source[1]+receiver[1])/2
	for axis, step := range [2][2]float64{b.Inline, b.Crossline} {
		// A midpoint on an edge goes to the higher bin, however its sines were rounded.
		const nudge = 1e-6
		line := math.Floor(((x-b.Origin[0])*step[0]+(y-b.Origin[1])*step[1])/(step[0]*step[0]+step[1]*step[1]) + 1.5 + nudge)
		if !(math.Abs(line) < volume.MaxLines) {
			return fmt.Errorf("the midpoint of trace %d is at x %.1f, y %.1f, which is over %d bins from the origin; check origin and size", e.ID+1, x, y, volume.MaxLines)
		}
		gathers.CMP(e)[axis] = int32(line)
	}
	e.Offset = float32(math.Round(gathers.Distance(e)))
	return nil
}

func (b binning) list(ctx context.Context, r *Regrouped) error {
	entries, located, angular := gathers.Entries(ctx, r.Geometry, r.Listing), false, false
	census, err := gathers.TakeCensus(func(visit func(*volume.Entry) error) error {
		return entries(func(e *volume.Entry) error {
			_, receiver := gathers.Ends(e)
			located, angular = located || receiver != [2]float64{}, angular || gathers.Angular(e)
			return cmp.Or(b.place(e), visit(e))
		})
	}, r.limits)
	switch {
	case angular:
		return fmt.Errorf("bytes %v say that the coordinates are angles; project them, or set coordinate_unit to 1 with `headers` if they are lengths", header.CoordinateUnit)
	case err != nil:
		return err
	case !located:
		return errors.New("needs coordinates, but the receivers' (bytes 81/85) are all zero; set them and the sources' with `headers`")
	}
	grid := census.Grid()
	for axis, lines := range grid { // empty lines between the traces are still bins
		grid[axis] = volume.Lines{First: lines.First, Step: 1, Count: lines.Last() - lines.First + 1}
	}
	if r.index, err = census.OnGrid(ctx, grid); err != nil {
		return err
	}
	g := &r.Geometry
	lines := spareLines(g.Gathers.Headers)
	g.Gathers.Headers, g.Gathers.OffsetUnit, g.Map = withLines(g.Gathers.Headers, lines), "", volume.Map(b)
	g.Map.Origin[0], g.Map.Origin[1] = volume.Map(b).At(grid[0].First-1, grid[1].First-1)
	r.describe(volume.ByCMP)
	r.Listing.Regrouped, r.Listing.Aside.Each = true, nil
	r.edit = func(id int64, h header.Header) error {
		e := volume.Entry{ID: id}
		gathers.Digest(&e, h, lines)
		err := b.place(&e)
		at := gathers.CMP(&e)
		h.SetPair(lines, [2]int{int(at[0]), int(at[1])})
		if h.Set(header.Offset, int(e.Offset)); lines == header.Lines {
			x, y := volume.Map(b).At(int(at[0])-1, int(at[1])-1)
			quantum := header.Scale(1, h.Int(header.CoordinateScalar))
			h.SetPair(header.CDPXY, [2]int{int(math.Round(x / quantum)), int(math.Round(y / quantum))})
		}
		return err
	}
	return nil
}
