package zmap

import (
	"context"
	"fmt"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/mapfile"
	"github.com/seispipe/pipe/io/volume"
)

const (
	fieldWidth    = 20
	valuesPerLine = 4
	null          = "1.0E+30"
	blanks        = "                    "
)

// Format returns the .zmap format, which is only written. [ReadHeader] reads it.
func Format() volume.Format {
	return mapfile.Format("ZMAP+", ".zmap", func(out volume.Output) (volume.Encoder, error) {
		n, err := nodesOf(out)
		return encoder{n, out.Geometry}, err
	})
}

type encoder struct {
	nodes
	grid volume.Geometry
}

func (e encoder) header() []byte {
	east, south := e.west+float64(e.nx-1)*e.dx, e.north-float64(e.ny-1)*e.dy
	return fmt.Appendf(nil, "! Written by pipe. The nodes lie on the limits.\n@map, GRID, %d\n%d, %s, , 7, 1\n%d, %d, %.6f, %.6f, %.6f, %.6f\n0.0, 0.0, 0.0\n@\n",
		valuesPerLine, fieldWidth, null, e.ny, e.nx, e.west, east, south, e.north)
}

// offset returns where a node starts, counted from the first. Each column starts a line.
func (e encoder) offset(column, row int) int64 {
	columnBytes := int64(fieldWidth*e.ny + (e.ny+valuesPerLine-1)/valuesPerLine)
	return int64(column)*columnBytes + int64(fieldWidth*row+row/valuesPerLine)
}

func (e encoder) Info() volume.EncoderInfo {
	info := volume.EncoderInfo{Bytes: int64(len(e.header())) + e.offset(e.nx, 0), Buffer: mapfile.Buffer(e.grid)}
	if e.resampled {
		info.Warnings = []string{fmt.Sprintf("ZMAP+ cannot be turned, so the map is resampled to %d x %d nodes, %.4g apart; "+
			".irap, .gri and .tif keep its own", e.nx, e.ny, e.dx)}
	}
	return info
}

// Encode works in tiles, since a turned column crosses the whole map.
func (e encoder) Encode(_ context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	header := e.header()
	if _, err := dst.WriteAt(header, 0); err != nil {
		return err
	}
	window, buf := mapfile.NewWindow(src, buf)
	var text []byte
	for tile := range (volume.Shape{e.nx, e.ny, 1}).Box().Tiles(e.tile()) {
		if err := window.Load(e.reach(tile)); err != nil {
			return err
		}
		for column := tile.Min[0]; column < tile.Max[0]; column++ {
			out := flat.NewWriter(dst, int64(len(header))+e.offset(column, tile.Min[1]), buf)
			for row := tile.Min[1]; row < tile.Max[1]; row++ {
				if v, present := e.value(window, column, row); present {
					text = mapfile.AppendValue(append(text[:0], blanks...), v)
				} else {
					text = append(text[:0], blanks+null...)
				}
				start := len(text) - fieldWidth
				if (row+1)%valuesPerLine == 0 || row+1 == e.ny {
					text = append(text, '\n')
				}
				out.Put(text[start:])
			}
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}
