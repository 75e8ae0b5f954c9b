package irap

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/mapfile"
	"github.com/seispipe/pipe/io/volume"
)

const (
	asciiNull     = "9999900.0"
	binaryNull    = 1e30
	valuesPerLine = 6
	// tolerance is how far a node may lie from its trace, in bins.
	tolerance = 0.1
)

// ASCII returns the .irap format, which is only written. [NewReader] reads it.
func ASCII() volume.Format {
	return mapfile.Format("IRAP ASCII", ".irap", func(out volume.Output) (volume.Encoder, error) {
		n, err := nodesOf(out)
		return asciiEncoder{n}, err
	})
}

// Binary returns the .gri format, which is only written. [NewReader] reads it.
func Binary() volume.Format {
	return mapfile.Format("IRAP binary", ".gri", func(out volume.Output) (volume.Encoder, error) {
		n, err := nodesOf(out)
		return binaryEncoder{n}, err
	})
}

// nodes are the cells of a map, in IRAP's terms.
type nodes struct {
	grid                  volume.Geometry
	first                 int // the map's axis that is IRAP's first
	nx, ny                int
	x0, y0, dx, dy, angle float64
}

func nodesOf(out volume.Output) (nodes, error) {
	m, err := mapfile.Coordinates(out)
	if err != nil {
		return nodes{}, err
	}
	n, u, v := nodes{grid: out.Geometry, x0: m.Origin[0], y0: m.Origin[1]}, m.Inline, m.Crossline
	if mapfile.Cross(u, v) < 0 { // the second axis must be anticlockwise from the first
		n.first, u, v = 1, v, u
	}
	n.nx, n.ny = n.grid.Shape()[n.first], n.grid.Shape()[1-n.first]
	n.dx, n.angle = math.Hypot(u[0], u[1]), math.Mod(math.Atan2(u[1], u[0])*180/math.Pi+360, 360)
	n.dy = mapfile.Cross(u, v) / n.dx
	if skew := math.Abs(u[0]*v[0]+u[1]*v[1]) / n.dx * float64(n.ny-1) / mapfile.Bin(m); skew > tolerance {
		return n, fmt.Errorf("%s: IRAP's axes are at right angles and the map's are not, which would move its far corner by %.2f bins; "+
			"write .xyz, .tif or .zmap instead", out.Path, skew)
	}
	return n, nil
}

// limits returns the far ends of the axes, as if they were not turned.
func (n nodes) limits() (x1, y1 float64) {
	return n.x0 + float64(n.nx-1)*n.dx, n.y0 + float64(n.ny-1)*n.dy
}

func (n nodes) info(valueBytes int64) volume.EncoderInfo {
	return volume.EncoderInfo{Bytes: valueBytes * n.grid.Shape().Traces(), Buffer: mapfile.Buffer(n.grid)}
}

type asciiEncoder struct{ nodes }

func (e asciiEncoder) Info() volume.EncoderInfo {
	const valueBytes = 12
	return e.info(valueBytes)
}

func (e asciiEncoder) Encode(_ context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	x1, y1 := e.limits()
	header := fmt.Appendf(nil, "%d %d %.9f %.9f\n%.6f %.6f %.6f %.6f\n%d %.9f %.6f %.6f\n0 0 0 0 0 0 0\n",
		mark, e.ny, e.dx, e.dy, e.x0, x1, e.y0, y1, e.nx, e.angle, e.x0, e.y0)
	done, all := int64(0), e.grid.Shape().Traces()
	return mapfile.Stream(dst, src, buf, header, e.first, func(text []byte, c mapfile.Cell) []byte {
		if c.Present {
			text = mapfile.AppendValue(text, c.Value)
		} else {
			text = append(text, asciiNull...)
		}
		if done++; done%valuesPerLine == 0 || done == all {
			return append(text, '\n')
		}
		return append(text, ' ')
	})
}

type binaryEncoder struct{ nodes }

const wordBytes = 4

func (e binaryEncoder) Info() volume.EncoderInfo {
	info := e.info(wordBytes)
	info.Bytes += 2 * wordBytes * int64(e.ny)
	if moved := math.Hypot(float64(float32(e.x0))-e.x0, float64(float32(e.y0))-e.y0); moved > tolerance*min(e.dx, e.dy) {
		info.Warnings = []string{fmt.Sprintf("binary IRAP rounds the origin, which moves this map by %.2g; .irap does not", moved)}
	}
	return info
}

func (e binaryEncoder) Encode(_ context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	x1, y1 := e.limits()
	header := appendRecord(nil, []int{mark, e.ny}, e.x0, x1, e.y0, y1, e.dx, e.dy)
	header = appendRecord(header, []int{e.nx}, e.angle, e.x0, e.y0)
	header = appendRecord(header, make([]int, 7))
	length := uint32(wordBytes * e.nx)
	return mapfile.Stream(dst, src, buf, header, e.first, func(data []byte, c mapfile.Cell) []byte {
		along := [2]int{c.I, c.J}[e.first]
		if along == 0 {
			data = binary.BigEndian.AppendUint32(data, length)
		}
		if !c.Present {
			c.Value = binaryNull
		}
		if data = binary.BigEndian.AppendUint32(data, math.Float32bits(c.Value)); along == e.nx-1 {
			data = binary.BigEndian.AppendUint32(data, length)
		}
		return data
	})
}

func appendRecord(dst []byte, integers []int, reals ...float64) []byte {
	length := uint32(wordBytes * (len(integers) + len(reals)))
	dst = binary.BigEndian.AppendUint32(dst, length)
	for _, v := range integers {
		dst = binary.BigEndian.AppendUint32(dst, uint32(v))
	}
	for _, v := range reals {
		dst = binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v)))
	}
	return binary.BigEndian.AppendUint32(dst, length)
}
