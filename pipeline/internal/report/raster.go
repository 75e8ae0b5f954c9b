package report

import (
	"errors"
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
)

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
