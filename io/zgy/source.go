package zgy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

// grainInlines is how many inlines of a brick are worth reading at once.
const grainInlines = 8

type source struct {
	file interface {
		io.ReaderAt
		io.Closer
	}
	path     string
	info     volume.Info
	reversed [3]bool
	brick    volume.Shape
	finest   level
	coding   coding
	start    int64  // of the finest level's entries
	entries  []byte // those, if there is room for them
}

func open(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
	file, size, err := flat.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{file: file, path: path}
	if err := s.describe(ctx, size, opts); err != nil {
		file.Close()
		return nil, cmp.Or(context.Cause(ctx), flat.Unreadable(path, err))
	}
	return s, nil
}

func readHeader(file io.ReaderAt, size int64) (h header, err error) {
	raw := make([]byte, headerBytes)
	if _, err := file.ReadAt(raw[:min(size, headerBytes)], 0); err != nil {
		return h, err
	}
	_, _ = binary.Decode(raw, binary.LittleEndian, &h) // it has the length
	switch {
	case bytes.HasPrefix(raw, []byte(compressedMagic)):
		return h, errors.New("this is a compressed ZGY file of the old kind; export it uncompressed")
	case !bytes.HasPrefix(raw, []byte(magic)):
		return h, errors.New("this is not a ZGY file, which starts with VBS; check its extension")
	case size < headerBytes:
		return h, fmt.Errorf("the file is truncated: it has %d bytes, which is less than its header; copy it again", size)
	case h.Version < 2 || h.Version > 4:
		return h, fmt.Errorf("this is ZGY of version %d, and only 2 to 4 are read; export it again", h.Version)
	}
	for _, count := range h.Brick {
		if count < 1 || count > 1024 || count&(count-1) != 0 {
			return h, fmt.Errorf("its bricks of %v are not powers of two up to 1024, so the header is damaged; export it again", shapeOf(h.Brick))
		}
	}
	return h, volume.Numbered(shapeOf(h.Shape)).Check()
}

func (s *source) describe(ctx context.Context, size int64, opts volume.ReadOptions) error {
	h, err := readHeader(s.file, size)
	if err != nil {
		return err
	}
	if s.coding, err = codingOf(h); err != nil {
		return err
	}
	if s.reversed, err = h.describe(&s.info); err != nil {
		return err
	}
	if err := options.Apply(&s.info, opts); err != nil {
		return err
	}
	shape := shapeOf(h.Shape)
	s.brick = shapeOf(h.Brick)
	levels := levelsOf(shape, s.brick)
	start, end := h.tables(levels)
	if end > size {
		return fmt.Errorf("the file is truncated: it has %d bytes, but the tables of %v samples need %d; copy it again", size, shape, end)
	}
	s.finest, s.start = levels[0], start+entryBytes*levels[0].before
	if err := s.checkEntries(ctx, end, size, cmp.Or(opts.Memory, math.MaxInt64)); err != nil {
		return err
	}
	s.info.LiveTraces, s.info.Resident = shape.Traces(), int64(len(s.entries))
	s.info.Layout = volume.Layout{
		Grain:  volume.Shape{min(s.brick[0], grainInlines), s.brick[1], s.brick[2]}.Box().Intersect(shape.Box()).Shape(),
		Buffer: max(flat.Buffer, s.brick[1]*s.brick[2]*s.coding.Size),
	}
	s.info.Facts = []volume.Fact{
		{Name: "version", Value: fmt.Sprint(h.Version)}, {Name: "samples", Value: s.coding.String()},
		{Name: "bricks", Value: fmt.Sprintf("%v, at %d levels of detail", s.brick, len(levels))},
	}
	return nil
}

