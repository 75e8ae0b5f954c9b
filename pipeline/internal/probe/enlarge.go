package probe

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// An enlargement holds the lines and samples that a probe adds to the far end of
// each node's result. A model must hold for any survey, so a slice may be larger
// than the survey at hand.
type enlargement map[*workflows.Node]volume.Shape

// enlarge gives a slice's results room for its chunk, and each input of a stage as
// much more as the stage's mapping then needs.
func enlarge(s planner.Slice) enlargement {
	room := volume.Shape{max(s.Chunk[0], rolled(compile(s, nil, nil))), s.Chunk[1], 0}
	if s.Thin {
		room[0] = 0
	}
	if result := s.Results[0].Stage.Geometry; s.Chunk[2] > result.Samples.Count && result.Kind == volume.VolumeKind {
		room[2] = s.Chunk[2]
	}
	e := enlargement{}
	for _, n := range s.Results {
		e[n] = room
	}
	for _, n := range slices.Backward(s.Stages) {
		// A stage that only sweeps may pass on an input that it does not see, which
		// must still match those that it does.
		if !n.Stage.Computes() && n.Inputs[0].Stage.Geometry.Kind == s.Results[0].Stage.Geometry.Kind {
			e[n.Inputs[0]] = room
		}
		for place, input := range n.Inputs {
			mapping, more := n.Stage.Mapping(place), e[input]
			before, after := mapping.Needs(n.Stage.Geometry.Shape().Box()), mapping.Needs(e.geometry(n).Shape().Box())
			for axis := range more {
				more[axis] = max(more[axis], after.Max[axis]-before.Max[axis])
			}
			e[input] = more
		}
	}
	return e
}

// geometry returns that of a node's enlarged result.
func (e enlargement) geometry(n *workflows.Node) volume.Geometry {
	g, more := n.Stage.Geometry, e[n]
	g.Inline.Count += more[0]
	g.Crossline.Count += more[1]
	g.Samples.Count += more[2]
	return g
}

// selection returns the one that gives a node's enlarged result, if it has one.
func (e enlargement) selection(n *workflows.Node) *volume.Selection {
	if n.Stage.Select == nil {
		return nil
	}
	s := *n.Stage.Select
	s.Count = e.geometry(n).Stacked().Shape()
	return &s
}
