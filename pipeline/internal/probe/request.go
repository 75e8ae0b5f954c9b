package probe

import (
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A request is what a probe reads on its standard input. The sample follows it.
// It names nodes by their index in the graph, and their geometry is enlarged.
type request struct {
	Reads    []read
	Stages   []stage
	Results  []int
	Chunk    volume.Shape
	Resident bool
	Limit    int64
	Sample   volume.Shape
}

type read struct {
	Node     int
	Geometry volume.Geometry
}

type stage struct {
	Node   int
	Spec   stages.Spec
	Inputs []int
	// A selection is not built again, since its parameters may name lines of the
	// real survey, as those of a crop do.
	Geometry volume.Geometry
	Select   *volume.Selection
	Segment  *stages.Segment
	// Halo is the real stage's, and Lines the inlines and crosslines of its real input.
	Halo, Lines [3]int
}

// A reply is what a probe writes on its standard output.
type reply struct {
	planner.Measurement
	Process int64 // the peak of the whole probe
	Refused bool  // the slice did not fit in its limit
}

func newRequest(s planner.Slice, limit int64, sample volume.Shape) request {
	req := request{Results: indexes(s.Results), Chunk: s.Chunk, Resident: s.Resident, Limit: limit, Sample: sample}
	e := enlarge(s)
	for _, n := range s.Reads {
		req.Reads = append(req.Reads, read{n.Index, e.geometry(n)})
	}
	for _, n := range s.Stages {
		req.Stages = append(req.Stages, stage{
			n.Index, n.Spec, indexes(n.Inputs), e.geometry(n), e.selection(n), n.Stage.Segment,
			n.Stage.Footprint().Halo, n.Inputs[0].Stage.Geometry.Shape(),
		})
	}
	return req
}

func indexes(nodes []*workflows.Node) (list []int) {
	for _, n := range nodes {
		list = append(list, n.Index)
	}
	return list
}

// slice builds the slice that was requested.
func (req request) slice(registry stages.Registry) (s planner.Slice, err error) {
	s = planner.Slice{Chunk: req.Chunk, Resident: req.Resident}
	nodes := map[int]*workflows.Node{}
	for _, read := range req.Reads {
		n := &workflows.Node{Index: read.Node, Stage: &stages.Stage{Geometry: read.Geometry}}
		nodes[n.Index], s.Reads = n, append(s.Reads, n)
	}
	for _, stage := range req.Stages {
		n := &workflows.Node{Index: stage.Node, Spec: stage.Spec}
		for _, index := range stage.Inputs {
			n.Inputs = append(n.Inputs, nodes[index])
		}
		if n.Stage, err = stage.build(registry, n.Inputs); err != nil {
			return s, err
		}
		nodes[n.Index], s.Stages = n, append(s.Stages, n)
	}
	for _, index := range req.Results {
		s.Results = append(s.Results, nodes[index])
	}
	return s, nil
}

func (s stage) build(registry stages.Registry, inputs []*workflows.Node) (*stages.Stage, error) {
	// The real inputs share their lines. Enlarged ones may drift apart, as single
	// lines with different steps do, so those of the first stand for them all.
	var geometries []volume.Geometry
	for _, input := range inputs {
		g := inputs[0].Stage.Geometry
		g.Samples, g.Kind, g.Gathers = input.Stage.Geometry.Samples, input.Stage.Geometry.Kind, input.Stage.Geometry.Gathers
		geometries = append(geometries, g)
	}
	if s.Select != nil {
		return &stages.Stage{Inputs: geometries, Geometry: s.Geometry, Select: s.Select}, nil
	}
	if s.Segment != nil && s.Segment.From > 0 {
		geometries = geometries[1:] // the stage's own inputs follow the segment before
	}
	built, err := s.buildOn(registry, geometries)
	if err != nil && s.Lines[1] == 1 { // a stage that takes a line may refuse two side by side
		for n := range geometries {
			geometries[n].Crossline.Count = 1
		}
		built, err = s.buildOn(registry, geometries)
	}
	if err != nil {
		return nil, err
	}
	halo := built.Footprint().Halo
	if halo[0] == s.Halo[0] && halo[1] == s.Halo[1] {
		return built, nil
	}
	// The stage fits itself to a narrow survey, as an aperture does, so it must see the real width.
	for n := range geometries {
		for axis, lines := range []*volume.Lines{&geometries[n].Inline, &geometries[n].Crossline} {
			if halo[axis] != s.Halo[axis] {
				lines.Count = s.Lines[axis]
			}
		}
	}
	return s.buildOn(registry, geometries)
}

func (s stage) buildOn(registry stages.Registry, geometries []volume.Geometry) (*stages.Stage, error) {
	built, err := registry.Build(s.Spec, geometries...)
	if err != nil {
		return nil, err
	}
	if s.Segment != nil {
		if s.Segment.To > len(built.Steps) {
			return nil, fmt.Errorf("%s has fewer steps on a larger survey, so its segments cannot be measured", s.Spec.Operator)
		}
		built = built.Cut(*s.Segment)
	}
	built.Geometry = s.Geometry
	return built, nil
}
