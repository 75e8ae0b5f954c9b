package grids

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// Where SEG-Y keeps the words of a trace header, counted from 1.
const (
	lineSequenceByte, fileSequenceByte, cdpByte = 1, 5, 21
	kindByte, scalarByte, coordinateUnitByte    = 29, 71, 89
	sourceXByte, cdpXByte                       = 73, 181 // each followed by Y
	inlineByte, crosslineByte                   = 189, 193
	headerBytes                                 = 240
)

// Where it keeps those of the binary header.
const ensembleTracesByte, foldByte, sortingByte, revisionByte, fixedLengthByte = 3213, 3227, 3229, 3501, 3503

// lineHeaders are the [volume.Headers] of a route. They hold its coordinates, which
// a geometry cannot once the line bends.
type lineHeaders struct {
	route   *route
	divisor float64 // the finest that leaves every coordinate room in its word
}

func newLineHeaders(r *route) lineHeaders {
	low, high := boundsOf(r.bends...)
	h := lineHeaders{r, 100}
	for h.divisor > 1 && max(-low[0], -low[1], high[0], high[1])*h.divisor >= math.MaxInt32 {
		h.divisor /= 10
	}
	return h
}

// File leaves the sample axis and the sample format to whoever writes it.
func (h lineHeaders) File() []byte {
	const lines, width, binaryBytes = 40, 80, 400
	first, last := h.route.bends[0], h.route.bends[len(h.route.bends)-1]
	text := [lines]string{
		fmt.Sprintf("ARBITRARY LINE THROUGH %d POINTS, WITH A TRACE EVERY %.6g", len(h.route.bends), h.route.spacing),
		fmt.Sprintf("FROM X %.2f Y %.2f TO X %.2f Y %.2f", first[0], first[1], last[0], last[1]),
		"TRACE NUMBER: BYTES 21-24 AND 193-196. INLINE 1: BYTES 189-192",
		"CDP X: BYTES 181-184. CDP Y: BYTES 185-188. THEIR SCALAR: BYTES 71-72",
		38: "SEG Y REV1", 39: "END TEXTUAL HEADER",
	}
	var file []byte
	for n, line := range text {
		file = fmt.Appendf(file, "C%2d %-*.*s", n+1, width-4, width-4, line)
	}
	file = append(file, make([]byte, binaryBytes)...)
	const stacked, revision1 = 4, 0x100
	for at, word := range map[int]uint16{ensembleTracesByte: 1, foldByte: 1, sortingByte: stacked, revisionByte: revision1, fixedLengthByte: 1} {
		binary.BigEndian.PutUint16(file[at-1:], word)
	}
	return file
}

func (lineHeaders) Encoding() volume.HeaderEncoding {
	return volume.HeaderEncoding{TraceBytes: headerBytes, InlineByte: inlineByte, InlineWidth: 4, CrosslineByte: crosslineByte, CrosslineWidth: 4}
}

// Positions gives an absent trace a place too, so that a section keeps its length.
func (lineHeaders) Positions(_, j int, dst []int64) error {
	for n := range dst {
		dst[n] = int64(j + n)
	}
	return nil
}

func (h lineHeaders) Traces(_, j int, dst []byte) error {
	clear(dst)
	for ; len(dst) > 0; dst, j = dst[headerBytes:], j+1 {
		short := func(at, v int) { binary.BigEndian.PutUint16(dst[at-1:], uint16(v)) }
		long := func(at, v int) { binary.BigEndian.PutUint32(dst[at-1:], uint32(v)) }
		for _, at := range [...]int{lineSequenceByte, fileSequenceByte, cdpByte, crosslineByte} {
			long(at, j+1)
		}
		const seismic, lengths = 1, 1
		long(inlineByte, 1)
		short(kindByte, seismic)
		short(coordinateUnitByte, lengths)
		short(scalarByte, -int(h.divisor))
		for axis, coordinate := range h.route.position(j) {
			word := int(math.Round(coordinate * h.divisor))
			long(sourceXByte+4*axis, word)
			long(cdpXByte+4*axis, word)
		}
	}
	return nil
}
