// Package spill is the format of an intermediate: the float32s of one box of a
// volume, in the machine's byte order and with no header. Each inline starts on
// a block, so nodes that write different inlines never share one.
package spill

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// bufferBytes is enough for a call to cost little beside its copying.
const bufferBytes = 256 << 10

// worthSkipping is the unwanted bytes that cost as much to read as another call does.
const worthSkipping = 4 << 10

// absent fills the traces that are absent. It is a signalling NaN, which no
// arithmetic gives, and every piece of a trace that is cut starts with it.
const absent = 0x7fa0_ab5e

// An Intermediate lays out one box of a result in a file.
type Intermediate interface {
	volume.Sink
	// Read fills dst from the file, as [volume.Source] does.
	Read(file io.ReaderAt, dst volume.Block, buf []byte) error
	// Taken returns about how much disk the whole file takes.
	Taken() int64
	// Divisible reports whether nodes can share an inline.
	Divisible() bool
}

// New returns the intermediate of a region of a result.
func New(g volume.Geometry, region volume.Box) Intermediate {
	if g.Kind == volume.GatherKind {
		return gathers{Volume{region}, g}
	}
	return Volume{region}
}

// A Volume is the [Intermediate] of a volume or a map.
type Volume struct {
	// Region is the box that is stored.
	Region volume.Box
}

// Layout returns the layout of every intermediate.
func Layout() volume.Layout { return volume.Layout{Buffer: bufferBytes} }

// Info implements [volume.Sink].
func (v Volume) Info() volume.SinkInfo {
	return volume.SinkInfo{Layout: Layout(), Bytes: v.offset(v.Region.Max[0], v.Region.Min[1], v.Region.Min[2])}
}

// Begin implements [volume.Sink].
func (Volume) Begin(volume.Store) error { return nil }

// Finish implements [volume.Sink].
func (Volume) Finish(volume.Store) error { return nil }

// Close implements [volume.Sink].
func (Volume) Close() error { return nil }

// Extent implements [volume.Sink], for bands of whole inlines.
func (v Volume) Extent(box volume.Box) (start, end int64) {
	if box.Shape()[1] != v.Region.Shape()[1] {
		return 0, 0
	}
	return v.offset(box.Min[0], v.Region.Min[1], v.Region.Min[2]), v.offset(box.Max[0], v.Region.Min[1], v.Region.Min[2])
}

// Write implements [volume.Sink].
func (v Volume) Write(dst volume.Store, src volume.Block, buf []byte) (int64, error) {
	size := arrow.Float32SizeBytes * src.Box().Shape()[2]
	return 0, v.runs(src, buf, 0, func(i, j, traces int, data []byte, offset int64) error {
		for n := range traces {
			if trace := data[n*size:][:size]; src.Live(i, j+n) {
				copy(trace, arrow.Float32Traits.CastToBytes(src.Trace(i, j+n)))
			} else {
				fill(arrow.Uint32Traits.CastFromBytes(trace), absent)
			}
		}
		_, err := dst.WriteAt(data, offset)
		if traces == 1 && !src.Live(i, j) {
			clear(data) // a lone trace was its own buffer
		}
		return err
	})
}

// Read implements [Intermediate].
func (v Volume) Read(file io.ReaderAt, dst volume.Block, buf []byte) error {
	if err := v.holds(dst.Box()); err != nil {
		return err
	}
	size, pitch := arrow.Float32SizeBytes*dst.Box().Shape()[2], v.pitch()
	return v.runs(dst, buf, worthSkipping, func(i, j, traces int, data []byte, offset int64) error {
		if _, err := file.ReadAt(data, offset); err != nil {
			return fmt.Errorf("reading an intermediate: %w", err)
		}
		for n := range traces {
			if trace := data[n*pitch:][:size]; binary.NativeEndian.Uint32(trace) == absent {
				dst.SetAbsent(i, j+n)
			} else {
				copy(arrow.Float32Traits.CastToBytes(dst.Trace(i, j+n)), trace)
				dst.SetLive(i, j+n, true)
			}
		}
		return nil
	})
}

func (v Volume) holds(box volume.Box) error {
	if box.Intersect(v.Region) != box {
		return fmt.Errorf("%v is read from an intermediate that holds only %v", box, v.Region)
	}
	return nil
}

// Taken implements [Intermediate].
func (v Volume) Taken() int64 { return v.Info().Bytes }

// Divisible implements [Intermediate].
func (Volume) Divisible() bool { return false }

// Live sets dst[n] to whether trace (i, j+n) of the file is present. It reads only
// the start of each, unless they are short.
func (v Volume) Live(file io.ReaderAt, i, j int, dst []bool, buf []byte) error {
	size, most := v.pitch(), 1
	if size < worthSkipping {
		most = len(buf) / size
	}
	for run := range slices.Chunk(dst, most) {
		if _, err := file.ReadAt(buf[:(len(run)-1)*size+arrow.Float32SizeBytes], v.offset(i, j, v.Region.Min[2])); err != nil {
			return fmt.Errorf("reading an intermediate: %w", err)
		}
		for n := range run {
			run[n] = binary.NativeEndian.Uint32(buf[n*size:]) != absent
		}
		j += len(run)
	}
	return nil
}

func fill(words []uint32, word uint32) {
	for n := range words {
		words[n] = word
	}
}

// runs calls move for each run of a block's traces that fits in buf, and that has
// at most gap bytes between one and the next. A trace that does not fit is its own buffer.
func (v Volume) runs(b volume.Block, buf []byte, gap int, move func(i, j, traces int, data []byte, offset int64) error) error {
	box := b.Box()
	size, pitch, most := arrow.Float32SizeBytes*box.Shape()[2], v.pitch(), 1
	if pitch-size <= gap {
		most = max(len(buf)/pitch, 1)
	}
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j += most {
			traces, data := min(most, box.Max[1]-j), buf
			if traces == 1 {
				data = arrow.Float32Traits.CastToBytes(b.Trace(i, j))
			}
			if err := move(i, j, traces, data[:(traces-1)*pitch+size], v.offset(i, j, box.Min[2])); err != nil {
				return err
			}
		}
	}
	return nil
}

// pitch returns the bytes of a whole trace.
func (v Volume) pitch() int { return arrow.Float32SizeBytes * v.Region.Shape()[2] }

func (v Volume) offset(i, j, k int) int64 { return v.offsetBy(int64(v.pitch()), i, j, k) }

// offsetBy is offset for positions that are so many bytes apart.
func (v Volume) offsetBy(pitch int64, i, j, k int) int64 {
	first, line := v.Region.Min, wholeBlocks(pitch*int64(v.Region.Shape()[1]))
	return int64(i-first[0])*line + int64(j-first[1])*pitch + int64(arrow.Float32SizeBytes*(k-first[2]))
}

func wholeBlocks(bytes int64) int64 { return (bytes + store.Block - 1) / store.Block * store.Block }
