package job

import (
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// presumptions returns a note for each input that has not been scanned. A ragged one must be
// read whole: a trace that seems absent may lie out of order, where only that would find it.
func (j *Job) presumptions() (notes []string, _ error) {
	for _, n := range j.Graph.Nodes {
		if n.Source == nil || !n.Source.Info().Presumed {
			continue
		}
		if info := n.Source.Info(); info.LiveTraces < info.Geometry.Shape().Traces() && slices.ContainsFunc(j.Graph.Nodes, maySkipTraces) {
			return nil, fmt.Errorf("%s is ragged, and may be read only in part: %w", n.Label(), volume.ErrPresumed)
		}
		notes = append(notes, n.Label()+" is taken for a sorted grid from a few of its headers; the rest are checked as they are read")
	}
	return notes, nil
}

func maySkipTraces(n *workflows.Node) bool {
	s := n.Stage
	return s.Derive != nil || s.Select != nil && s.Geometry.Shape().Traces() < s.Inputs[0].Shape().Traces()
}
