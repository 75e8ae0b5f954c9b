// Package gathers groups the traces of a prestack file, and reads them a gather at a
// time in whatever order they lie. It keeps a small entry for each trace, and never a
// copy of its samples.
package gathers

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// The places in [volume.Entry.Keys].
const (
	flagsKey = iota // the coordinate scalar, above the two flags
	inlineKey
	crosslineKey
	recordKey
	pointKey
	sourceKey   // x, and then y
	receiverKey = sourceKey + 2
)

// The flags.
const (
	digested = 1 << iota
	angular  // the coordinates are not lengths
)

// Digest keeps in e the words of its header by which traces are grouped. The fields give
// the inline and crossline of its CMP.
func Digest(e *volume.Entry, h header.Header, lines [2]header.Field) {
	k := &e.Keys
	k[flagsKey] = int32(h.Int(header.CoordinateScalar))<<2 | digested
	if unit := h.Int(header.CoordinateUnit); unit >= 2 && unit <= 4 {
		k[flagsKey] |= angular
	}
	for axis := range lines {
		if k[inlineKey+axis] = 0; lines[axis].Byte != 0 {
			k[inlineKey+axis] = int32(h.Int(lines[axis]))
		}
		k[sourceKey+axis], k[receiverKey+axis] = h.Word(header.SourceXY[axis].Byte), h.Word(header.ReceiverXY[axis].Byte)
	}
	k[recordKey], k[pointKey] = h.Word(header.FieldRecord.Byte), h.Word(header.SourcePoint.Byte)
}

// Digested reports whether e has its keys.
func Digested(e *volume.Entry) bool { return e.Keys[flagsKey]&digested != 0 }

// CMP returns the inline and crossline of a trace's CMP. A 2D line has an inline of zero.
func CMP(e *volume.Entry) *[2]int32 { return (*[2]int32)(e.Keys[inlineKey:]) }

// ByCMP is the key of a trace's CMP.
func ByCMP(e *volume.Entry) int64 { return pair(e, inlineKey) }

func byRecord(e *volume.Entry) int64   { return int64(e.Keys[recordKey]) }
func byPoint(e *volume.Entry) int64    { return int64(e.Keys[pointKey]) }
func bySource(e *volume.Entry) int64   { return pair(e, sourceKey) }
func byReceiver(e *volume.Entry) int64 { return pair(e, receiverKey) }

func pair(e *volume.Entry, at int) int64 { return int64(e.Keys[at])<<32 + int64(e.Keys[at+1]) }

// Angular reports whether a trace's header says that its coordinates are angles.
func Angular(e *volume.Entry) bool { return e.Keys[flagsKey]&angular != 0 }

// Ends returns where a trace's source and receiver are, with its scalar applied.
func Ends(e *volume.Entry) (source, receiver [2]float64) {
	scalar := int(e.Keys[flagsKey] >> 2)
	for c := range 2 {
		source[c], receiver[c] = header.Scale(int(e.Keys[sourceKey+c]), scalar), header.Scale(int(e.Keys[receiverKey+c]), scalar)
	}
	return source, receiver
}

// Distance returns how far a trace's receiver is from its source.
func Distance(e *volume.Entry) float64 {
	source, receiver := Ends(e)
	return math.Hypot(receiver[0]-source[0], receiver[1]-source[1])
}

// Midpoint returns the mean midpoint of some traces.
func Midpoint(entries []volume.Entry) [2]float64 {
	var x, y float64
	for n := range entries {
		k := &entries[n].Keys
		scalar := int(k[flagsKey] >> 2)
		x += header.Scale(int(k[sourceKey])+int(k[receiverKey]), scalar)
		y += header.Scale(int(k[sourceKey+1])+int(k[receiverKey+1]), scalar)
	}
	return [2]float64{x / float64(2*len(entries)), y / float64(2*len(entries))}
}

// DigestAll gives entries of a listing their keys, unless they have them.
func DigestAll(entries []volume.Entry, l *volume.Listing, encoding volume.HeaderEncoding) error {
	if len(entries) == 0 || Digested(&entries[0]) {
		return nil
	}
	return EachHeader(entries, l, encoding, func(e *volume.Entry, h header.Header) error {
		Digest(e, h, header.LinesOf(encoding))
		return nil
	})
}

// EachHeader visits entries of a listing, each with its header.
func EachHeader(entries []volume.Entry, l *volume.Listing, encoding volume.HeaderEncoding, visit func(*volume.Entry, header.Header) error) error {
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	size := encoding.TraceBytes
	for batch := range slices.Chunk(entries, bufferBytes/size) {
		if err := l.Headers(buffer[:len(batch)*size], batch); err != nil {
			return err
		}
		for n := range batch {
			if err := visit(&batch[n], header.Header{Bytes: buffer[n*size:][:size], Little: encoding.LittleEndian}); err != nil {
				return err
			}
		}
	}
	return nil
}
