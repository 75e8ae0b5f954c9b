package store

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
)

// Block is the unit in which nodes share a file. Clients of a network file
// system write whole cached pages back, so two nodes must never write in one
// page; this is a multiple of every page size in use.
const Block = 64 << 10

// edgeHeader is the bytes of an offset and a length, little-endian, that come
// before each piece in an edge log.
const edgeHeader = 16

// Edges describes the durable start of an edge log.
type Edges struct {
	Bytes int64  `json:"bytes"`
	CRC32 uint32 `json:"crc32"`
}

// A Share is one node's use of a file that other nodes write at the same time.
// It writes in place only within the whole blocks that it owns. All else goes
// to a log of its own, which the last job plays into the file.
type Share struct {
	*File
	start, end int64

	mu    sync.Mutex
	log   *File
	edges Edges
}

// NewShare returns the share of f that owns the whole blocks between two
// offsets. Its log continues from the given edges.
func NewShare(f *File, start, end int64, log string, edges Edges) (*Share, error) {
	file, err := os.OpenFile(log, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	start = (start + Block - 1) / Block * Block
	return &Share{File: f, start: start, end: max(end/Block*Block, start), log: newFile(file, false), edges: edges}, nil
}

// InPlace returns the range of bytes that do not go to the log.
func (s *Share) InPlace() (start, end int64) { return s.start, s.end }

// WriteAt implements [io.WriterAt].
func (s *Share) WriteAt(p []byte, offset int64) (int, error) {
	size := int64(len(p))
	from, to := min(max(s.start-offset, 0), size), min(max(s.end-offset, 0), size)
	if _, err := s.File.WriteAt(p[from:to], offset+from); err != nil {
		return 0, err
	}
	if err := errors.Join(s.record(p[:from], offset), s.record(p[to:], offset+to)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *Share) record(p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	header := binary.LittleEndian.AppendUint64(nil, uint64(offset))
	header = binary.LittleEndian.AppendUint64(header, uint64(len(p)))
	s.mu.Lock()
	defer s.mu.Unlock()
	edges := s.edges
	for _, piece := range [][]byte{header, p} {
		if _, err := s.log.WriteAt(piece, edges.Bytes); err != nil {
			return err
		}
		edges = Edges{edges.Bytes + int64(len(piece)), crc32.Update(edges.CRC32, crc32.IEEETable, piece)}
	}
	s.edges = edges
	return nil
}

// Sync implements [Store].
func (s *Share) Sync() (Edges, error) {
	s.mu.Lock()
	edges := s.edges
	s.mu.Unlock()
	_, err := s.File.Sync()
	return edges, errors.Join(err, s.log.file.Sync())
}

// Close implements [Store].
func (s *Share) Close() error { return errors.Join(s.File.Close(), s.log.Close()) }

// Intact reports whether a log still starts with these edges. A fault of the disk
// is an error, and says nothing of the log.
func (e Edges) Intact(ctx context.Context, log string) (bool, error) {
	sum := crc32.NewIEEE()
	err := e.Read(ctx, log, func(r io.Reader) error {
		_, err := io.CopyN(sum, r, e.Bytes)
		return err
	})
	if errors.Is(err, io.EOF) || errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && sum.Sum32() == e.CRC32, err
}

// Play writes the pieces of a log that is intact to their places.
func (e Edges) Play(ctx context.Context, log string, dst io.WriterAt) error {
	return e.Read(ctx, log, func(r io.Reader) error {
		header, buf := make([]byte, edgeHeader), make([]byte, Block)
		for {
			if _, err := io.ReadFull(r, header); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			offset, size := binary.LittleEndian.Uint64(header), binary.LittleEndian.Uint64(header[8:])
			if _, err := io.CopyBuffer(io.NewOffsetWriter(dst, int64(offset)), io.LimitReader(r, int64(size)), buf); err != nil {
				return err
			}
		}
	})
}

// Read gives use the start of a log.
func (e Edges) Read(ctx context.Context, log string, use func(io.Reader) error) error {
	if e.Bytes == 0 {
		return nil
	}
	file, err := os.Open(log)
	if err != nil {
		return err
	}
	defer file.Close()
	// A log can be as long as its volume, and a signal must not wait for it.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	err = use(bufio.NewReaderSize(io.LimitReader(file, e.Bytes), Block))
	return cmp.Or(context.Cause(ctx), err)
}
