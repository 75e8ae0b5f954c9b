package job

import (
	"context"
	"errors"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/staging"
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
		sink, err := newSink(ctx, write.Format, origin.Edits, volume.Output{
			Path: write.Path, Geometry: n.Stage.Geometry, Options: write.Options,
			Origin: origin.Source, Under: origin.Under, Beyond: lineage.Widens(n), Live: lineage.Live(n), Full: lineage.Full(n),
			Drops: !lineage.Exact(n), Listing: n.Listing, History: lineage.History(n),
			Memory: j.indexRoom() / int64(len(j.Workflow.Outputs())), Scratch: j.scratch.Nearby(),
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

// newSink returns the format's own sink, unless the output must wait for the whole result.
func newSink(ctx context.Context, format volume.Format, edits []volume.HeaderEdit, out volume.Output) (volume.Sink, error) {
	if format.NewEncoder != nil {
		encoder, err := format.NewEncoder(ctx, out)
		if err != nil {
			return nil, err
		}
		return staging.NewSink(out.Geometry, encoder), nil
	}
	layOut := func(ctx context.Context, out volume.Output) (volume.Sink, error) {
		return segy.CreateEdited(ctx, format, out, edits)
	}
	sink, err := layOut(ctx, out)
	if err != nil || !out.Drops || sink.Info().TakesDrops {
		return sink, err
	}
	replay := &staging.Replay{Output: out, Create: layOut, Draft: sink.Info(), Folder: format.Folder != nil}
	return staging.NewSink(out.Geometry, replay), sink.Close()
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
