package zarr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
	"github.com/seispipe/pipe/io/zarr/internal/codec"
)

// The default storage chunk is at most a mebibyte: few enough inlines for a
// small budget to hold, and enough samples to keep the files few.
const (
	defaultInlines = 16
	defaultTraces  = 512
	defaultSamples = 512
)

type sink struct {
	samples *variable
	// Each chunk of a companion is written along with the samples that share
	// the indices of its first element.
	companions []*variable
	lists      []*variable // written at the start
	// ownMask is set in place of a companion if only the blocks know the outline. It
	// is chunked as the samples are, so that each chunk lies in one block.
	ownMask  *variable
	metadata map[string][]byte
	info     volume.SinkInfo
	rounder  *rounder
	encoders codec.Pool[codec.Encoder]
}

func create(_ context.Context, out volume.Output) (volume.Sink, error) {
	if out.Geometry.Kind == volume.GatherKind {
		s, err := newGatherSink(out)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", out.Path, err)
		}
		return s, nil
	}
	s := new(sink)
	if err := s.layOut(out); err != nil {
		return nil, fmt.Errorf("%s: %w", out.Path, err)
	}
	return s, nil
}

func (s *sink) layOut(out volume.Output) error {
	d, headers, err := carry.Describe(out)
	if err != nil {
		return err
	}
	g := out.Geometry
	s.samples = &variable{
		name: samplesName, dimensions: []string{"inline", "crossline", "time"}, typ: dtype.Type{Kind: dtype.Float, Size: 4},
		shape: g.Shape(), compress: out.Options.Compression == "zstd",
	}
	if s.rounder = newRounder(out.Options.Values().Int(bitsOption)); s.rounder != nil {
		if s.samples.compress = true; out.Options.Compression == "none" {
			return errors.New("bits makes a store smaller only if it is compressed; leave out compression, or bits")
		}
	}
	if g.Samples.Unit != volume.Milliseconds {
		s.samples.dimensions[2] = "depth"
	}
	if s.samples.chunk, err = chooseChunk(g.Shape(), out.Options.Chunks); err != nil {
		return err
	}
	mask := maskVariable(out)
	if out.Drops {
		s.ownMask, mask.chunk = mask, volume.Shape{s.samples.chunk[0], s.samples.chunk[1], 1}
	}
	others := append(axisVariables(g, s.samples.dimensions), mask)
	if g.Map != (volume.Map{}) {
		others = append(others, mapVariables(g)...)
		s.samples.attributes = object{"coordinates": eastingName + " " + northingName}
	}
	for _, v := range others {
		v.compress = s.samples.compress
	}
	if headers != nil {
		others = append(others, headerVariables(g, headers)...)
	}
	for _, v := range others {
		if len(v.dimensions) == 1 {
			s.lists = append(s.lists, v)
		} else if v != s.ownMask {
			s.companions = append(s.companions, v)
		}
	}
	all := append(others, s.samples)
	if s.metadata, err = metadataFiles(d, all); err != nil {
		return err
	}
	s.measure(all)
	return nil
}

func chooseChunk(shape, asked volume.Shape) (volume.Shape, error) {
	if asked == (volume.Shape{}) {
		inlines := min(shape[0], defaultInlines)
		return volume.Shape{inlines, min(shape[1], defaultTraces/inlines), even(shape[2], defaultSamples)}, nil
	}
	chunk := asked.Box().Intersect(shape.Box()).Shape()
	if chunk.Voxels() > array.MaxChunkBytes/4 {
		return chunk, fmt.Errorf("chunks of %v are past the limit of %d bytes", asked, array.MaxChunkBytes)
	}
	return chunk, nil
}

