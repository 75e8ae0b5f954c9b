package lineage

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// An Inheritance is the source whose headers a result carries, and what the stages
// on the way do to them.
type Inheritance struct {
	Source volume.Source
	// Under selects the traces of the source that lie under the result's.
	Under volume.Selection
	Edits []volume.HeaderEdit // in order
}

func (h Inheritance) hasHeaders() bool { return len(h.Edits) > 0 || h.Source.Info().Headers != nil }

// Origin returns the headers that a node's result carries: those of the first input
// that has any, or else of the first. A map gives a volume none.
func Origin(n *workflows.Node) Inheritance { return inheritances{}.of(n) }

// inheritances holds those that have been worked out, which branches share.
type inheritances map[*workflows.Node]Inheritance

func (known inheritances) of(n *workflows.Node) Inheritance {
	if h, ok := known[n]; ok {
		return h
	}
	whole := volume.Selection{Step: [3]int{1, 1, 1}, Count: n.Stage.Geometry.Shape()}
	h := Inheritance{Source: n.Source, Under: whole}
	switch {
	case n.Like != nil:
		h = known.of(n.Like)
	case !n.Stored():
		place := known.carrier(n)
		h = known.of(n.Inputs[place])
		h.Under = compose(h.Under, compose(n.Stage.Mapping(place).Under(), whole))
	}
	if n.Stage.Geometry.Kind == volume.GatherKind { // whose own headers travel with them
		h = Inheritance{Source: newStacked(n, h.Source.Info().Geometry.Samples), Under: whole}
	}
	if len(n.Stage.Headers) > 0 {
		h.Edits = append(slices.Clip(h.Edits), volume.HeaderEdit{Where: n.Position.String(), Assignments: n.Stage.Headers})
	}
	known[n] = h
	return h
}

// carrier returns the place of the input whose headers a stage passes on.
func (known inheritances) carrier(n *workflows.Node) int {
	isVolume := func(n *workflows.Node) bool { return n.Stage.Geometry.Kind != volume.MapKind }
	if place := slices.IndexFunc(n.Inputs, func(n *workflows.Node) bool { return n.Listing != nil }); place >= 0 {
		return place
	}
	first := slices.IndexFunc(n.Inputs, isVolume)
	for place, input := range n.Inputs {
		if (first < 0 || isVolume(input)) && known.of(input).hasHeaders() {
			return place
		}
	}
	return max(first, 0)
}
