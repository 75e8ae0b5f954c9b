package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

// Reader returns a source operator, with no parameters, that reads back what a write
// stored. It supplies what the format may not keep.
func (o *Output) Reader(r stages.Registry) stages.Operator {
	return stages.Operator{Name: "written", Source: true, Build: func(s *stages.Stage, _ *stages.Args) error {
		built, err := readBack(r, o.Node)
		if err != nil {
			return err
		}
		open := *built.Open
		open.Source = func(ctx context.Context, opts volume.ReadOptions) (volume.Source, error) {
			source, err := built.Open.Source(ctx, opts)
			if unit := o.Stage.Geometry.LengthUnit; err == nil && source.Info().Geometry.LengthUnit != unit {
				source = withUnit{source, unit}
			}
			return source, err
		}
		s.Open = &open
		return nil
	}}
}

// withUnit is a source with the unit of its coordinates, for which Seismic Unix has no place.
type withUnit struct {
	volume.Source
	unit volume.Unit
}

func (w withUnit) Info() volume.Info {
	info := w.Source.Info()
	info.Geometry.LengthUnit = w.unit
	return info
}

func readBack(r stages.Registry, n *workflows.Node) (*stages.Stage, error) {
	g, write := n.Stage.Geometry, n.Stage.Write
	is := func(extension string) bool { return slices.Contains(write.Format.Extensions, extension) }
	args := map[string]any{"path": write.Path}
	switch {
	case g.Kind == volume.MapKind && (is(".npy") || is(".tif")):
		return &stages.Stage{Open: &stages.Open{Path: write.Path, Source: func(context.Context, volume.ReadOptions) (volume.Source, error) {
			return openRaster(write.Path, g)
		}}}, nil
	case g.Kind == volume.MapKind && write.Format.Open == nil:
		// Nothing is left to be inferred, since the values need not be like a horizon's.
		args["negate"], args["unit"] = false, string(g.Samples.Unit)
		if g.Samples.Unit == "" {
			delete(args, "unit")
		}
		if is(".xyz") {
			args["columns"] = []any{"x", "y", "z"}
		} else if is(".csv") {
			args["columns"] = []any{"inline", "crossline", "skip", "skip", "z"}
		}
		return builtin.Registry().Build(stages.Spec{Operator: "horizon", Args: args}, g)
	}
	args["nonfinite"], args["format"] = "zero", write.Format.Extensions[0][1:]
	if s := g.Samples; g.Kind != volume.MapKind {
		args["sample_interval"], args["first_sample"] = fmt.Sprint(s.Interval, s.Unit), fmt.Sprint(s.First, s.Unit)
	}
	if g.Kind == volume.GatherKind && (is(".sgy") || is(".su")) {
		args["gathers"] = string(g.Gathers.By)
	}
	// The words that hold the lines stay where they were only in a file of the same kind.
	if e := originOf(n); g.Kind == volume.VolumeKind && e.InlineByte > 0 && e.CrosslineByte > 0 && (e.SeismicUnix && is(".su") || !e.SeismicUnix && is(".sgy")) {
		args["inline_byte"], args["inline_width"] = float64(e.InlineByte), float64(e.InlineWidth)
		args["crossline_byte"], args["crossline_width"] = float64(e.CrosslineByte), float64(e.CrosslineWidth)
	}
	return r.Build(stages.Spec{Operator: "read", Args: args})
}

// originOf describes the trace headers that a node's result carries, if it has any.
func originOf(n *workflows.Node) volume.HeaderEncoding {
	for len(n.Inputs) > 0 && n.Stage.Derive == nil {
		n = n.Inputs[0]
	}
	if n.Source == nil || n.Source.Info().Headers == nil {
		return volume.HeaderEncoding{}
	}
	return n.Source.Info().Headers.Encoding()
}
