// Package flat moves blocks to and from files that hold a volume as bare
// traces, one after another, in as few system calls as the buffer allows.
package flat

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"syscall"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
)

// Buffer is the working space that suits a read or a write: large enough to
// make system calls rare, small enough to stay in the processor's cache.
const Buffer = 256 << 10

// MaxGap is the most unwanted bytes that are cheaper to read than to skip with
// another system call.
const MaxGap = 4 << 10

// Open opens a regular file or an object for reading and returns its size.
func Open(path string) (s3.File, int64, error) {
	// Stat comes first because opening a named pipe would wait for a writer.
	info, err := s3.Stat(path)
	if err != nil {
		return nil, 0, Unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, 0, volume.BadData(path, "this is not a regular file")
	}
	file, err := s3.Open(path)
	if err != nil {
		return nil, 0, Unreadable(path, err)
	}
	if info, err = file.Stat(); err != nil { // it may have been replaced meanwhile
		return nil, 0, errors.Join(Unreadable(path, err), file.Close())
	}
	return file, info.Size(), nil
}

// Unreadable turns an error from opening or reading path into a [Faulty] one
// that says what to do.
func Unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return volume.BadData(path, "%w: check the path", err)
	case errors.Is(err, io.EOF):
		return volume.BadData(path, "the file has become shorter since it was opened")
	}
	return Faulty(path, err)
}

// Faulty returns err as bad data, unless it is a fault of the disk, which another
// try might not meet.
func Faulty(path string, err error) error {
	if errors.Is(err, syscall.EIO) || errors.Is(err, syscall.ESTALE) {
		return &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return volume.BadData(path, "%w", err)
}

// Traces describes traces that lie end to end in a file, inline by inline.
type Traces struct {
	Shape volume.Shape
	Type  dtype.Type
	// Offset is where trace (0, 0) starts, or would start if the file held it.
	Offset int64
	Absent float32 // is written for each sample of an absent trace
}

// At returns where sample (i, j, k) starts.
func (t Traces) At(i, j, k int) int64 {
	return t.Offset + ((int64(i)*int64(t.Shape[1])+int64(j))*int64(t.Shape[2])+int64(k))*int64(t.Type.Size)
}

// Read fills the samples of dst. It leaves the marks of live traces alone.
func (t Traces) Read(r io.ReaderAt, dst volume.Block, buf []byte) error {
	return t.spans(dst.Box(), len(buf), MaxGap, func(span volume.Box, offset int64, size int) error {
		if _, err := r.ReadAt(buf[:size], offset); err != nil {
			return err
		}
		samples, stride := dst.Slice(span).Plane(span.Min[0])
		shape, pitch := span.Shape(), t.Shape[2]*t.Type.Size
		for n := range shape[1] {
			t.Type.Decode(samples[n*stride:][:shape[2]], buf[n*pitch:])
		}
		return nil
	})
}

// A filler is a store that has memory of its own from which it writes. It gives fill either
// that or buf, and writes as many bytes.
type filler interface {
	FillAt(buf []byte, offset int64, fill func([]byte)) error
}

// Write stores the samples of src, and zeros for its absent traces. The type
// must be float32.
func (t Traces) Write(w io.WriterAt, src volume.Block, buf []byte) error {
	return t.spans(src.Box(), len(buf), 0, func(span volume.Box, offset int64, size int) error {
		if f, ok := w.(filler); ok {
			return f.FillAt(buf[:size], offset, func(dst []byte) { t.encode(dst, src.Slice(span)) })
		}
		t.encode(buf, src.Slice(span))
		_, err := w.WriteAt(buf[:size], offset)
		return err
	})
}

// encode puts the traces of one inline end to end.
func (t Traces) encode(dst []byte, src volume.Block) {
	box := src.Box()
	i, count := box.Min[0], box.Shape()[2]
	samples, stride := src.Plane(i)
	whole, length := src.AllLive(), count*t.Type.Size
	for n := range box.Shape()[1] {
		switch trace := dst[n*length:][:length]; {
		case whole || src.Live(i, box.Min[1]+n):
			copy(trace, arrow.Float32Traits.CastToBytes(samples[n*stride:][:count]))
		case t.Absent == 0:
			clear(trace)
		default:
			for at := 0; at < length; at += t.Type.Size {
				binary.LittleEndian.PutUint32(trace[at:], math.Float32bits(t.Absent))
			}
		}
	}
}

// Extent returns the bytes that hold traces of box and of no other box.
func (t Traces) Extent(box volume.Box) (start, end int64) {
	if box.Empty() || box.Shape()[2] != t.Shape[2] {
		return 0, 0
	}
	if box.Shape()[1] != t.Shape[1] {
		box.Max[0] = box.Min[0] + 1
	}
	return t.At(box.Min[0], box.Min[1], 0), t.At(box.Max[0]-1, box.Max[1], 0)
}

// spans cuts box into parts of one inline that each take at most limit bytes
// of the file, with at most gap bytes between one trace and the next.
func (t Traces) spans(box volume.Box, limit, gap int, do func(span volume.Box, offset int64, size int) error) error {
	width, pitch := t.Type.Size, t.Shape[2]*t.Type.Size
	samples, traces := min(box.Shape()[2], limit/width), 1
	if samples == box.Shape()[2] && pitch-samples*width <= gap {
		traces += (limit - samples*width) / pitch
	}
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j += traces {
			for k := box.Min[2]; k < box.Max[2]; k += samples {
				span := box.Intersect(volume.Box{Min: [3]int{i, j, k}, Max: [3]int{i + 1, j + traces, k + samples}})
				offset := t.At(i, j, k)
				if err := do(span, offset, int(t.At(i, span.Max[1]-1, span.Max[2])-offset)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
