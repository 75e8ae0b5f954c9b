// Package irap reads and writes IRAP classic grids, in binary and in ASCII.
package irap

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/volume"
)

// A Reader gives the values of a grid in the file's order.
type Reader struct {
	// Grid places the nodes. Crosslines count along IRAP's first axis, which runs fastest.
	Grid   volume.Geometry
	Binary bool
	// Next returns the next value, and at the end [io.EOF]. Nulls are as the file has them.
	Next func() (float64, error)
}

const (
	mark        = -996
	binaryStart = "\x00\x00\x00\x20\xff\xff\xfc\x1c" // the first record's length, and the mark
	headerWords = 19
)

// NewReader reads a header. It returns nil if the file is not IRAP.
func NewReader(r io.Reader) (*Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, _ := buffered.Peek(len(binaryStart)) // a fault recurs
	reader := &Reader{Binary: bytes.Equal(start, []byte(binaryStart))}
	if reader.Binary {
		reader.Next = (&records{r: buffered}).next
	} else {
		reader.Next = words(text.NewLines(buffered))
	}
	var h [headerWords]float64
	for n := range h {
		var err error
		switch h[n], err = reader.Next(); {
		case h[0] != mark:
			return nil, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("it ends within its IRAP header")
		case err != nil:
			return nil, err
		}
	}
	ny, dx, dy, x0, y0, nx, angle := h[1], h[2], h[3], h[4], h[6], h[8], h[9]
	if reader.Binary {
		x0, y0, dx, dy = h[2], h[4], h[6], h[7]
	}
	if slices.ContainsFunc([]float64{nx, ny, dx, dy, x0, y0, angle}, func(v float64) bool { return !(math.Abs(v) < 1e12) }) ||
		nx != math.Trunc(nx) || ny != math.Trunc(ny) || min(nx, ny) < 1 || math.Abs(dx*dy) < 1e-18 {
		return nil, fmt.Errorf("its IRAP header gives %g x %g nodes, %g by %g apart, from (%g, %g) at %g degrees, which is not a grid", nx, ny, dx, dy, x0, y0, angle)
	}
	sin, cos := math.Sincos(angle * math.Pi / 180)
	reader.Grid = volume.Numbered(volume.Shape{int(ny), int(nx), 1}).AsMap("")
	reader.Grid.Map = volume.Map{Origin: [2]float64{x0, y0}, Inline: [2]float64{-dy * sin, dy * cos}, Crossline: [2]float64{dx * cos, dx * sin}}
	return reader, reader.Grid.Check()
}

// words returns the numbers of a text, wherever its lines break.
func words(lines *text.Lines) func() (float64, error) {
	lines.Wrap = true
	var rest string
	return func() (float64, error) {
		for rest = strings.TrimSpace(rest); rest == ""; rest = strings.TrimSpace(lines.Text()) {
			if !lines.Next() {
				return 0, cmp.Or(lines.Err(), io.EOF)
			}
		}
		word := rest
		if end := strings.IndexAny(rest, " \t"); end >= 0 {
			word = rest[:end]
		}
		rest = rest[len(word):]
		v, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return 0, lines.Errorf("%.40q is not a number", word)
		}
		return v, nil
	}
}

// records reads the words of Fortran records, each of which lies between two copies
// of its length in bytes.
type records struct {
	r            *bufio.Reader
	length, left uint32
	given        int64 // words
	offset       int64
}

func (r *records) next() (float64, error) {
	for r.left == 0 {
		if r.offset > 0 {
			if length, err := r.word(); err != nil {
				return 0, err
			} else if length != r.length {
				return 0, fmt.Errorf("at byte %d, a record of %d bytes ends as one of %d; the file is damaged", r.offset-4, r.length, length)
			}
		}
		var err error
		if r.length, err = r.word(); err != nil {
			return 0, err
		}
		if r.left = r.length; r.length%4 != 0 {
			return 0, fmt.Errorf("at byte %d, a record of %d bytes holds no whole number of values; the file is damaged", r.offset-4, r.length)
		}
	}
	word, err := r.word()
	r.left, r.given = r.left-4, r.given+1
	if r.given <= 2 || r.given == 9 { // the mark, ny and nx
		return float64(int32(word)), err
	}
	return float64(math.Float32frombits(word)), err
}

func (r *records) word() (uint32, error) {
	data, err := r.r.Peek(4)
	if err != nil {
		return 0, err
	}
	r.offset += 4
	word := binary.BigEndian.Uint32(data)
	_, err = r.r.Discard(4)
	return word, err
}