func (s *sink) measure(variables []*variable) {
	s.info.Layout.Grain, s.info.TakesDrops = s.samples.chunk, true
	for _, v := range variables {
		stored := v.chunkBytes()
		if v.compress {
			stored, s.info.Layout.Heap = codec.Bound(stored), codec.EncoderHeap
		}
		s.info.Bytes += v.chunks().Voxels() * int64(stored)
		s.info.Layout.Buffer = max(s.info.Layout.Buffer, v.bufferBytes())
	}
	for _, file := range s.metadata {
		s.info.Bytes += int64(len(file))
		s.info.Resident += int64(len(file))
	}
}

func (s *sink) Info() volume.SinkInfo { return s.info }

func (s *sink) Begin(store volume.Store) error {
	defer s.Shed() // its pass may be a long way off
	// The group comes first, so that what an interruption leaves is a store.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(s.metadata))) {
		if err := store.Put(name, s.metadata[name]); err != nil {
			return err
		}
	}
	for _, v := range s.lists {
		if err := s.writeRows(store, v, v.shape.Box(), make([]byte, v.bufferBytes())); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	for _, v := range s.companions {
		if err := s.writeRows(store, v, src.Box(), buf); err != nil {
			return 0, err
		}
	}
	if s.ownMask != nil {
		if err := s.writeRows(store, maskOf(src, *s.ownMask), src.Box(), buf); err != nil {
			return 0, err
		}
	}
	return 0, s.samples.chunksFrom(src.Box(), func(box volume.Box) error {
		if !packSamples(buf[:s.samples.chunkBytes()], s.samples.chunk, src.Slice(box)) {
			return nil // the fill value says as much
		}
		return s.put(store, s.samples, box, buf)
	})
}

// packSamples lays src out as a chunk, and reports whether any trace is live.
func packSamples(dst []byte, chunk volume.Shape, src volume.Block) (live bool) {
	box, traceBytes := src.Box(), chunk[2]*arrow.Float32SizeBytes
	for i := box.Min[0]; i < box.Min[0]+chunk[0]; i++ {
		for j := box.Min[1]; j < box.Min[1]+chunk[1]; j++ {
			filled := 0
			if i < box.Max[0] && j < box.Max[1] && src.Live(i, j) {
				filled, live = copy(dst, arrow.Float32Traits.CastToBytes(src.Trace(i, j))), true
			}
			clear(dst[filled:traceBytes])
			dst = dst[traceBytes:]
		}
	}
	return live
}

// writeRows writes the chunks of v that start in box.
func (s *sink) writeRows(store volume.Store, v *variable, box volume.Box, buf []byte) error {
	return v.chunksFrom(box, func(chunk volume.Box) error {
		clear(buf[:v.chunkBytes()])
		count, rowBytes := chunk.Shape()[1], v.chunkBytes()/v.chunk[0]
		for n := range chunk.Shape()[0] {
			if err := v.row(chunk.Min[0]+n, chunk.Min[1], count, buf[n*rowBytes:][:count*rowBytes/v.chunk[1]]); err != nil {
				return err
			}
		}
		return s.put(store, v, chunk, buf)
	})
}

// put stores the chunk at the start of buf, compressing it into the rest.
func (s *sink) put(store volume.Store, v *variable, chunk volume.Box, buf []byte) (err error) {
	data := buf[:v.chunkBytes()]
	if v == s.samples {
		s.rounder.round(data)
		defer func() { s.rounder.count(int64(arrow.Float32SizeBytes)*chunk.Shape().Voxels(), int64(len(data))) }()
	}
	if v.compress {
		encoder := s.encoders.Get()
		defer s.encoders.Put(encoder)
		if data, err = encoder.Zstd(buf[len(data):], data); err != nil {
			return err
		}
	}
	return store.Put(v.key(chunk), data)
}

func (s *sink) Finish(volume.Store) error { return nil }

func (s *sink) Extent(volume.Box) (start, end int64) { return 0, 0 }

// Shed implements [volume.Shedder].
func (s *sink) Shed() { s.encoders.Shed() }

func (s *sink) Close() error { return nil }
