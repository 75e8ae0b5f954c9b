package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/s3"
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

// A raster is a map in a file that ends with its cells: little-endian float32, an
// inline at a time, and NaN where there is no value.
type raster struct {
	s3.File
	geometry volume.Geometry
	start    int64
}

// rasterCells is how many are read at once.
const rasterCells = 4096

func openRaster(path string, g volume.Geometry) (volume.Source, error) {
	file, err := s3.Open(path)
	if err != nil {
		return nil, err
	}
	stat, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return raster{file, g, stat.Size() - int64(arrow.Float32SizeBytes)*g.Shape().Traces()}, nil
}

func (r raster) Info() volume.Info {
	return volume.Info{Geometry: r.geometry, LiveTraces: r.geometry.Shape().Traces(), Layout: volume.Layout{Buffer: arrow.Float32SizeBytes * rasterCells}}
}

// each calls f with the value of each cell of a box.
func (r raster) each(box volume.Box, buf []byte, f func(i, j int, value float32, present bool)) error {
	for part := range box.Tiles(volume.Shape{1, rasterCells, 1}) {
		i, j, row := part.Min[0], part.Min[1], buf[:arrow.Float32SizeBytes*part.Shape()[1]]
		if _, err := r.ReadAt(row, r.start+int64(arrow.Float32SizeBytes)*(int64(i)*int64(r.geometry.Crossline.Count)+int64(j))); err != nil {
			return err
		}
		for n, value := range arrow.Float32Traits.CastFromBytes(row) {
			f(i, j+n, value, !math.IsNaN(float64(value)))
		}
	}
	return nil
}

func (r raster) Read(dst volume.Block, buf []byte) error {
	return r.each(dst.Box(), buf, func(i, j int, value float32, present bool) {
		dst.Trace(i, j)[0] = value
		if dst.SetLive(i, j, true); !present {
			dst.SetAbsent(i, j)
		}
	})
}

func (r raster) Live(i, from int, dst []bool) error {
	box := volume.Box{Min: [3]int{i, from, 0}, Max: [3]int{i + 1, from + len(dst), 1}}
	return r.each(box, make([]byte, arrow.Float32SizeBytes*min(len(dst), rasterCells)), func(_, j int, _ float32, present bool) { dst[j-from] = present })
}
