// Package header names the fields of SEG-Y and Seismic Unix headers and reads
// and writes them in either byte order.
package header

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/seispipe/pipe/io/volume"
)

// Sizes of the parts of a file.
const (
	TextBytes  = 3200 // the text header, an extended one, or a trailer block
	FileBytes  = 3600 // the text and binary headers
	TraceBytes = 240
)

// A Field is a number in a header. Byte counts from 1, as the standard does.
type Field struct {
	Byte     int  `json:"byte"`
	Width    int  `json:"width"`
	Unsigned bool `json:"unsigned,omitempty"`
}

// Word returns the signed 4-byte field at a byte.
func Word(at int) Field { return Field{Byte: at, Width: 4} }

func short(at int) Field           { return Field{Byte: at, Width: 2} }
func unsigned(at, width int) Field { return Field{Byte: at, Width: width, Unsigned: true} }

// Fields of the binary header, counted from the start of the file.
var (
	EnsembleTraces = short(3213)
	FileInterval   = unsigned(3217, 2)
	FileSamples    = unsigned(3221, 2)
	FormatCode     = unsigned(3225, 2)
	EnsembleFold   = short(3227)
	Sorting        = short(3229)
	LengthUnit     = short(3255)
	Major          = unsigned(3501, 1)
	Minor          = unsigned(3502, 1)
	FixedLength    = short(3503)
	ExtendedText   = short(3505)
)

// Fields of the binary header that mean something only in revision 2.
var (
	LongSamples      = unsigned(3269, 4)
	LongInterval     = Field{Byte: 3273, Width: 8} // float64
	OrderMark        = unsigned(3297, 4)
	ExtraHeaders     = unsigned(3507, 2)
	WideExtraHeaders = Word(3507) // as the text of revision 2.0 has it
	TraceCount       = unsigned(3513, 8)
	FirstTrace       = unsigned(3521, 8)
	Trailers         = Word(3529)
)

// Fields of a trace header.
var (
	LineSequence     = Word(1)
	FileSequence     = Word(5)
	FieldRecord      = Word(9)
	Channel          = Word(13)
	SourcePoint      = Word(17)
	CDP              = Word(21)
	TraceKind        = short(29)
	Fold             = short(33)
	Offset           = Word(37)
	CoordinateScalar = short(71)
	SourceXY         = [2]Field{Word(73), Word(77)}
	ReceiverXY       = [2]Field{Word(81), Word(85)}
	CoordinateUnit   = short(89)
	Delay            = short(109)
	Samples          = unsigned(115, 2)
	Interval         = unsigned(117, 2)
	Weighting        = short(169) // an integer sample is worth 2^-N of itself
	CDPXY            = [2]Field{Word(181), Word(185)}
	Lines            = [2]Field{Word(189), Word(193)}
	TimeScalar       = short(215)

	// Times are the fields besides Delay to which TimeScalar applies.
	Times = [...]Field{short(95), short(97), short(99), short(101), short(103), short(105), short(107), short(111), short(113)}

	// These two lie in the standard extension that may follow the header.
	ExtensionSamples  = unsigned(TraceBytes+137, 4)
	ExtensionInterval = Field{Byte: TraceBytes + 145, Width: 8} // float64
)

// Fields of a Seismic Unix trace header.
var (
	UnixInterval = Word(181) // d1, a float32
	UnixFirst    = Word(185) // f1, a float32
	UnixTraces   = Word(205)
	// UnixLines lie in unassigned bytes: the format has no line numbers.
	UnixLines = [2]Field{Word(221), Word(225)}
)

// Values of fields.
const (
	LiveKind      = 1 // of TraceKind
	DeadKind      = 2
	DepthKind     = 25 // in revision 2
	UnixDepthKind = 130
	Stacked       = 4 // of Sorting
	Metres        = 1 // of LengthUnit
	Feet          = 2
	Mark          = 0x01020304 // of OrderMark
)

// LinesOf returns the fields that hold line numbers. One that no word holds is zero.
func LinesOf(e volume.HeaderEncoding) [2]Field {
	return [2]Field{{Byte: e.InlineByte, Width: e.InlineWidth}, {Byte: e.CrosslineByte, Width: e.CrosslineWidth}}
}

// String gives the bytes of f, as 189-192.
func (f Field) String() string { return fmt.Sprintf("%d-%d", f.Byte, f.Byte+f.Width-1) }

