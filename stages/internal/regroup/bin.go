package regroup

import (
	"math"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func bin() stages.Operator {
	return stages.Operator{
		Name:    "bin",
		Called:  []string{"binning", "geometry"},
		Family:  family,
		Summary: "Group traces into CMP gathers by their coordinates",
		Doc: "Each trace joins the bin that holds the midpoint of its source (bytes 73/77) and receiver (81/85), with the scalar " +
			"at 71. Its header gets that bin's inline and crossline (189/193; 221/225 in Seismic Unix) and centre (181/185), and " +
			"the distance from source to receiver as its offset (37). The result is sorted as by `sort: cmp`, and spans the bins " +
			"that have traces.\n\nCrossline numbers rise towards `azimuth`, and inline numbers to the left of it; a negative " +
			"size reverses either. A midpoint on an edge goes to the higher bin.",
		Needs: "the trace headers",
		Takes: stages.Gathers,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "origin", Count: 2, Required: true, Doc: "x and y of the centre of inline 1, crossline 1"},
			{Name: "size", Kind: stages.Length, Count: stages.Any, Required: true, Doc: "the distance between inlines and that between crosslines, or one for both"},
			{Name: "azimuth", Default: 90, Range: stages.Between(-360, 360), Doc: "the direction along an inline, in degrees clockwise from grid north"},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			size := a.Floats("size")
			if len(size) < 1 || len(size) > 2 || size[0] == 0 || size[len(size)-1] == 0 {
				return a.Errorf("size", "takes one or two lengths that are not zero, such as [25m, 12.5m]")
			}
			sin, cos := math.Sincos(a.Float("azimuth") * math.Pi / 180)
			apart, along := size[0], size[len(size)-1]
			across(s, segy.Bin(volume.Map{
				Origin: [2]float64(a.Floats("origin")), Inline: [2]float64{-apart * cos, apart * sin}, Crossline: [2]float64{along * sin, along * cos},
			}))
			return nil
		},
	}
}
