package pointwise

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

func crop() stages.Operator {
	return stages.Operator{
		Name:    "crop",
		Called:  []string{"subset", "window"},
		Family:  family,
		Summary: "Keep a box of the survey, or what lies inside a polygon",
		Doc: "Each range is `[first, last]`, both included, in the survey's own numbers; one that is left out " +
			"means all. A range may reach past the survey, but must hold some of it. Earlier stages compute only " +
			"what the box needs, and the result equals the same box of a full run. With a " +
			"[polygon](maps.md#polygons-and-lines) the box is the least that holds the cells inside it, and the traces outside are absent.",
		Needs: "one sample",
		Grid:  stages.PartOfGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "inline", Doc: "first and last inline", Kind: stages.Integer, Count: 2, Span: true},
			{Name: "crossline", Doc: "first and last crossline", Kind: stages.Integer, Count: 2, Span: true},
			{Name: "time", Doc: "first and last time, in ms unless a unit is given", Kind: stages.Position, Count: 2, Span: true},
			{Name: "depth", Doc: "first and last depth, for depth data", Kind: stages.Position, Count: 2, Span: true},
			{Name: "polygon", Doc: "a file of rings in map coordinates, or one ring as `[[x, y], ...]`", Kind: stages.Path, Access: stages.Reads, OrPoints: true},
		},
		Check: survey.CheckDomain,
		Load:  loadPolygon(),
		Build: buildCrop,
	}
}

func buildCrop(s *stages.Stage, a *stages.Args) error {
	axes, err := survey.AxesFor(s.Geometry, a)
	if err != nil {
		return err
	}
	box := volume.Selection{Step: [3]int{1, 1, 1}, Count: s.Geometry.Shape()}
	for n, axis := range axes {
		if !a.Has(axis.Name) {
			continue
		}
		ends := a.Floats(axis.Name)
		first, last := max(math.Ceil(axis.Index(ends[0])), 0), min(math.Floor(axis.Index(ends[1])), float64(axis.Count-1))
		if first > last {
			return a.Errorf(axis.Name, "nothing lies in [%.10g, %.10g]: the input has %v", ends[0], ends[1], axis)
		}
		box.Origin[n], box.Count[n] = int(first), int(last-first)+1
	}
	if a.Has("polygon") {
		if err := cropToPolygon(s, a, &box); err != nil {
			return err
		}
	}
	s.Select, s.Geometry = &box, s.Geometry.Select(box)
	return nil
}