// Holds reports whether f has room for v.
func (f Field) Holds(v int) bool {
	spare := 64 - 8*f.Width
	if f.Unsigned {
		return v >= 0 && uint64(v)<<spare>>spare == uint64(v)
	}
	return v<<spare>>spare == v
}

// A Header is raw bytes and their order.
type Header struct {
	Bytes  []byte
	Little bool
}

// Int returns a field. A u64 past the range of int comes out negative.
func (h Header) Int(f Field) int {
	b := h.Bytes[f.Byte-1:]
	var v uint64
	switch {
	case f.Width == 4 && h.Little:
		v = uint64(binary.LittleEndian.Uint32(b))
	case f.Width == 4:
		v = uint64(binary.BigEndian.Uint32(b))
	case f.Width == 2 && !h.Little:
		v = uint64(binary.BigEndian.Uint16(b))
	case h.Little:
		for n := f.Width - 1; n >= 0; n-- {
			v = v<<8 | uint64(b[n])
		}
	default:
		for _, c := range b[:f.Width] {
			v = v<<8 | uint64(c)
		}
	}
	if f.Unsigned {
		return int(v)
	}
	spare := uint(64-8*f.Width) & 63
	return int(v<<spare) >> spare
}

// Word is [Header.Int] for the signed 4-byte field at a byte. It is short enough to be inlined.
func (h Header) Word(at int) int32 {
	v := binary.BigEndian.Uint32(h.Bytes[at-1:])
	if h.Little {
		v = bits.ReverseBytes32(v)
	}
	return int32(v)
}

// Pair returns two fields.
func (h Header) Pair(f [2]Field) [2]int { return [2]int{h.Int(f[0]), h.Int(f[1])} }

// Set stores a value that the field holds.
func (h Header) Set(f Field, v int) {
	b := h.Bytes[f.Byte-1:][:f.Width]
	for n := range b {
		if h.Little {
			b[n] = byte(v)
		} else {
			b[len(b)-1-n] = byte(v)
		}
		v >>= 8
	}
}

// SetPair stores two values.
func (h Header) SetPair(f [2]Field, v [2]int) {
	h.Set(f[0], v[0])
	h.Set(f[1], v[1])
}

// Float returns a field that holds an IEEE number of its width.
func (h Header) Float(f Field) float64 {
	if f.Width == 4 {
		return float64(math.Float32frombits(uint32(h.Int(f))))
	}
	return math.Float64frombits(uint64(h.Int(f)))
}

// SetFloat stores an IEEE number of the field's width.
func (h Header) SetFloat(f Field, v float64) {
	if f.Width == 4 {
		h.Set(f, int(math.Float32bits(float32(v))))
	} else {
		h.Set(f, int(math.Float64bits(v)))
	}
}

// Dead reports whether a trace header flags its trace as dead.
func (h Header) Dead() bool { return h.Int(TraceKind) == DeadKind }

// Revision0 reports whether a binary header claims no revision, so that bytes
// 181-240 of the trace headers are free for any use.
func (h Header) Revision0() bool { return h.Int(Major) == 0 && h.Int(Minor) == 0 && !h.Revision2() }

// Revision2 reports whether the fields that revision 2 added to a binary header
// can be trusted. The revision number alone is too often junk to settle that.
func (h Header) Revision2() bool {
	major, minor, mark := h.Int(Major), h.Int(Minor), h.Int(OrderMark)
	claimed := major == 2 || minor == 2 && major <= 1 // the two bytes may be swapped
	return claimed && mark == 0 || mark == Mark && (claimed || major != 1 && minor != 1)
}

// Lengths returns the unit of length that a binary header states, if any.
func (h Header) Lengths() volume.Unit {
	return map[int]volume.Unit{Metres: volume.Metres, Feet: volume.Feet}[h.Int(LengthUnit)]
}

// Scale applies a scalar: a positive one multiplies, a negative one divides.
func Scale(v, scalar int) float64 {
	if scalar < 0 {
		return float64(v) / float64(-scalar)
	}
	return float64(v) * float64(max(scalar, 1))
}

// ValidTimeScalar reports whether a scalar is 0 or a power of ten up to 10000.
func ValidTimeScalar(scalar int) bool {
	switch max(scalar, -scalar) {
	case 0, 1, 10, 100, 1000, 10000:
		return true
	}
	return false
}
