package formula

import (
	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/regroup"
)

func selectTraces() stages.Operator {
	condition := func(a *stages.Args, unit volume.Unit) (volume.Assignment, error) {
		f, err := parseWords(a.Text("where"), scope{param: a.Param, unit: unit})
		if err != nil {
			return volume.Assignment{}, a.Errorf("where", "%w", err)
		}
		return volume.Assignment{Expression: a.Text("where"), Reads: f.names, Compile: f.overWords}, nil
	}
	return stages.Operator{
		Name:    "select",
		Called:  []string{"suwind", "kill_traces", "edit_traces"},
		Family:  "Gathers",
		Summary: "Keep the traces whose header words satisfy an expression",
		Doc: "The expression is over the raw words that `headers` names, and the params: `channel != 7 and abs(offset) < 2300`. " +
			"The other traces leave their gathers and are not written; after `read` their samples are not even decoded. " +
			"The grid stays as it is. It is an error if no trace is left.",
		Needs:  "the trace headers",
		Takes:  stages.Gathers,
		Grid:   stages.SameGrid,
		Params: []stages.Param{{Name: "where", Kind: stages.Expression, Required: true, Doc: "the condition"}},
		Uses: func(a *stages.Args) ([]string, error) { // no results, but this keeps the params that it reads
			_, err := condition(a, "")
			return nil, err
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			formula, err := condition(a, s.Geometry.Samples.Unit)
			regroup.Within(s, segy.Select(formula))
			return err
		},
	}
}
