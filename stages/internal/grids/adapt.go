package grids

import (
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// Adapt has the steps of s see an input, such as a velocity, on the lines of the
// stage's own. It keeps its sample axis, and is read linearly between its traces
// and as its edge for one of its bins beyond that. Its parameter must fit
// [stages.AnyGrid], and should be blamed for the error.
func Adapt(s *stages.Stage, input stages.Field) error {
	const margin = 1
	from, grid, name := s.Inputs[input], s.Inputs[stages.Input], s.Names[input-1]
	sameLines := from.Inline == grid.Inline && from.Crossline == grid.Crossline
	_, placed := byMap{}.lattice(from)
	_, mapped := byMap{}.lattice(grid)
	var f frame = byLines{}
	switch {
	case sameLines && (from.Map == grid.Map || !placed || !mapped):
		return nil
	case placed && mapped:
		f = byMap{}
		warnOfUnits(s, from, grid, name)
	case placed || mapped:
		s.Warnings = append(s.Warnings, fmt.Sprintf("only one of %s and the stage's input has coordinates, so they are matched by their line numbers", name))
	}
	if !overlap(f, from, grid, margin) {
		return fmt.Errorf("%s covers %s, and the stage's input %s: they do not overlap", name, f.extent(from), f.extent(grid))
	}
	sampler, place := between(f, from, onLines(from, grid))
	low, high := place.bounds(grid.Shape().Box())
	outside := false
	for n := range sampler.axes {
		a := &sampler.axes[n]
		a.margin = margin
		outside = outside || max(-low[n], high[n]-float64(a.count-1)) > margin+a.snap
	}
	if outside {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s covers only part of the stage's input; traces more than one of its bins outside it are absent", name))
	}
	s.Adapt(input, sampler.onto, sampler.derive())
	return nil
}

// between returns the linear sampler from one grid onto another. Both have a lattice in the frame.
func between(f frame, from, onto volume.Geometry) (*sampler, affine) {
	input, _ := f.lattice(from)
	result, _ := f.lattice(onto)
	place := result.within(input)
	return newSampler(from, onto, place, input, result.smallerBin()), place
}

// onLines returns g with the lines and coordinates of another grid.
func onLines(g, grid volume.Geometry) volume.Geometry {
	g.Inline, g.Crossline, g.Map, g.LengthUnit = grid.Inline, grid.Crossline, grid.Map, grid.LengthUnit
	return g
}

// warnOfUnits says so if a named grid and the stage's input disagree on their unit
// of length. Files often misstate it, and surveys in truly different units do not overlap.
func warnOfUnits(s *stages.Stage, named, input volume.Geometry, name string) {
	if named.LengthUnit != "" && input.LengthUnit != "" && named.LengthUnit != input.LengthUnit {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the coordinates of %s are said to be in %s, and those of the stage's input in %s; "+
			"they are compared as they stand", name, named.LengthUnit, input.LengthUnit))
	}
}
