package job

import (
	"context"
	"errors"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// layOutSinks makes the sink of each write stage.
func (j *Job) layOutSinks(ctx context.Context) error {
	j.sinks = map[*workflows.Node]volume.Sink{}
	for _, n := range j.Graph.Nodes {
		write := n.Stage.Write
		if write == nil {
			continue
		}
		origin := lineage.Origin(n)
		sink, err := create(ctx, write.Format, origin.Edits, volume.Output{
			Path: write.Path, Geometry: n.Stage.Geometry, Options: write.Options,
			Origin: origin.Source, Under: origin.Under, Beyond: lineage.Widens(n), Live: lineage.Live(n), Full: lineage.Full(n),
			History: lineage.History(n),
			Memory:  j.indexRoom() / int64(len(j.Workflow.Outputs())), Scratch: j.scratch.Nearby(),
		})
		if err != nil && (errors.As(err, new(*volume.DataError)) || ctx.Err() != nil) {
			return err
		} else if err != nil {
			return exit.Usagef("%v: %w", n.Position, err)
		}
		j.sinks[n] = sink
		volume.Shed(origin.Source)
		for _, warning := range sink.Info().Warnings {
			j.opts.Log.Warn(n.Position.String() + ": " + warning)
		}
	}
	return nil
}

// shed drops the codecs of the sources and sinks, which only a pass has room for.
// A sink may have read headers from a source that its pass does not list.
func (j *Job) shed() {
	for _, n := range j.Graph.Nodes {
		volume.Shed(n.Source)
	}
	for _, sink := range j.sinks {
		volume.Shed(sink)
	}
}

// describe returns what the planner must know of the volume that a node reads
// or writes, short of its costs.
func (j *Job) describe(n *workflows.Node) planner.Storage {
	if n.Source != nil {
		info := n.Source.Info()
		return planner.Storage{Layout: info.Layout, Resident: info.Resident}
	}
	if sink := j.sinks[n]; sink != nil {
		info := sink.Info()
		return planner.Storage{Layout: info.Layout, Resident: info.Resident, Bytes: info.Bytes}
	}
	return planner.Storage{}
}
