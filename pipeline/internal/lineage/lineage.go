// Package lineage follows a result back along the edges of its graph, to learn
// which traces of its sources lie under its own.
package lineage

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// An Ancestor is a node that a result depends on, or the result's own.
type Ancestor struct {
	*workflows.Node
	// Under selects the part of the ancestor that lies under the result.
	Under volume.Selection
}

// Of returns a node and all that it depends on, each after its inputs.
func Of(n *workflows.Node) (ancestors []Ancestor) {
	// The inputs of a stage share a grid, so every way to an ancestor selects the same traces.
	seen := map[*workflows.Node]bool{}
	var visit func(Ancestor)
	visit = func(a Ancestor) {
		if seen[a.Node] {
			return
		}
		seen[a.Node] = true
		for place, input := range a.Inputs {
			visit(Ancestor{input, compose(a.Stage.Mapping(place).Under(), a.Under)})
		}
		ancestors = append(ancestors, a)
	}
	visit(Ancestor{n, volume.Selection{Step: [3]int{1, 1, 1}, Count: n.Stage.Geometry.Shape()}})
	return ancestors
}

// compose returns the selection that has the effect of first and then second.
func compose(first, second volume.Selection) volume.Selection {
	for axis, step := range first.Step {
		second.Origin[axis] = first.Origin[axis] + second.Origin[axis]*step
		second.Step[axis] *= step
	}
	return second
}

// Under selects the part of an ancestor that lies under a node's result, and
// reports whether it is an ancestor.
func Under(n, ancestor *workflows.Node) (volume.Selection, bool) {
	for _, a := range Of(n) {
		if a.Node == ancestor {
			return a.Under, true
		}
	}
	return volume.Selection{}, false
}

func sources(n *workflows.Node) []Ancestor {
	return slices.DeleteFunc(Of(n), func(a Ancestor) bool { return a.Source == nil })
}

// Origin returns the source whose headers a node's result carries: the first that
// has any, or else the first.
func Origin(n *workflows.Node) Ancestor {
	all := sources(n)
	return all[max(slices.IndexFunc(all, func(a Ancestor) bool { return a.Source.Info().Headers != nil }), 0)]
}

// Live returns a function that says which traces of a node's result are present,
// as [volume.Source.Live] does, without computing it.
func Live(n *workflows.Node) func(i, j int, dst []bool) error {
	ragged := slices.DeleteFunc(sources(n), func(a Ancestor) bool {
		return a.Source.Info().LiveTraces == a.Stage.Geometry.Shape().Traces()
	})
	return func(i, j int, dst []bool) error {
		for place := range dst {
			dst[place] = true
		}
		for _, a := range ragged {
			if err := a.mask(i, j, dst); err != nil {
				return err
			}
		}
		return nil
	}
}

// mask clears live[n] if a source lacks the trace under (i, j+n).
func (a Ancestor) mask(i, j int, live []bool) error {
	if len(live) == 0 {
		return nil
	}
	// As far as presence goes, the stages on the way amount to one selection.
	mapping := (&stages.Stage{Select: &a.Under}).Mapping(0)
	needed := mapping.Needs(volume.Box{Min: [3]int{i, j}, Max: [3]int{i + 1, j + len(live)}})
	r := row{first: needed.Min[1], live: make([]bool, needed.Shape()[1])}
	if err := a.Source.Live(needed.Min[0], r.first, r.live); err != nil {
		return err
	}
	mapping.Mask(r, i, j, live)
	return nil
}

// A row is the presence of some traces of one inline.
type row struct {
	first int
	live  []bool
}

func (r row) Live(_, j int) bool { return r.live[j-r.first] }
