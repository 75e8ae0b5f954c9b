package zarr

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/volume"
)

const (
	offsetName = "offset"
	foldName   = "fold"
	// gatherChunkBytes bounds the default storage chunk, unless one gather is larger.
	gatherChunkBytes = 1 << 20
)

// A gatherSink writes arrays over [inline, crossline, fold], whose chunks all hold the
// same whole gathers.
type gatherSink struct {
	sink
	geometry volume.Geometry
	arrays   []traceArray
}

// A traceArray has some elements for each trace of a gather.
type traceArray struct {
	*variable
	// put copies those of trace n to dst.
	put func(dst []byte, g volume.Gather, n int)
}

func newGatherSink(out volume.Output) (*gatherSink, error) {
	g, l := out.Geometry, out.Listing
	if l == nil {
		return nil, errors.New("the source of these gathers does not list its traces; write .npy instead")
	}
	d, err := carry.DescribeGathers(g, l)
	if err != nil {
		return nil, err
	}
	shape, fold := g.Stacked().Shape(), g.Gathers.Fold
	shape[2] *= fold
	asked := cmp.Or(out.Options.Chunks, volume.Shape{1, even(shape[1], gatherChunkBytes/arrow.Float32SizeBytes/shape[2])})
	chunk, err := chooseChunk(shape, volume.Shape{asked[0], asked[1], shape[2]})
	if err != nil {
		return nil, err
	}
	s := &gatherSink{geometry: g}
	add := func(name string, typ dtype.Type, dimension string, depth int, put func([]byte, volume.Gather, int)) *variable {
		v := &variable{
			name: name, dimensions: []string{"inline", "crossline", foldName}, typ: typ,
			shape: volume.Shape{shape[0], shape[1], fold * depth}, chunk: volume.Shape{chunk[0], chunk[1], fold * depth},
		}
		if dimension != "" {
			v.dimensions, v.depth = append(v.dimensions, dimension), depth
		}
		s.arrays = append(s.arrays, traceArray{v, put})
		return v
	}
	float, vertical := dtype.Type{Kind: dtype.Float, Size: 4}, "time"
	if g.Samples.Unit != volume.Milliseconds {
		vertical = "depth"
	}
	s.samples = add(samplesName, float, vertical, g.Samples.Count, func(dst []byte, g volume.Gather, n int) {
		copy(dst, arrow.Float32Traits.CastToBytes(g.Trace(n)))
	})
	s.samples.compress, s.samples.attributes = out.Options.Compression == "zstd", object{"coordinates": offsetName}
	add(maskName, dtype.Type{Kind: dtype.Bool, Size: 1}, "", 1, func(dst []byte, _ volume.Gather, _ int) { dst[0] = 1 })
	add(offsetName, float, "", 1, func(dst []byte, g volume.Gather, n int) {
		binary.LittleEndian.PutUint32(dst, math.Float32bits(g.Offset(n)))
	}).attributes = object{"units": g.Gathers.OffsetUnit}
	add(positionName, dtype.Type{Kind: dtype.Signed, Size: 8}, "", 1, func(dst []byte, g volume.Gather, n int) {
		binary.LittleEndian.PutUint64(dst, uint64(g.ID(n)))
	})
	s.lists = axisVariables(g, []string{"inline", "crossline", vertical})
	if d.Encoding != nil {
		octet := dtype.Type{Kind: dtype.Unsigned, Size: 1}
		add(traceHeaderName, octet, "trace_header_byte", d.Encoding.TraceBytes, func(dst []byte, g volume.Gather, n int) { copy(dst, g.Header(n)) })
		if len(l.File) > 0 {
			s.lists = append(s.lists, list(fileHeaderName, "file_header_byte", octet, len(l.File), func(n int, dst []byte) { dst[0] = l.File[n] }))
		}
	}
	if g.Map != (volume.Map{}) {
		s.companions, s.samples.attributes["coordinates"] = mapVariables(g), offsetName+" "+eastingName+" "+northingName
	}
	all := slices.Concat(s.lists, s.companions)
	for _, a := range s.arrays {
		all = append(all, a.variable)
	}
	s.metadata, err = metadataFiles(d, all)
	s.measure(all)
	s.info.Layout.Grain[2], s.info.Warnings = g.Shape()[2], carry.LeftOut(l)
	return s, err
}

func (s *gatherSink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	for _, v := range s.companions {
		if err := s.writeRows(store, v, src.Box(), buf); err != nil {
			return 0, err
		}
	}
	for _, a := range s.arrays {
		err := a.chunksFrom(src.Box(), func(chunk volume.Box) error {
			if !s.pack(buf[:a.chunkBytes()], a, src, chunk) && a.name != maskName {
				return nil // the mask says that there is nothing to read
			}
			return s.put(store, a.variable, chunk, buf)
		})
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// pack lays out a chunk of an array, and reports whether it holds any trace.
func (s *gatherSink) pack(dst []byte, a traceArray, src volume.Block, chunk volume.Box) (live bool) {
	clear(dst)
	fold := s.geometry.Gathers.Fold
	size := a.chunk[2] / fold * a.typ.Size
	for i := chunk.Min[0]; i < chunk.Max[0]; i++ {
		for j := chunk.Min[1]; j < chunk.Max[1]; j++ {
			gather, first := s.geometry.Gather(src.Trace(i, j)), ((i-chunk.Min[0])*a.chunk[1]+j-chunk.Min[1])*fold
			for n := 0; src.Live(i, j) && n < gather.Fold(); n++ {
				a.put(dst[(first+n)*size:][:size], gather, n)
				live = true
			}
		}
	}
	return live
}
