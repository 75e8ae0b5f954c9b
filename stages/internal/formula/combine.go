package formula

import (
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func combine() stages.Operator {
	return stages.Operator{
		Name:    "combine",
		Family:  family,
		Summary: "Combine several results sample by sample",
		Doc: "Combines the input with those of `with`, in that order. `value_at_max` and `value_at_min` give the one of " +
			"`values` that belongs to the greatest or the least, and the first on a tie. A [loop](workflows.md#loops) " +
			"takes `combine` too, for the results of its rounds.",
		Needs: "one sample",
		Grid:  stages.SameGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "by", Doc: "what to give", Kind: stages.Text, Default: "sum", Choices: []string{"sum", "mean", "max", "min", "value_at_max", "value_at_min"}},
			{Name: "with", Doc: "the other results", Kind: stages.Result, Count: stages.Any, Takes: stages.Volumes | stages.Maps, Fit: stages.OneGrid},
			{Name: "values", Doc: "a number for the input, and one for each of the others; units are read as in `expr`", Kind: stages.Text, Count: stages.Any},
		},
		Check: func(a *stages.Args) error {
			_, err := labels(a, "")
			return err
		},
		Build: buildCombine,
	}
}

// labels returns the values that stand for the inputs, if the stage gives those.
func labels(a *stages.Args, axis volume.Unit) (numbers []float64, err error) {
	texts, inputs := a.Texts("values"), 1+len(a.Texts("with"))
	if !strings.HasPrefix(a.Text("by"), "value_at_") {
		return nil, nil
	}
	if len(texts) != inputs {
		return nil, a.Errorf("values", "%s needs one for each of the %d results, not %d", a.Text("by"), inputs, len(texts))
	}
	for _, text := range texts {
		number, ok := inUnits(text, axis)
		if !ok {
			return nil, a.Errorf("values", "%s gives a number, and %q is not one", a.Text("by"), text)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func buildCombine(s *stages.Stage, a *stages.Args) error {
	numbers, err := labels(a, s.Geometry.Samples.Unit)
	if err != nil {
		return err
	}
	g, by := newGraph(), a.Text("by")
	join := strings.TrimPrefix(by, "value_at_")
	if by == "sum" || by == "mean" {
		join = "+"
	}
	total, label := g.input(s, 0), g.constant(0)
	if numbers != nil {
		label = g.constant(numbers[0])
	}
	for n := 1; n < len(s.Inputs); n++ {
		next := g.apply(join, total, g.input(s, n))
		if numbers != nil {
			label = g.apply("where", g.apply("==", next, total), label, g.constant(numbers[n]))
		}
		total = next
	}
	if by == "mean" {
		total = g.apply("/", total, g.constant(float64(len(s.Inputs))))
	} else if numbers != nil {
		total = label
	}
	g.addStep(s, total, "combine")
	return nil
}
