package probe

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A request is what a probe reads on its standard input. The samples follow.
// It names nodes by their index in the graph.
type request struct {
	Reads          []read
	Stages         []stage
	Results        []int
	Chunk          volume.Shape
	Resident, Thin bool
	Limit          int64
	Sample         volume.Shape
}

type read struct {
	Node     int
	Geometry volume.Geometry
}

type stage struct {
	Node   int
	Spec   stages.Spec
	Inputs []int
}

// A reply is what a probe writes on its standard output.
type reply struct {
	planner.Measurement
	Process int64 // the peak of the whole probe
	Refused bool  // the slice did not fit in its limit
}

func newRequest(s planner.Slice, limit int64, sample volume.Shape) request {
	req := request{Results: indexes(s.Results), Chunk: s.Chunk, Resident: s.Resident, Thin: s.Thin, Limit: limit, Sample: sample}
	for _, n := range s.Reads {
		req.Reads = append(req.Reads, read{n.Index, n.Stage.Geometry})
	}
	for _, n := range s.Stages {
		req.Stages = append(req.Stages, stage{n.Index, n.Spec, indexes(n.Inputs)})
	}
	return req
}

func indexes(nodes []*workflows.Node) (list []int) {
	for _, n := range nodes {
		list = append(list, n.Index)
	}
	return list
}

// slice builds the requested slice on reads that are large enough to hold it,
// however small the survey.
func (req request) slice(registry stages.Registry) (planner.Slice, error) {
	// First as it is, to see what it selects.
	s, err := req.build(registry, volume.Shape{})
	if err != nil {
		return s, err
	}
	return req.build(registry, enlargement(s))
}

// enlargement returns how much to add to the reads, so that the results are no
// smaller than the chunk.
func enlargement(s planner.Slice) volume.Shape {
	more := volume.Shape{max(s.Chunk[0], rolledPlanes), s.Chunk[1], 0}
	if s.Thin {
		more[0] = 0
	}
	if s.Chunk[2] > s.Results[0].Stage.Geometry.Samples.Count {
		more[2] = s.Chunk[2]
	}
	for _, n := range s.Stages {
		if n.Stage.Select != nil {
			for axis, step := range n.Stage.Select.Step {
				more[axis] *= step
			}
		}
	}
	return more
}

// build returns the requested slice, on reads with more lines and samples.
func (req request) build(registry stages.Registry, more volume.Shape) (s planner.Slice, err error) {
	s = planner.Slice{Chunk: req.Chunk, Resident: req.Resident, Thin: req.Thin}
	nodes := map[int]*workflows.Node{}
	for _, read := range req.Reads {
		read.Geometry.Inline.Count += more[0]
		read.Geometry.Crossline.Count += more[1]
		read.Geometry.Samples.Count += more[2]
		n := &workflows.Node{Stage: &stages.Stage{Geometry: read.Geometry}}
		nodes[read.Node], s.Reads = n, append(s.Reads, n)
	}
	for _, stage := range req.Stages {
		n := &workflows.Node{Spec: stage.Spec}
		var inputs []volume.Geometry
		for _, index := range stage.Inputs {
			n.Inputs, inputs = append(n.Inputs, nodes[index]), append(inputs, nodes[index].Stage.Geometry)
		}
		if n.Stage, err = registry.Build(stage.Spec, inputs...); err != nil {
			return s, err
		}
		if kept := n.Stage.Select; kept != nil {
			for axis, count := range inputs[0].Shape() {
				if more[axis] > 0 {
					kept.Count[axis] = (count - kept.Origin[axis] + kept.Step[axis] - 1) / kept.Step[axis]
				}
			}
			n.Stage.Geometry = inputs[0].Select(*kept)
		}
		nodes[stage.Node], s.Stages = n, append(s.Stages, n)
	}
	for _, index := range req.Results {
		s.Results = append(s.Results, nodes[index])
	}
	return s, nil
}
