package geotiff

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
)

const (
	start      = "II*\x00\x08\x00\x00\x00" // little-endian, with the directory next
	longBytes  = 4
	pixelBytes = 4
	// The directory is padded to this size. The matrix and the keys follow it.
	directoryEnd = 256
)

// The types of TIFF fields.
const (
	ascii  = 2
	short  = 3
	long   = 4
	double = 12
)

// An entry is a field of the directory. Its value is where the data lies, if that is
// longer than four bytes.
type entry struct{ tag, typ, count, value int }

// A header is all that comes before the pixels. It ends in two tables, of where each
// row starts and of its length.
type header struct {
	fixed          []byte
	rows, rowBytes int
}

func newHeader(rows, columns int, m volume.Map, epsg int) header {
	matrix, keys := matrixOf(m), keysOf(epsg)
	keysAt := directoryEnd + binary.Size(matrix)
	h := header{fixed: make([]byte, keysAt+binary.Size(keys)), rows: rows, rowBytes: pixelBytes * columns}
	starts, lengths := len(h.fixed), len(h.fixed)+longBytes*rows
	if rows == 1 {
		starts, lengths = int(h.size()), h.rowBytes
	}
	entries := []entry{
		{256, long, 1, columns},
		{257, long, 1, rows},
		{258, short, 1, 8 * pixelBytes},
		{259, short, 1, 1}, // no compression
		{262, short, 1, 1}, // black is zero
		{273, long, rows, starts},
		{277, short, 1, 1}, // values in a pixel
		{278, long, 1, 1},  // rows in a strip
		{279, long, rows, lengths},
		{284, short, 1, 1}, // one plane
		{339, short, 1, 3}, // floating point
		{34264, double, len(matrix), directoryEnd},
		{34735, short, len(keys), keysAt},
		{42113, ascii, 4, int(binary.LittleEndian.Uint32([]byte("nan\x00")))}, // GDAL's null
	}
	le := binary.LittleEndian
	data := le.AppendUint16(append(h.fixed[:0], start...), uint16(len(entries)))
	for _, e := range entries {
		data = le.AppendUint16(le.AppendUint16(data, uint16(e.tag)), uint16(e.typ))
		data = le.AppendUint32(le.AppendUint32(data, uint32(e.count)), uint32(e.value))
	}
	data = data[:directoryEnd]
	for _, v := range matrix {
		data = le.AppendUint64(data, math.Float64bits(v))
	}
	for _, v := range keys {
		data = le.AppendUint16(data, v)
	}
	h.fixed = data
	return h
}

// matrixOf returns the matrix from a column and a row to the map. They count from the
// corner of the first pixel, whose centre is the first trace.
func matrixOf(m volume.Map) []float64 {
	corner := func(c int) float64 { return m.Origin[c] - (m.Inline[c]+m.Crossline[c])/2 }
	return []float64{
		m.Crossline[0], m.Inline[0], 0, corner(0),
		m.Crossline[1], m.Inline[1], 0, corner(1),
		0, 0, 0, 0,
		0, 0, 0, 1,
	}
}

func keysOf(epsg int) []uint16 {
	keys := []uint16{
		1, 1, 0, 2, // the version, and the number of keys
		1024, 0, 1, 1, // the coordinates are projected
		1025, 0, 1, 1, // a pixel is an area
	}
	if epsg != 0 {
		keys = append(keys, 3072, 0, 1, uint16(epsg))
		keys[3]++
	}
	return keys
}

func (h header) size() int64 { return int64(len(h.fixed)) + 2*longBytes*int64(h.rows) }

func (h header) write(file io.WriterAt) error {
	w, word := flat.NewWriter(file, 0, make([]byte, 32<<10)), make([]byte, 0, longBytes)
	w.Put(h.fixed)
	for row := range int64(h.rows) {
		w.Put(binary.LittleEndian.AppendUint32(word, uint32(h.size()+row*int64(h.rowBytes))))
	}
	for range h.rows {
		w.Put(binary.LittleEndian.AppendUint32(word, uint32(h.rowBytes)))
	}
	return w.Flush()
}