// checkEntries refuses a file with any brick that could not be read. It keeps the
// entries if they take no more than room bytes.
func (s *source) checkEntries(ctx context.Context, end, size, room int64) error {
	buf, brickBytes := make([]byte, min(end-s.start, flat.Buffer)), s.brick.Voxels()*int64(s.coding.Size)
	for at := s.start; at < end; at += flat.Buffer {
		part := buf[:min(end-at, flat.Buffer)]
		if _, err := s.file.ReadAt(part, at); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		for raw := range slices.Chunk(part, entryBytes) {
			switch entry, top := binary.LittleEndian.Uint64(raw), raw[entryBytes-1]; {
			case top == zfp:
				return errors.New("this is a compressed ZGY file (ZFP); export it uncompressed")
			case top > constant:
				return fmt.Errorf("a brick has the entry %#x, which is of no known kind; export it again", entry)
			case top < constant && entry > 1 && (int64(entry) < end || int64(entry) > size-brickBytes):
				return fmt.Errorf("the file is truncated or damaged: it has %d bytes, but a brick of %d starts at %d; copy it again", size, brickBytes, entry)
			}
		}
		if end-s.start <= room {
			s.entries = append(s.entries, part...)
		}
	}
	return nil
}

func (s *source) Info() volume.Info { return s.info }

func (s *source) Read(dst volume.Block, buf []byte) error {
	box := s.flip(dst.Box())
	for i := box.Min[0] / s.brick[0]; i*s.brick[0] < box.Max[0]; i++ {
		for j := box.Min[1] / s.brick[1]; j*s.brick[1] < box.Max[1]; j++ {
			for k := box.Min[2] / s.brick[2]; k*s.brick[2] < box.Max[2]; k++ {
				if err := s.readBrick(dst, [3]int{i, j, k}, buf); err != nil {
					return flat.Unreadable(s.path, err)
				}
			}
		}
	}
	dst.SetAllLive()
	return nil
}

// flip turns a box of the volume into that of the file, or back.
func (s *source) flip(b volume.Box) volume.Box {
	for axis, count := range s.finest.shape {
		if s.reversed[axis] {
			b.Min[axis], b.Max[axis] = count-b.Max[axis], count-b.Min[axis]
		}
	}
	return b
}

// readBrick fills the part of dst that lies in one brick.
func (s *source) readBrick(dst volume.Block, at [3]int, buf []byte) error {
	var whole volume.Box
	for axis, n := range at {
		whole.Min[axis], whole.Max[axis] = n*s.brick[axis], (n+1)*s.brick[axis]
	}
	entry, err := s.entry(s.finest.place(at[0], at[1], at[2]))
	if err != nil {
		return err
	}
	value, filled := s.coding.filling(entry)
	offset := func(i, j, k int) int {
		return (((i-whole.Min[0])*s.brick[1]+j-whole.Min[1])*s.brick[2] + k - whole.Min[2]) * s.coding.Size
	}
	wanted := whole.Intersect(s.flip(dst.Box()))
	for part := range wanted.Tiles(volume.Shape{len(buf) / offset(whole.Min[0]+1, whole.Min[1], whole.Min[2]), s.brick[1], s.brick[2]}) {
		first := offset(part.Min[0], part.Min[1], part.Min[2])
		if !filled {
			if _, err := s.file.ReadAt(buf[:offset(part.Max[0]-1, part.Max[1]-1, part.Max[2])-first], int64(entry)+int64(first)); err != nil {
				return err
			}
		}
		for i := part.Min[0]; i < part.Max[0]; i++ {
			for j := part.Min[1]; j < part.Max[1]; j++ {
				own := s.flip(volume.Box{Min: [3]int{i, j, part.Min[2]}, Max: [3]int{i + 1, j + 1, part.Max[2]}})
				trace := dst.Slice(own).Trace(own.Min[0], own.Min[1])
				if filled {
					for k := range trace {
						trace[k] = value
					}
					continue
				}
				if s.coding.decode(trace, buf[offset(i, j, part.Min[2])-first:]); s.reversed[2] {
					slices.Reverse(trace)
				}
			}
		}
	}
	return nil
}

func (s *source) entry(place int64) (uint64, error) {
	if s.entries != nil {
		return binary.LittleEndian.Uint64(s.entries[entryBytes*place:]), nil
	}
	var raw [entryBytes]byte
	_, err := s.file.ReadAt(raw[:], s.start+entryBytes*place)
	return binary.LittleEndian.Uint64(raw[:]), err
}

func (*source) Live(_, _ int, dst []bool) error {
	for n := range dst {
		dst[n] = true
	}
	return nil
}

func (s *source) Close() error { return s.file.Close() }
