package zarr

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/volume"
)

const (
	// companionBytes bounds a chunk of an array other than the samples.
	companionBytes = 512 << 10
	// companionWidth bounds its crosslines, so that a small part of a survey
	// lies in few chunks.
	companionWidth = 512
)

// axisVariables returns the coordinates of the three dimensions.
func axisVariables(g volume.Geometry, dimensions []string) []*variable {
	lines := func(name string, l volume.Lines) *variable {
		return list(name, name, dtype.Type{Kind: dtype.Signed, Size: 8}, l.Count, func(n int, dst []byte) {
			binary.LittleEndian.PutUint64(dst, uint64(l.At(n)))
		})
	}
	vertical := list(dimensions[2], dimensions[2], dtype.Type{Kind: dtype.Float, Size: 8}, g.Samples.Count, func(n int, dst []byte) {
		binary.LittleEndian.PutUint64(dst, math.Float64bits(g.Samples.At(n)))
	})
	vertical.attributes = object{"units": g.Samples.Unit}
	return []*variable{lines(dimensions[0], g.Inline), lines(dimensions[1], g.Crossline), vertical}
}

// list returns an array of one dimension.
func list(name, dimension string, typ dtype.Type, count int, element func(n int, dst []byte)) *variable {
	return &variable{
		name: name, dimensions: []string{dimension}, typ: typ,
		shape: volume.Shape{count, 1, 1}, chunk: volume.Shape{even(count, companionBytes/typ.Size), 1, 1},
		row: func(n, _, _ int, dst []byte) error {
			element(n, dst)
			return nil
		},
	}
}

// perTrace returns an array of depth elements for each trace.
func perTrace(name string, g volume.Geometry, typ dtype.Type, depth int, row func(i, j, count int, dst []byte) error) *variable {
	shape, traceBytes := volume.Shape{g.Inline.Count, g.Crossline.Count, depth}, depth*typ.Size
	width := even(shape[1], min(companionBytes/traceBytes, max(companionWidth, companionBytes/traceBytes/shape[0])))
	return &variable{
		name: name, dimensions: []string{"inline", "crossline"}, typ: typ, row: row,
		shape: shape, chunk: volume.Shape{even(shape[0], companionBytes/traceBytes/width), width, depth},
	}
}

func maskVariable(out volume.Output) *variable {
	return perTrace(maskName, out.Geometry, dtype.Type{Kind: dtype.Bool, Size: 1}, 1, func(i, j, count int, dst []byte) error {
		var live [companionWidth]bool
		for at := 0; at < count; at += len(live) {
			part := live[:min(len(live), count-at)]
			if err := out.Live(i, j+at, part); err != nil {
				return err
			}
			for n, present := range part {
				if present {
					dst[at+n] = 1
				}
			}
		}
		return nil
	})
}

// maskOf returns a mask that takes its rows from a block.
func maskOf(src volume.Block, mask variable) *variable {
	mask.row = func(i, j, count int, dst []byte) error {
		for n := range count {
			if src.Live(i, j+n) {
				dst[n] = 1
			}
		}
		return nil
	}
	return &mask
}

func mapVariables(g volume.Geometry) (variables []*variable) {
	for c, name := range []string{eastingName, northingName} {
		variables = append(variables, perTrace(name, g, dtype.Type{Kind: dtype.Float, Size: 8}, 1, func(i, j, count int, dst []byte) error {
			for n := range count {
				x, y := g.Map.At(i, j+n)
				binary.LittleEndian.PutUint64(dst[8*n:], math.Float64bits([2]float64{x, y}[c]))
			}
			return nil
		}))
	}
	return variables
}

// headerVariables are never compressed, so that the writer of a SEG-Y file can
// fetch the headers of a few traces without decoding a chunk each time.
func headerVariables(g volume.Geometry, h volume.Headers) []*variable {
	octet := dtype.Type{Kind: dtype.Unsigned, Size: 1}
	raw := perTrace(traceHeaderName, g, octet, h.Encoding().TraceBytes, func(i, j, _ int, dst []byte) error {
		return h.Traces(i, j, dst)
	})
	raw.dimensions = append(raw.dimensions, "trace_header_byte")
	variables := []*variable{raw, perTrace(positionName, g, dtype.Type{Kind: dtype.Signed, Size: 8}, 1, func(i, j, _ int, dst []byte) error {
		return h.Positions(i, j, arrow.Int64Traits.CastFromBytes(dst))
	})}
	if file := h.File(); len(file) > 0 {
		variables = append(variables, list(fileHeaderName, "file_header_byte", octet, len(file), func(n int, dst []byte) { dst[0] = file[n] }))
	}
	return variables
}
