package grids

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/polylines"
)

func arbitraryLine() stages.Operator {
	files := polylines.NewLoader()
	return stages.Operator{
		Name:    "arbitrary_line",
		Family:  family,
		Summary: "Take a 2D line through points on the map",
		Doc: "Traces lie every `spacing` along the legs from the first point, as inline 1 and crosslines from 1. " +
			"Those off the survey are absent. Headers are new, and hold each trace's position. Only the traces near " +
			"the line are read or computed. See [other grids](maps.md#other-grids).",
		Needs: "the traces around each position",
		Takes: stages.Volumes | stages.Maps,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "path", Doc: "a file of eastings and northings, whose first line is taken", Kind: stages.Path, Access: stages.Reads},
			{Name: "points", Doc: "the points themselves, as `[[x, y], ...]`", Kind: stages.Point, Count: stages.Any},
			{Name: "spacing", Doc: "the distance between traces; the smaller bin if left out", Kind: stages.Length, Range: stages.Above(0)},
			methodParam(),
		},
		Check: func(a *stages.Args) error {
			if a.Has("path") == a.Has("points") {
				return errors.New("needs either a path or points, and not both")
			}
			return nil
		},
		Load:  func(a *stages.Args) (any, error) { return files.Load(a, "path") },
		Build: buildLine,
	}
}

func buildLine(s *stages.Stage, a *stages.Args) error {
	from := s.Geometry
	lattice, ok := byMap{}.lattice(from)
	if !ok {
		return errors.New("the stage's input has no coordinates on a regular grid, so the line cannot be placed on it")
	}
	param, bends := "points", a.Points("points")
	if files, _ := a.Loaded().([][]polylines.Line); len(files) > 0 {
		if param, bends = "path", files[0][0]; len(files[0]) > 1 {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s holds %d lines, and only the first is taken", a.Text("path"), len(files[0])))
		}
	}
	r := newRoute(bends, lattice)
	if r.spacing = lattice.smallerBin(); a.Has("spacing") {
		r.spacing = a.Float("spacing")
	}
	// The last point has a trace even if rounding leaves it just short of one.
	switch traces := math.Floor(r.length()/r.spacing+snapBins) + 1; {
	case len(r.bends) < 2:
		return a.Errorf(param, "a line needs at least two different points")
	case !(traces <= volume.MaxLines):
		return a.Errorf(param, "the line is %.0f long, which makes %.3g traces, past the limit of %d; check the points and the spacing", r.length(), traces, volume.MaxLines)
	default:
		s.Geometry.Inline, s.Geometry.Crossline = volume.Lines{First: 1, Step: 1, Count: 1}, volume.Lines{First: 1, Step: 1, Count: int(traces)}
		s.Geometry.Map = volume.Map{}
	}
	sampler := newSampler(from, s.Geometry, r, lattice, r.spacing)
	sampler.use(a.Text("method"), point{1, 1})
	if !sampler.touches() {
		low, high := boundsOf(r.bends...)
		return a.Errorf(param, "the line lies in %s, and the stage's input covers %s: no trace of it is on the survey", describeBox(low, high), byMap{}.extent(from))
	}
	sampler.headers = newLineHeaders(r)
	s.Derive = sampler.derive()
	return nil
}

// touches reports whether any trace of a line is within the input's grid.
func (s *sampler) touches() bool {
	for j := range s.onto.Crossline.Count {
		if _, ok := s.settle(0, j); ok {
			return true
		}
	}
	return false
}

// A route places traces evenly along straight legs.
type route struct {
	bends   []point   // in coordinates
	along   []float64 // the distance to each
	spacing float64
	lattice affine // of the input
}

func newRoute(bends []point, lattice affine) *route {
	r := &route{bends: slices.Compact(slices.Clone(bends)), along: []float64{0}, lattice: lattice}
	for n := 1; n < len(r.bends); n++ {
		r.along = append(r.along, r.length()+length(point{r.bends[n][0] - r.bends[n-1][0], r.bends[n][1] - r.bends[n-1][1]}))
	}
	return r
}

func (r *route) length() float64 { return r.along[len(r.along)-1] }

// leg returns the bend that starts the leg of a trace.
func (r *route) leg(j int) int {
	return min(max(sort.SearchFloat64s(r.along, float64(j)*r.spacing), 1), len(r.along)-1) - 1
}

// position returns the coordinates of a trace.
func (r *route) position(j int) point {
	n := r.leg(j)
	from, to, part := r.bends[n], r.bends[n+1], min((float64(j)*r.spacing-r.along[n])/(r.along[n+1]-r.along[n]), 1)
	return point{from[0] + part*(to[0]-from[0]), from[1] + part*(to[1]-from[1])}
}

func (r *route) at(_, j int) point { return r.lattice.index(r.position(j)) }

func (r *route) bounds(box volume.Box) (low, high point) {
	first, last := box.Min[1], box.Max[1]-1
	low, high = boundsOf(r.at(0, first), r.at(0, last))
	for _, bend := range r.bends[r.leg(first)+1 : r.leg(last)+1] {
		low, high = boundsOf(low, high, r.lattice.index(bend))
	}
	return low, high
}
