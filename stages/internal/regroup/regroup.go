// Package regroup holds the stages that work on gathers by their headers alone.
package regroup

import (
	"context"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

const family = "Gathers"

// Operators returns the operators of this package.
func Operators() []stages.Operator { return []stages.Operator{sortOperator(), bin(), fold()} }

// Within makes a stage of a regrouping that leaves each trace in its gather.
func Within(s *stages.Stage, how segy.Regrouping) {
	words := s.Geometry.Shape()[2]
	derive(s, how, func(box volume.Box) volume.Box {
		box.Min[2], box.Max[2] = 0, words
		return box
	})
}

// across makes a stage of a regrouping whose gathers may draw on any others.
func across(s *stages.Stage, how segy.Regrouping) {
	all := s.Geometry.Shape().Box()
	derive(s, how, func(volume.Box) volume.Box { return all })
}

func derive(s *stages.Stage, how segy.Regrouping, needs func(volume.Box) volume.Box) {
	var made *segy.Regrouped
	s.Relist = func(ctx context.Context, in *volume.Listing, opts volume.ReadOptions) (_ *volume.Listing, err error) {
		if made, err = segy.Regroup(ctx, s.Inputs[0], in, how, opts); err != nil {
			return nil, err
		}
		s.Geometry = made.Geometry
		return made.Listing, nil
	}
	s.Derive = &stages.Derive{
		Reads: []stages.Field{stages.Input},
		Needs: func(_ int, box volume.Box) volume.Box { return needs(box) },
		Open:  func(inputs []volume.Source) (volume.Source, error) { return made.Open(inputs[0]) },
	}
}

func sortOperator() stages.Operator {
	return stages.Operator{
		Name:    "sort",
		Called:  []string{"susort", "regroup", "cdp_sort"},
		Family:  family,
		Summary: "Regroup traces by CMP, shot or receiver",
		Doc: "Each gather runs by rising signed offset, and equal offsets keep the file's order. CMP gathers lie on the grid of " +
			"their inline and crossline or CDP numbers; shots and receivers lie along one line, numbered from 1. After `read` it " +
			"takes the traces straight from the file; after a stage that computes, they wait in scratch.",
		Needs: "the trace headers",
		Takes: stages.Gathers,
		Grid:  stages.NewGrid,
		Params: []stages.Param{
			{Name: "by", Kind: stages.Text, Required: true, Choices: []string{"cmp", "shot", "receiver"}, Doc: "what the traces of a gather share"},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			across(s, segy.Sort(volume.Grouping(a.Text("by"))))
			return nil
		},
	}
}
