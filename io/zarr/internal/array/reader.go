package array

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/zarr/internal/codec"
)

// minBuffer is enough working space to take a checksum at a fair speed.
const minBuffer = 16 << 10

// A reader decodes one chunk at a time, a piece at a time.
type reader struct {
	array   *Array
	buf     []byte
	decoder codec.Decoder

	key      string  // of the current file, or "" before the first
	file     fs.File // nil if that file is not stored
	contents io.SectionReader
	chunk    io.SectionReader // as it is stored, less its checksum
	blosc    codec.Blosc

	piece      []byte // the decoded bytes at hand
	pieceStart int
}

// release keeps only the decoder.
func (r *reader) release() {
	r.closeFile()
	r.key, r.buf, r.piece = "", nil, nil
}

func (r *reader) closeFile() {
	if r.file != nil {
		r.file.Close()
		r.file = nil
	}
}

// open moves on to a chunk, and reports whether it is stored.
func (r *reader) open(chunk [3]int) (stored bool, err error) {
	a, s := r.array, &r.array.storage
	parts, place := make([]string, len(a.axes), 4), 0
	for d, axis := range a.axes {
		parts[d] = strconv.Itoa(chunk[axis] / a.perFile[axis])
		place = place*a.perFile[axis] + chunk[axis]%a.perFile[axis]
	}
	if a.folded {
		parts = append(parts, "0")
	}
	if s.keyPrefix != "" {
		parts = slices.Insert(parts, 0, s.keyPrefix)
	}
	key := cmp.Or(strings.Join(parts, s.keySeparator), "0") // that of a scalar
	if err := r.openFile(path.Join(a.name, key)); err != nil || r.file == nil {
		return false, err
	}
	r.chunk, r.piece = r.contents, nil
	if s.index != nil {
		if stored, err := r.findInShard(place); !stored {
			return false, err
		}
	}
	if s.checksum {
		if err := verify(&r.chunk, r.buf); err != nil {
			return false, err
		}
		r.chunk = *io.NewSectionReader(new(r.chunk), 0, r.chunk.Size()-checksumBytes)
	}
	switch size := r.chunk.Size(); {
	case s.compressor == "" && size != int64(a.chunkBytes):
		err = fmt.Errorf("it has %d bytes, not %d", size, a.chunkBytes)
	case s.compressor == "blosc":
		r.blosc, err = codec.OpenBlosc(&r.chunk, a.chunkBytes, a.pieceBytes(), r.buf)
	case size > int64(codec.Bound(a.chunkBytes)):
		err = fmt.Errorf("it has %d bytes, too many for the %d that it should decompress to", size, a.chunkBytes)
	}
	return true, err
}

func (r *reader) openFile(key string) error {
	if key == r.key {
		return nil
	}
	r.closeFile()
	r.key = key
	size, err := regularSize(r.array.store, key)
	if errors.Is(err, fs.ErrNotExist) {
		// The chunk holds only the fill value, unless the store itself has gone.
		_, err = fs.Stat(r.array.store, r.array.name)
		return err
	} else if err != nil {
		return err
	}
	if r.file, err = r.array.store.Open(key); err != nil {
		return err
	}
	random, ok := r.file.(io.ReaderAt)
	if !ok {
		return errors.ErrUnsupported
	}
	r.contents = *io.NewSectionReader(random, 0, size)
	if r.array.storage.index != nil {
		return r.checkShard()
	}
	return nil
}

// from returns at least one element of the decoded chunk from an offset on.
// The caller has no use yet for bytes past end.
func (r *reader) from(offset, end int) (data []byte, err error) {
	if offset < r.pieceStart || offset >= r.pieceStart+len(r.piece) {
		if r.piece, r.pieceStart, err = r.decode(offset, end); err != nil {
			return nil, err
		}
		if size := r.array.Type.Size; r.pieceStart%size != 0 || len(r.piece)%size != 0 {
			return nil, errors.New("its Blosc blocks cut numbers in two")
		}
	}
	return r.piece[offset-r.pieceStart:], nil
}

func (r *reader) decode(offset, end int) (piece []byte, start int, err error) {
	size := r.array.pieceBytes()
	switch name := r.array.storage.compressor; name {
	case "":
		piece = r.buf[:min(size, end-offset)]
		_, err = r.chunk.ReadAt(piece, int64(offset))
		return piece, offset, err
	case "blosc":
		return r.blosc.Block(&r.decoder, offset, r.buf)
	default:
		piece, packed := r.buf[:size], r.buf[size:][:r.chunk.Size()]
		if _, err := r.chunk.ReadAt(packed, 0); err != nil {
			return nil, 0, err
		}
		return piece, 0, codec.Named(name)(&r.decoder, piece, packed)
	}
}
