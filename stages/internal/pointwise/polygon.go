package pointwise

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/polylines"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// loadPolygon returns the Load function of crop, which gives the rings, if any.
func loadPolygon() func(*stages.Args) (any, error) {
	files := polylines.NewLoader()
	return func(a *stages.Args) (any, error) {
		if a.Text("polygon") == "" {
			return []polylines.Line{a.Points("polygon")}, nil
		}
		loaded, err := files.Load(a, "polygon")
		if err != nil {
			return nil, err
		}
		return loaded[0], nil
	}
}

// cropToPolygon shrinks a selection to the cells inside the polygon, and makes the
// others absent.
func cropToPolygon(s *stages.Stage, a *stages.Args, box *volume.Selection) error {
	rings, _ := a.Loaded().([]polylines.Line)
	region, err := regionOf(rings, s.Geometry, box.Source(box.Count.Box()))
	if path := a.Text("polygon"); err != nil && path != "" {
		return a.Errorf("polygon", "%w", &volume.DataError{Path: path, Err: err})
	} else if err != nil {
		return a.Errorf("polygon", "%w", err)
	}
	box.Origin, box.Count = region.Box.Min, region.Box.Shape()
	s.Outline = func(inputs []stages.Presence, i, j int, live []bool) {
		region.Mark(region.Box.Min[0]+i, region.Box.Min[1]+j, live)
		for n := range live {
			live[n] = live[n] && inputs[0].Live(i, j+n)
		}
	}
	return nil
}

func regionOf(rings []polylines.Line, g volume.Geometry, box volume.Box) (region polylines.Region, err error) {
	var extent survey.Extent
	for _, ring := range rings {
		for _, p := range ring {
			extent.Add(p[0], p[1])
		}
	}
	switch short := slices.IndexFunc(rings, func(ring polylines.Line) bool { return len(ring) < 3 }); {
	case short >= 0:
		return region, fmt.Errorf("a ring needs three points, but number %d of %d has %d", short+1, len(rings), len(rings[short]))
	case max(math.Abs(extent.Low[0]), math.Abs(extent.Low[1]), extent.High[0], extent.High[1]) > 1e12:
		return region, errors.New("a coordinate is past the limit of 1e12")
	case g.Map == volume.Map{}:
		return region, errors.New("a polygon is in map coordinates, and the input has none; crop by `inline` and `crossline`")
	}
	if region, err = polylines.Inside(rings, survey.GroundOf(g), box); err == nil && region.Box.Empty() {
		part := g.Select(volume.Selection{Origin: box.Min, Step: [3]int{1, 1, 1}, Count: box.Shape()})
		err = fmt.Errorf("no trace lies inside: the polygon has %s, and the input has %s", extent.Named("x", "y"), survey.Corners(part).Named("x", "y"))
	}
	return region, err
}
