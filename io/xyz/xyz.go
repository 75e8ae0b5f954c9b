// Package xyz writes maps as text, with a row for each cell that has a value.
package xyz

import (
	"context"
	"strconv"

	"github.com/seispipe/pipe/io/internal/mapfile"
	"github.com/seispipe/pipe/io/volume"
)

// About the bytes of a row's x, y and z, and of its line numbers.
const pointBytes, linesBytes = 34, 12

// Format returns the .xyz format: x, y and z between blanks.
func Format() volume.Format {
	return mapfile.Format("XYZ", ".xyz", func(out volume.Output) (volume.Encoder, error) {
		_, err := mapfile.Coordinates(out)
		return points{out.Geometry}, err
	})
}

// CSV returns the .csv format: inline, crossline, x, y and z under their names. For a
// map without coordinates, x and y are empty.
func CSV() volume.Format {
	return mapfile.Format("CSV", ".csv", func(out volume.Output) (volume.Encoder, error) { return table{out.Geometry}, nil })
}

type points struct{ grid volume.Geometry }

func (p points) Info() volume.EncoderInfo { return info(p.grid, pointBytes) }

func (p points) Encode(_ context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	return mapfile.Stream(dst, src, buf, nil, 1, func(row []byte, c mapfile.Cell) []byte {
		if !c.Present {
			return row
		}
		return append(mapfile.AppendValue(appendPlace(row, &p.grid.Map, c, ' '), c.Value), '\n')
	})
}

type table struct{ grid volume.Geometry }

func (t table) Info() volume.EncoderInfo { return info(t.grid, linesBytes+pointBytes) }

func (t table) Encode(_ context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	placed := t.grid.Map != volume.Map{}
	return mapfile.Stream(dst, src, buf, []byte("inline,crossline,x,y,z\n"), 1, func(row []byte, c mapfile.Cell) []byte {
		if !c.Present {
			return row
		}
		row = append(strconv.AppendInt(row, int64(t.grid.Inline.At(c.I)), 10), ',')
		row = append(strconv.AppendInt(row, int64(t.grid.Crossline.At(c.J)), 10), ',')
		if placed {
			row = appendPlace(row, &t.grid.Map, c, ',')
		} else {
			row = append(row, ",,"...)
		}
		return append(mapfile.AppendValue(row, c.Value), '\n')
	})
}

func info(g volume.Geometry, rowBytes int64) volume.EncoderInfo {
	return volume.EncoderInfo{Bytes: rowBytes * g.Shape().Traces(), Buffer: mapfile.Buffer(g)}
}

func appendPlace(row []byte, m *volume.Map, c mapfile.Cell, separator byte) []byte {
	x, y := m.At(c.I, c.J)
	row = append(mapfile.AppendCoordinate(row, x), separator)
	return append(mapfile.AppendCoordinate(row, y), separator)
}
