package job

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// layOutSinks makes the sink of each write stage.
func (j *Job) layOutSinks(ctx context.Context) error {
	for _, n := range j.Graph.Nodes {
		write := n.Stage.Write
		if write == nil {
			continue
		}
		// Headers come from the first input that has any.
		roots := sources(n)
		origin := roots[max(slices.IndexFunc(roots, func(root *workflows.Node) bool { return root.Source.Info().Headers != nil }), 0)]
		sink, err := write.Format.Create(ctx, volume.Output{
			Path: write.Path, Geometry: n.Stage.Geometry, Options: write.Options, Origin: origin.Source, Live: live(n),
			Memory: j.indexRoom() / int64(len(j.Workflow.Outputs())), Scratch: nearestFolder(j.scratchParent()),
		})
		if bad := (*volume.DataError)(nil); err != nil && (errors.As(err, &bad) || ctx.Err() != nil) {
			return err
		} else if err != nil {
			return exit.Usagef("%v: %w", n.Position, err)
		}
		j.sinks[n] = sink
		for _, warning := range sink.Info().Warnings {
			j.opts.Log.Warn(n.Position.String() + ": " + warning)
		}
	}
	return nil
}

// outputPath returns the file that a node writes, or "".
func outputPath(n *workflows.Node) string {
	switch {
	case n.Stage.Write != nil:
		return n.Stage.Write.Path
	case n.Stage.Report != nil:
		return n.Stage.Report.Path
	}
	return ""
}

// isFolder reports whether a node writes a volume that is a folder.
func isFolder(n *workflows.Node) bool {
	return n.Stage.Write != nil && n.Stage.Write.Format.Folder != nil
}

// replaceable returns an error if something that is not an earlier output has
// come, since the workflow was checked, to where a node would write.
func replaceable(n *workflows.Node) error {
	path := outputPath(n)
	info, err := os.Stat(path)
	switch {
	case path == "" || errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !isFolder(n) && !info.Mode().IsRegular():
		return exit.Usagef("%s is not an ordinary file; move it away, or write elsewhere", path)
	case isFolder(n) && (!info.IsDir() || !n.Stage.Write.Format.Folder(path) && !isEmpty(path)):
		return exit.Usagef("%s exists and is not a %s store; move it away, or write elsewhere", path, n.Stage.Write.Format.Name)
	}
	return nil
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// ancestry returns a node and all that it depends on, each after its inputs.
func ancestry(n *workflows.Node) (nodes []*workflows.Node) {
	seen := map[*workflows.Node]bool{}
	var visit func(*workflows.Node)
	visit = func(n *workflows.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, input := range n.Inputs {
			visit(input)
		}
		nodes = append(nodes, n)
	}
	visit(n)
	return nodes
}

// sources returns the sources that a node descends from.
func sources(n *workflows.Node) []*workflows.Node {
	return slices.DeleteFunc(ancestry(n), func(n *workflows.Node) bool { return n.Source == nil })
}

// live returns a function that says which traces of a node's result are
// present: those that are present in every source that it descends from.
func live(n *workflows.Node) func(i, j int, dst []bool) error {
	grid := n.Stage.Geometry
	ragged := slices.DeleteFunc(sources(n), func(root *workflows.Node) bool {
		return root.Source.Info().LiveTraces == root.Stage.Geometry.Shape().Traces()
	})
	return func(i, j int, dst []bool) error {
		for place := range dst {
			dst[place] = true
		}
		for _, root := range ragged {
			step := grid.Crossline.Step / root.Stage.Geometry.Crossline.Step
			row := make([]bool, max((len(dst)-1)*step+1, 0))
			inline, crossline := root.Stage.Geometry.Locate(grid, i, j)
			if err := root.Source.Live(inline, crossline, row); err != nil {
				return err
			}
			for place := range dst {
				dst[place] = dst[place] && row[place*step]
			}
		}
		return nil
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
