// Package checksum sums a file or a folder of files, in a bounded number of parts
// so that damage can be located. A sum depends on the bytes alone: it can be put
// together from pieces that were written in any order, or taken by reading.
//
// It guards against accidents, not against forgery.
package checksum

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/seispipe/pipe/io/s3"
)

const (
	method   = "crc32-parts-1"
	maxParts = 1024
	// minPart is the bytes in each part of a small file.
	minPart = 64 << 10
	// bufferBytes is how much is read at a time, and requestBytes how much from a bucket.
	bufferBytes, requestBytes = 256 << 10, 8 << 20
)

// A Sum is the checksum of a file or a folder.
type Sum struct {
	Method string `json:"method"`
	Bytes  int64  `json:"bytes"`
	// PartBytes is the length of each part of a file but the last. A folder has none.
	PartBytes int64  `json:"part_bytes,omitempty"`
	Parts     []Part `json:"parts"`
}

// A Part is a range of a file's bytes, or of a folder's files in order of name.
type Part struct {
	// CRC32 is that of the bytes, as zlib gives it. For files, it is the sum of
	// their terms: see [term].
	CRC32 uint32 `json:"crc32"`
	// Inlines are the first and the last that the bytes hold, if that is known.
	Inlines []int `json:"inlines,omitempty"`

	First string `json:"first,omitempty"` // the name of the first file
	Files int    `json:"files,omitempty"`
	// Names and Weighted tell which file it is, when just one is gone or changed.
	// The first is the exclusive or of the names; the second is the sum of the
	// terms, each times a hash of its file's name.
	Names    []byte `json:"names,omitempty"`
	Weighted uint32 `json:"weighted,omitempty"`
}

// A Piece is a run of a file's bytes, or one whole file of a folder.
type Piece struct {
	Name         string // in the folder, with slashes
	Offset, Size int64
	Remainder    uint32 // from [Update]
}

// PartBytes returns the length of the parts of a file.
func PartBytes(size int64) int64 {
	part := int64(minPart)
	for part*maxParts < size {
		part *= 2
	}
	return part
}

// OfZeros returns the sum of a file to which nothing has been written.
func OfZeros(size int64) *Sum {
	s := &Sum{Method: method, Bytes: size, PartBytes: PartBytes(size)}
	s.Parts = make([]Part, (size+s.PartBytes-1)/s.PartBytes)
	for n := range s.Parts {
		s.Parts[n].CRC32 = standard(0, s.span(n).Size)
	}
	return s
}

func (s *Sum) isFolder() bool { return s.PartBytes == 0 }

// span returns the bytes of a part of a file.
func (s *Sum) span(part int) Piece {
	start := int64(part) * s.PartBytes
	return Piece{Offset: start, Size: min(s.PartBytes, s.Bytes-start)}
}

// Add counts a piece. It must lie in one part, and share nothing with another piece.
func (s *Sum) Add(p Piece) {
	if s.isFolder() {
		s.addFile(p)
		return
	}
	n := int(p.Offset / s.PartBytes)
	part := s.span(n)
	s.Parts[n].CRC32 ^= pad(p.Remainder, part.Offset+part.Size-p.Offset-p.Size)
}

// WriteAt adds bytes of a file, of which none may be added twice.
func (s *Sum) WriteAt(p []byte, offset int64) (int, error) {
	for rest := p; len(rest) > 0; {
		size := min(int64(len(rest)), s.PartBytes-offset%s.PartBytes)
		s.Add(Piece{Offset: offset, Size: size, Remainder: Update(0, rest[:size])})
		rest, offset = rest[size:], offset+size
	}
	return len(p), nil
}

// Label notes that a range of a file's bytes holds an inline. Calls come in the
// order of the file.
func (s *Sum) Label(start, end int64, inline int) {
	for n := start / s.PartBytes; start < end && n*s.PartBytes < min(end, s.Bytes); n++ {
		if part := &s.Parts[n]; part.Inlines == nil {
			part.Inlines = []int{inline, inline}
		} else {
			part.Inlines[1] = inline
		}
	}
}

// Of reads a file or a folder, and returns its sum.
func Of(ctx context.Context, path string) (*Sum, error) {
	info, err := s3.Stat(path)
	if err != nil {
		return nil, err
	}
	r := NewReader(ctx, path)
	defer r.Close()
	if info.IsDir() {
		s, err := ofNoFiles(ctx, path)
		if err != nil {
			return nil, err
		}
		return s, r.addFiles(s)
	}
	s := OfZeros(info.Size())
	for n := range s.Parts {
		part, err := r.Read(s.span(n))
		if err != nil {
			return nil, err
		}
		s.Add(part)
	}
	return s, nil
}

// Check returns an error unless a sum that was read from a file can be used.
func (s *Sum) Check() error {
	if s.Method != method {
		return fmt.Errorf("its checksum is by the method %.40q, which this pipe does not know; use a later one", s.Method)
	}
	sound := len(s.Parts) <= maxParts && s.Bytes >= 0 && s.Bytes < 1<<60
	if s.isFolder() {
		sound = sound && len(s.Parts) > 0 && slices.IsSortedFunc(s.Parts, func(a, b Part) int { return compareNames(a.First, b.First) })
	} else {
		sound = sound && s.PartBytes == PartBytes(s.Bytes) && len(s.Parts) == len(OfZeros(s.Bytes).Parts)
	}
	if !sound {
		return errors.New("its checksum is damaged; copy it again")
	}
	return nil
}

// A Reader sums pieces of a file or a folder as they now are on disk.
type Reader struct {
	// Progress, if set, is told of the bytes that have been read so far.
	Progress func(bytes int64)

	ctx  context.Context
	path string
	file s3.File // once a single file has been opened
	buf  []byte
	read int64
}

// NewReader returns a reader of the file or folder at path.
func NewReader(ctx context.Context, path string) *Reader { return &Reader{ctx: ctx, path: path} }

// Read returns the piece that is now where p was. It is shorter if the file ends first.
func (r *Reader) Read(p Piece) (_ Piece, err error) {
	if p.Name != "" {
		return r.readFile(p.Name)
	}
	if r.file == nil {
		if r.file, err = s3.Open(r.path); err != nil {
			return p, err
		}
	}
	return r.sum(Piece{Offset: p.Offset}, io.NewSectionReader(r.file, p.Offset, p.Size))
}

func (r *Reader) sum(p Piece, in io.Reader) (Piece, error) {
	if r.buf == nil {
		size := bufferBytes
		if s3.IsURL(r.path) {
			size = requestBytes
		}
		r.buf = make([]byte, size)
	}
	for {
		n, err := in.Read(r.buf)
		p.Remainder, p.Size, r.read = Update(p.Remainder, r.buf[:n]), p.Size+int64(n), r.read+int64(n)
		if r.Progress != nil {
			r.Progress(r.read)
		}
		if err = cmp.Or(context.Cause(r.ctx), err); err == io.EOF { //nolint:errorlint // as readers return it
			return p, nil
		} else if err != nil {
			return p, err
		}
	}
}

// Close closes the file, if it was opened.
func (r *Reader) Close() {
	if r.file != nil {
		_ = r.file.Close() // it was only read
	}
}
