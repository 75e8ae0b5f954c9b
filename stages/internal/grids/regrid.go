package grids

import (
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func regrid() stages.Operator {
	return stages.Operator{
		Name:    "regrid",
		Family:  family,
		Summary: "Put a volume or a map on another grid",
		Doc: "The result has the lines, coordinates and sample axis of `like`, whose samples and outline are never " +
			"read. If either is a map, only the grid changes. A trace is present if those around it are, and is 0 " +
			"beyond the input's first and last samples. `sinc` filters what a coarser grid would alias. " +
			"Headers are new. See [other grids](maps.md#other-grids).",
		Needs: "the traces around each position",
		Takes: stages.Volumes | stages.Maps,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "like", Doc: "the result whose grid to take", Kind: stages.Result, Required: true, Takes: stages.Volumes | stages.Maps, Fit: stages.AnyGrid},
			methodParam(), byParam(),
		},
		Build: buildRegrid,
	}
}

func buildRegrid(s *stages.Stage, a *stages.Args) error {
	from, like := s.Inputs[0], s.Inputs[1]
	f, err := frameFor(s, a)
	if err != nil {
		return err
	}
	if !overlap(f, from, like, snapBins) {
		return a.Errorf("like", "%s covers %s, and the stage's input %s: they do not overlap", s.Names[0], f.extent(like), f.extent(from))
	}
	s.Geometry = onLines(from, like)
	if from.Kind != volume.MapKind && like.Kind != volume.MapKind {
		s.Geometry.Samples = like.Samples
	}
	sampler, err := regridder(s, f, from, a.Text("method"))
	if err != nil {
		return a.Errorf("like", "%w", err)
	}
	s.Derive = sampler.derive()
	return nil
}

func byParam() stages.Param {
	return stages.Param{
		Name: "by", Doc: "whether coordinates or line numbers say where a trace lies",
		Kind: stages.Text, Default: "map", Choices: []string{"map", "lines"},
	}
}

// frameFor returns the frame that `by` chooses, if every input has a place in it.
func frameFor(s *stages.Stage, a *stages.Args) (frame, error) {
	if a.Text("by") == "lines" {
		return byLines{}, nil
	}
	for n, name := range append([]string{"the stage's input"}, s.Names...) {
		if _, ok := (byMap{}).lattice(s.Inputs[n]); !ok {
			return nil, a.Errorf("by", "%s has no coordinates on a regular grid; if the line numbers match, give `by: lines`", name)
		}
		warnOfUnits(s, s.Inputs[n], s.Inputs[0], name)
	}
	return byMap{}, nil
}

// maxRatio is the most lines that sinc filters into one.
const maxRatio = 64

// regridder returns the sampler from a grid onto that of a stage.
func regridder(s *stages.Stage, f frame, from volume.Geometry, method string) (*sampler, error) {
	sampler, place := between(f, from, s.Geometry)
	var ratios point
	for n := range ratios {
		var along point // the step to the result's next inline and crossline, where it has one
		for step, count := range [2]int{s.Geometry.Inline.Count, s.Geometry.Crossline.Count} {
			if count > 1 && from.Shape()[n] > 1 {
				along[step] = place.steps[step][n]
			}
		}
		if ratios[n] = length(along); ratios[n] > maxRatio && method == "sinc" && from.Kind != volume.MapKind {
			return nil, fmt.Errorf("a bin of the result spans %.0f of the input's, and sinc filters at most %d; "+
				"`decimate` first, or regrid with `method: linear`", ratios[n], maxRatio)
		}
	}
	sampler.use(method, ratios)
	if from.Kind == volume.MapKind || from.Samples == s.Geometry.Samples {
		return sampler, nil
	}
	if from.Samples.Assumed || s.Geometry.Samples.Assumed {
		s.Warnings = append(s.Warnings, "resamples traces by an assumed sample interval; give the true one to read as sample_interval")
	}
	var err error
	sampler.down, err = newResampling(from.Samples, s.Geometry.Samples, method)
	return sampler, err
}
