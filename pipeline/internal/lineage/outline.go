package lineage

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// An Outline sets dst[n] to whether trace (i, j+n) is present, as [volume.Source.Live] does.
type Outline = func(i, j int, dst []bool) error

// Exact reports whether [Live] is sure of a node's outline. If it is not, some of
// the traces that it takes for present may turn out to be absent.
func Exact(n *workflows.Node) bool {
	return !slices.ContainsFunc(Of(n), func(n *workflows.Node) bool { return n.Stage.Drops })
}

// Widens reports whether a node's result may have traces that one of its sources
// lacks. Only a stage's own rule can do that, and a selection's has nothing to add.
func Widens(n *workflows.Node) bool {
	return slices.ContainsFunc(Beneath(n), func(a Ancestor) bool { return a.Stage.Outline != nil && a.Stage.Select == nil })
}

// Full reports whether a node's result is sure to have every trace.
func Full(n *workflows.Node) bool {
	return !slices.ContainsFunc(Beneath(n), func(a Ancestor) bool {
		return a.Stage.Outline != nil || a.Source != nil && a.Source.Info().LiveTraces < a.Stage.Geometry.Shape().Traces()
	})
}

// Live returns the outline of a node's result, without computing it.
func Live(n *workflows.Node) Outline { return outlines{}.of(n) }

// outlines holds those that have been worked out, which branches share.
type outlines map[*workflows.Node]Outline

// of returns the traces that are present in all the ancestors that decide for
// themselves: the ragged sources, and the stages with a rule of their own.
func (known outlines) of(n *workflows.Node) Outline {
	if known[n] != nil {
		return known[n]
	}
	var masks []Outline
	for _, a := range walk(n, func(n *workflows.Node, _ int) bool { return !n.Stored() && n.Stage.Outline == nil }) {
		if a.Stage.Outline != nil {
			masks = append(masks, mask(known.ruled(a.Node), a.Under))
		} else if a.Source != nil && a.Source.Info().LiveTraces < a.Stage.Geometry.Shape().Traces() {
			masks = append(masks, mask(a.Source.Live, a.Under))
		}
	}
	known[n] = func(i, j int, dst []bool) error {
		setAll(dst)
		for _, mask := range masks {
			if err := mask(i, j, dst); err != nil {
				return err
			}
		}
		return nil
	}
	return known[n]
}

// ruled returns the outline of a stage that has a rule of its own.
func (known outlines) ruled(n *workflows.Node) Outline {
	var inputs []Outline
	for place, input := range n.Inputs {
		inputs = append(inputs, mask(known.of(input), n.Stage.Mapping(place).Under()))
	}
	return func(i, j int, dst []bool) error {
		var rows []stages.Presence
		for _, input := range inputs {
			r := row{first: j, live: setAll(make([]bool, len(dst)))}
			if err := input(i, j, r.live); err != nil {
				return err
			}
			rows = append(rows, r)
		}
		n.Stage.Outline(rows, i, j, setAll(dst))
		return nil
	}
}

// mask returns a function that clears dst[n] if an outline lacks the trace under (i, j+n).
func mask(outline Outline, under volume.Selection) Outline {
	// As far as presence goes, the stages on the way amount to one selection.
	mapping := (&stages.Stage{Select: &under}).Mapping(0)
	return func(i, j int, dst []bool) error {
		if len(dst) == 0 {
			return nil
		}
		needed := mapping.Needs(volume.Box{Min: [3]int{i, j}, Max: [3]int{i + 1, j + len(dst)}})
		r := row{first: needed.Min[1], live: make([]bool, needed.Shape()[1])}
		if err := outline(needed.Min[0], r.first, r.live); err != nil {
			return err
		}
		mapping.Mask(r, i, j, dst)
		return nil
	}
}

// A row is the presence of some traces of one inline.
type row struct {
	first int
	live  []bool
}

func (r row) Live(_, j int) bool { return r.live[j-r.first] }

func setAll(live []bool) []bool {
	for n := range live {
		live[n] = true
	}
	return live
}
