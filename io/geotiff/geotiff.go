// Package geotiff writes maps as GeoTIFF: plain float32, with a row for each inline
// and NaN where there is no value. A matrix places the pixels, so a turned map is not
// resampled.
package geotiff

import (
	"context"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/mapfile"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

// Format returns the GeoTIFF format, which is only written.
func Format() volume.Format {
	return options.Enforce(volume.Format{
		Name: "GeoTIFF", Extensions: []string{".tif", ".tiff"}, Create: create, Kinds: []volume.Kind{volume.MapKind},
		Options: &volume.Options{Write: []volume.Option{{
			Name: "epsg", Type: volume.IntegerOption, Min: 1024, Max: 32766,
			Doc: "the EPSG code of the projected system that the coordinates are in, such as 23031; none is stated if not given",
		}}},
	})
}

type sink struct {
	header header
	cells  flat.Traces
}

func create(_ context.Context, out volume.Output) (volume.Sink, error) {
	m, err := mapfile.Coordinates(out)
	if err != nil {
		return nil, err
	}
	shape := out.Geometry.Shape()
	h := newHeader(shape[0], shape[1], m, out.Options.Values().Int("epsg"))
	s := &sink{h, flat.Traces{Shape: shape, Type: dtype.Type{Kind: dtype.Float, Size: pixelBytes}, Offset: h.size(), Absent: float32(math.NaN())}}
	if s.Info().Bytes > math.MaxUint32 {
		return nil, fmt.Errorf("%s: %d x %d cells are past the 4 GiB that a TIFF can hold; crop or decimate the map, or write .gri", out.Path, shape[0], shape[1])
	}
	return s, nil
}

func (s *sink) Info() volume.SinkInfo {
	return volume.SinkInfo{Layout: volume.Layout{Buffer: flat.Buffer}, Bytes: s.cells.At(s.cells.Shape[0], 0, 0), Disjoint: true, TakesDrops: true}
}

func (s *sink) Begin(store volume.Store) error { return s.header.write(store) }

func (s *sink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	return 0, s.cells.Write(store, src, buf)
}

func (s *sink) Finish(volume.Store) error { return nil }

func (s *sink) Extent(box volume.Box) (start, end int64) { return s.cells.Extent(box) }

func (s *sink) Close() error { return nil }
