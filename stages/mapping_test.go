package stages_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// checkerboard has the traces whose indices add up to an even number.
type checkerboard struct{}

func (checkerboard) Live(i, j int) bool { return (i+j)%2 == 0 }

func TestEachKindOfMapping(t *testing.T) {
	inputs := []volume.Geometry{volume.Numbered(volume.Shape{10, 20, 30}), volume.Numbered(volume.Shape{10, 20, 30})}
	steps := func(first, second stages.Step) *stages.Stage {
		s := &stages.Stage{Inputs: inputs}
		s.Add(second, s.Add(first, stages.Input)[0], stages.Input+1)
		return s
	}
	chain := steps(stages.Step{Halo: [3]int{2, 0, 1}}, stages.Step{Halo: [3]int{1, 1, 0}})
	for name, c := range map[string]struct {
		mapping stages.Mapping
		needs   string
		live    []bool
	}{
		"halos add up":             {chain.Mapping(0), "[-2:5, 1:6, 3:7]", []bool{false, true, false}},
		"each input has its own":   {chain.Mapping(1), "[0:3, 1:6, 4:6]", []bool{false, true, false}},
		"whole traces":             {steps(stages.Step{Trace: true}, stages.Step{Halo: [3]int{0, 1, 0}}).Mapping(0), "[1:2, 1:6, 0:30]", []bool{false, true, false}},
		"a program's whole volume": {(&stages.Stage{Inputs: inputs, Program: &stages.Program{Footprint: stages.Footprint{Volume: true}}}).Mapping(0), "[0:10, 0:20, 0:30]", []bool{false, true, false}},
		"a selection":              {(&stages.Stage{Select: &volume.Selection{Origin: [3]int{1, 2, 3}, Step: [3]int{3, 2, 2}}}).Mapping(0), "[4:5, 6:11, 11:14]", []bool{true, true, true}},
	} {
		live := []bool{true, true, true}
		c.mapping.Mask(checkerboard{}, 1, 2, live)
		if needs := c.mapping.Needs(volume.Box{Min: [3]int{1, 2, 4}, Max: [3]int{2, 5, 6}}); needs.String() != c.needs || !slices.Equal(live, c.live) {
			t.Errorf("%s: needs %v and has %v, want %s and %v", name, needs, live, c.needs, c.live)
		}
	}
}

func TestAGridThatNoMappingExplainsIsRefused(t *testing.T) {
	half := volume.Selection{Step: [3]int{2, 1, 1}, Count: volume.Shape{2, 5, 100}}
	for name, c := range map[string]struct {
		step   stages.Step
		change func(s *stages.Stage)
		want   string
	}{
		"more inlines":     {change: func(s *stages.Stage) { s.Geometry.Inline.Count *= 2 }, want: "declares inlines 1 to 8, but computes 1 to 4"},
		"other crosslines": {change: func(s *stages.Stage) { s.Geometry.Crossline.Step = 2 }, want: "declares crosslines 1 to 9 in steps of 2"},
		"longer traces":    {change: func(s *stages.Stage) { s.Geometry.Samples.Count++ }, want: "traces of 101 samples, but computes 100"},
		"an untold length": {step: stages.Step{Trace: true, Samples: 7}, change: func(*stages.Stage) {}, want: "traces of 100 samples, but computes 7"},
		"an untold selection": {
			change: func(s *stages.Stage) { s.Steps, s.Select = nil, &half }, want: "declares inlines 1 to 4, but computes 1 to 3 in steps of 2",
		},
		"a selection past a face": {change: func(s *stages.Stage) {
			s.Steps, s.Select = nil, &volume.Selection{Origin: [3]int{3}, Step: half.Step, Count: half.Count}
			s.Geometry = s.Geometry.Select(*s.Select)
		}, want: "must lie within its input"},
		"a selection": {change: func(s *stages.Stage) { s.Steps, s.Select, s.Geometry = nil, &half, s.Geometry.Select(half) }},
		"a length":    {step: stages.Step{Trace: true, Samples: 7}, change: func(s *stages.Stage) { s.Geometry.Samples.Count = 7 }},
		"new labels":  {change: func(s *stages.Stage) { s.Geometry.Samples.First, s.Geometry.Map.Inline[0] = 40, 25 }},
	} {
		r := stages.Registry{Operators: []stages.Operator{{Name: "op", Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Add(c.step, stages.Input)
			c.change(s)
			return nil
		}}}}
		_, err := r.Build(stages.Spec{Operator: "op"}, geometry(4, volume.Milliseconds))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
