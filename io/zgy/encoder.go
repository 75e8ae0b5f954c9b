package zgy

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
)

const (
	edge       = 64 // of a brick
	brickBytes = 4 * edge * edge * edge
	// Bricks are moved so many inlines at a time, which lie in a row.
	slabInlines = 4
	slabBytes   = 4 * slabInlines * edge * edge
	// readSamples is the most of each trace that is read at a time.
	readSamples = 16 * edge
)

// An encoder gives every brick a place that depends on the shape alone.
type encoder struct {
	out    volume.Output
	header header
	text   string
	levels []level
	first  int64 // where the bricks start
}

func newEncoder(_ context.Context, out volume.Output) (volume.Encoder, error) {
	h, text, err := newHeader(out.Geometry)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", out.Path, err)
	}
	e := &encoder{out: out, header: h, text: text, levels: levelsOf(out.Geometry.Shape(), shapeOf(h.Brick))}
	_, end := h.tables(e.levels)
	e.first = (end + brickBytes - 1) / brickBytes * brickBytes
	return e, nil
}

func (e *encoder) Info() volume.EncoderInfo {
	info := volume.EncoderInfo{
		Bytes:  e.first + brickBytes*(e.levels[0].before+e.levels[0].bricks.Voxels()),
		Buffer: 3*slabBytes + int(volume.BufferBytes(volume.Shape{slabInlines, edge, min(e.levels[0].shape[2], readSamples)})),
	}
	if axis := e.out.Geometry.Samples; axis.Assumed {
		info.Warnings = []string{fmt.Sprintf("the header states a sample interval of %g %s, which was only assumed; set sample_interval on read", axis.Interval, axis.Unit)}
	}
	return info
}

// offset returns where an inline starts in the brick that holds a sample of a level.
func (e *encoder) offset(l level, i, j, k int) int64 {
	return e.first + brickBytes*(l.before+l.place(i/edge, j/edge, k/edge)) + int64(i%edge)*brickBytes/edge
}

func (e *encoder) Encode(ctx context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	file, ok := dst.(io.ReaderAt)
	if !ok {
		return errors.New("ZGY needs a store that can be read back")
	}
	// What is never written reads as zeros, which is the padding of bricks and tables.
	if _, err := dst.WriteAt([]byte{0}, e.Info().Bytes-1); err != nil {
		return err
	}
	h, bins := e.header, new(histogram)
	h.Extremes = [2]float32{math.MaxFloat32, -math.MaxFloat32}
	if err := e.writeFinest(dst, src, &h, buf); err != nil {
		return err
	}
	if h.Range, bins.Count = h.Extremes, h.Count; h.Range[0] == h.Range[1] {
		h.Range[0], h.Range[1] = h.Range[0]-1, h.Range[1]+1
	}
	bins.Centres, h.Range = h.Range, h.Extremes
	if err := e.writeLevels(ctx, dst, file, bins, buf); err != nil {
		return err
	}
	digest := sha256.Sum256(fmt.Append(nil, e.out.History, h, bins))
	h.Data, h.Edit = [16]byte(digest[:]), [16]byte(digest[16:])
	head, _ := binary.Append(nil, binary.LittleEndian, &h) // both have a fixed size
	head, _ = binary.Append(append(head, e.text...), binary.LittleEndian, bins)
	if _, err := dst.WriteAt(head, 0); err != nil {
		return err
	}
	start, end := h.tables(e.levels)
	table := flat.NewWriter(dst, start, buf)
	for n := range (end - start) / entryBytes {
		var entry [entryBytes]byte
		binary.LittleEndian.PutUint64(entry[:], uint64(e.first+n*brickBytes))
		table.Put(entry[:])
	}
	return table.Flush()
}

// writeFinest copies the samples into bricks, and adds them to the header's statistics.
func (e *encoder) writeFinest(dst volume.Store, src volume.Source, h *header, buf []byte) error {
	finest, slab := e.levels[0], arrow.Float32Traits.CastFromBytes(buf[:slabBytes])
	for box := range finest.shape.Box().Tiles(volume.Shape{slabInlines, edge, readSamples}) {
		block := volume.BlockIn(buf[3*slabBytes:], box)
		if err := src.Read(block, nil); err != nil {
			return err
		}
		for part := range box.Tiles(volume.Shape{slabInlines, edge, edge}) {
			clear(slab)
			for i := part.Min[0]; i < part.Max[0]; i++ {
				for j := part.Min[1]; j < part.Max[1]; j++ {
					trace := block.Slice(part).Trace(i, j)
					copy(slab[(i%slabInlines*edge+j%edge)*edge:], trace)
					h.count(trace)
				}
			}
			if _, err := dst.WriteAt(buf[:slabBytes], e.offset(finest, part.Min[0], part.Min[1], part.Min[2])); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *header) count(trace []float32) {
	sum, squares, least, most := 0.0, 0.0, h.Extremes[0], h.Extremes[1]
	for _, v := range trace {
		// The conversion keeps a fused multiply from changing the last bit between processors.
		sum, squares = sum+float64(v), squares+float64(float64(v)*float64(v))
		if v < least {
			least = v
		}
		if v > most {
			most = v
		}
	}
	h.Count, h.Sum, h.Squares, h.Extremes = h.Count+int64(len(trace)), h.Sum+sum, h.Squares+squares, [2]float32{least, most}
}
