package horizon

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/gridding"
)

// A source is a horizon that has been put on a grid.
type source struct {
	info   volume.Info
	raster *gridding.Raster
}

// rowCells is how many cells are read at once.
const rowCells = 4096

func (s *source) Info() volume.Info { return s.info }

func (s *source) Close() error { return s.raster.Close() }

func (s *source) Read(dst volume.Block, buf []byte) error {
	for part := range dst.Box().Tiles(volume.Shape{1, rowCells, 1}) {
		i, j := part.Min[0], part.Min[1]
		row := arrow.Float32Traits.CastFromBytes(buf)[:part.Shape()[1]]
		if err := s.raster.Read(i, j, row); err != nil {
			return err
		}
		for n, v := range row {
			if math.IsNaN(float64(v)) {
				dst.SetAbsent(i, j+n)
			} else {
				dst.Trace(i, j+n)[0] = v
				dst.SetLive(i, j+n, true)
			}
		}
	}
	return nil
}

func (s *source) Live(i, j int, dst []bool) error {
	buf := make([]float32, min(len(dst), rowCells))
	for done := 0; done < len(dst); done += len(buf) {
		row := buf[:min(len(buf), len(dst)-done)]
		if err := s.raster.Read(i, j+done, row); err != nil {
			return err
		}
		for n, v := range row {
			dst[done+n] = !math.IsNaN(float64(v))
		}
	}
	return nil
}
