package recipe

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/workflows"
)

// Recipe returns all that the bits of a node's result or output depend on, spelt out
// so that a later run can say what changed. It grows with the workflow, so callers
// do not keep it.
func (b *Book) Recipe(n *workflows.Node) journal.Recipe {
	recipe := b.common()
	var wiring [][]int
	places := map[*workflows.Node]int{}
	for place, n := range lineage.Of(n) {
		recipe = append(recipe, b.own(n)...)
		var inputs []int
		for _, input := range n.Parents() {
			inputs = append(inputs, places[input])
		}
		places[n], wiring = place, append(wiring, inputs)
	}
	return append(recipe, ingredient("the wiring of the stages", fmt.Sprint(wiring)))
}

// Digests returns, for each node of a graph, an ingredient that stands for its whole
// recipe. It tells only whether something changed, but all of them together take
// no longer than one recipe.
func (b *Book) Digests(g *workflows.Graph) []journal.Ingredient {
	digests := make([]journal.Ingredient, len(g.Nodes))
	for _, n := range g.Nodes {
		recipe := append(b.common(), b.own(n)...)
		for _, input := range n.Parents() {
			recipe = append(recipe, digests[input.Index])
		}
		digests[n.Index] = ingredient("something that leads to it", recipe.ID())
	}
	return digests
}

// common returns what every result depends on.
func (b *Book) common() journal.Recipe {
	return journal.Recipe{ingredient("the build of pipe", b.Build), ingredient("the kernel family", b.Kernels)}
}

// own returns what a node adds to the recipes of its inputs.
func (b *Book) own(n *workflows.Node) journal.Recipe {
	settings, _ := json.Marshal(n.Spec.Args) // a spec survives JSON
	if len(n.Spec.Params) > 0 {
		params, _ := json.Marshal(n.Spec.Params)
		settings = fmt.Appendf(settings, " with %s", params)
	}
	if n.Spec.Output > 0 {
		settings = fmt.Appendf(settings, " for output %d", n.Spec.Output+1)
	}
	recipe := journal.Recipe{ingredient("a parameter of "+n.Spec.Operator, string(settings))}
	for _, path := range n.Files {
		recipe = append(recipe, ingredient("the file "+path, b.Stamps[path]))
	}
	// A source that was presumed on may prove to be laid out otherwise.
	if n.Source != nil && n.Stage.Open != nil && n.Stage.Open.Path != "" {
		recipe = append(recipe, ingredient("the traces of "+n.Label(), fmt.Sprint(n.Stage.Geometry.Shape(), n.Source.Info().LiveTraces)))
	}
	// The stages that lend a grid are not among the inputs.
	if len(n.Stage.Inputs) > len(n.Inputs) {
		recipe = append(recipe, ingredient("the grid of "+n.Spec.Operator, fmt.Sprint(n.Stage.Inputs)))
	}
	return recipe
}

// A file's name need not be UTF-8, and must read back from JSON as it is here.
func ingredient(name, value string) journal.Ingredient {
	return journal.Ingredient{Name: strings.ToValidUTF8(name, "?"), Value: value}
}
