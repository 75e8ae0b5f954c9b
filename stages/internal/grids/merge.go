package grids

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func merge() stages.Operator {
	return stages.Operator{
		Name:    "merge",
		Family:  family,
		Summary: "Join surveys, or maps, on the input's lattice",
		Doc: "The input's grid and line numbers grow to hold the others, which are put on it and on its sample axis " +
			"as by `regrid`. Where several have a sample, `first` takes the input's, or else the earliest in the list; " +
			"`mean` weighs them equally; and `feather` weighs each by its distance from its own edge, up to `width`. " +
			"Amplitudes are not balanced. Headers are new. See [other grids](maps.md#other-grids).",
		Needs: "the traces around each position",
		Takes: stages.Volumes | stages.Maps,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "with", Doc: "the results to add", Kind: stages.Result, Count: stages.Any, Required: true, Takes: stages.Volumes | stages.Maps, Fit: stages.AnyGrid},
			{Name: "overlap", Doc: "what to take where several are present", Kind: stages.Text, Default: "first", Choices: []string{"first", "mean", "feather"}},
			{Name: "width", Doc: "the traces over which `feather` fades an edge", Kind: stages.Integer, Default: 10, Range: stages.Between(1, 200)},
			methodParam(), byParam(),
		},
		Build: buildMerge,
	}
}

func buildMerge(s *stages.Stage, a *stages.Args) error {
	f, err := frameFor(s, a)
	if err != nil {
		return err
	}
	if err := checkAlike(s); err != nil {
		return a.Errorf("with", "%w", err)
	}
	if err := grow(s, f); err != nil {
		return a.Errorf("with", "%w", err)
	}
	b := blend{shape: s.Geometry.Shape(), exclusive: a.Text("overlap") == "first", width: 1}
	if a.Text("overlap") == "feather" {
		b.width = a.Int("width")
	}
	for _, input := range s.Read() {
		sampler, err := regridder(s, f, s.Inputs[input], a.Text("method"))
		if err != nil {
			return a.Errorf("with", "%s: %w", s.Names[input-1], err) // the stage's own input is only copied
		}
		samples := run{0, b.shape[2]}
		if sampler.down != nil {
			samples = sampler.down.inside
		}
		b.samples = append(b.samples, samples)
		s.Adapt(input, s.Geometry, sampler.derive())
	}
	s.Outline = anyPresent
	s.Add(b.step(), s.Read()...)
	return nil
}

// checkAlike refuses to mix maps with volumes, or maps in different units.
func checkAlike(s *stages.Stage) error {
	own := s.Inputs[0]
	for n, g := range s.Inputs[1:] {
		if g.Kind != own.Kind {
			return fmt.Errorf("one of %s and the stage's input is a map and the other a volume; merge only one kind", s.Names[n])
		}
		if unit := g.Samples.Unit; g.Kind == volume.MapKind && unit != "" && own.Samples.Unit != "" && unit != own.Samples.Unit {
			return fmt.Errorf("%s is in %s, but the stage's input is in %s; convert one first", s.Names[n], unit, own.Samples.Unit)
		}
	}
	return nil
}

// grow extends the stage's grid over the corners of all its inputs.
func grow(s *stages.Stage, f frame) error {
	own, _ := f.lattice(s.Geometry)
	var corners []point
	var traces float64
	for _, g := range s.Inputs {
		lattice, _ := f.lattice(g)
		low, high := lattice.within(own).bounds(g.Shape().Box())
		corners, traces = append(corners, low, high), traces+float64(g.Shape().Traces())*math.Abs(lattice.area()/own.area())
	}
	low, high := boundsOf(corners...)
	var first, count point
	for n := range first {
		first[n] = math.Ceil(low[n] - snapBins)
		count[n] = math.Floor(high[n]+snapBins) - first[n] + 1
	}
	const sparse = 20 // times the area of the surveys
	if count[0]*count[1] > sparse*traces {
		apart := fmt.Sprintf("the surveys lie so far apart that their grid has %.0f by %.0f traces: the stage's input covers %s", count[0], count[1], f.extent(s.Geometry))
		for n, name := range s.Names {
			apart += fmt.Sprintf(", and %s %s", name, f.extent(s.Inputs[n+1]))
		}
		if max(count[0], count[1]) > volume.MaxLines || count[0]*count[1] > volume.MaxTraces {
			return fmt.Errorf("%s; are they in one coordinate system?", apart)
		}
		s.Warnings = append(s.Warnings, apart)
	}
	s.Geometry = s.Geometry.Select(volume.Selection{
		Origin: [3]int{int(first[0]), int(first[1])}, Step: [3]int{1, 1, 1},
		Count: volume.Shape{int(count[0]), int(count[1]), s.Geometry.Samples.Count},
	})
	return nil
}

func anyPresent(inputs []stages.Presence, i, j int, live []bool) {
	for n := range live {
		found := false
		for _, input := range inputs {
			found = found || input.Live(i, j+n)
		}
		live[n] = live[n] && found
	}
}
