// Package numbers converts the number types that files store to float32.
package numbers

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/seispipe/pipe/kernels"
)

// A Kind is a family of number types.
type Kind string

// The kinds of number. Int is two's complement and Float is IEEE 754.
const (
	Int   Kind = "int"
	Uint  Kind = "uint"
	Float Kind = "float"
	IBM   Kind = "IBM float"
)

// A Type says how one number is stored.
type Type struct {
	Kind      Kind
	Size      int // in bytes
	BigEndian bool
}

// String names t as NumPy would, without its byte order.
func (t Type) String() string { return string(t.Kind) + strconv.Itoa(8*t.Size) }

// Valid reports whether t can be decoded: an integer of 1, 2, 3, 4 or 8 bytes,
// an IEEE float of 2, 4 or 8, or an IBM float of 4.
func (t Type) Valid() bool {
	switch t.Kind {
	case Int, Uint:
		return t.Size >= 1 && t.Size <= 4 || t.Size == 8
	case Float:
		return t.Size == 2 || t.Size == 4 || t.Size == 8
	}
	return t.Kind == IBM && t.Size == 4
}

// Integer reports whether t holds only whole numbers.
func (t Type) Integer() bool { return t.Kind == Int || t.Kind == Uint }

// Decode fills dst from the first len(dst) numbers of src, each rounded once
// to the nearest float32. The type must be valid.
func (t Type) Decode(dst []float32, src []byte) {
	size, spare := t.Size, uint(64-8*t.Size)
	switch {
	case t.Kind == IBM:
		kernels.DecodeIBM(dst, src, t.BigEndian)
	case t.Kind == Float && size == 4:
		kernels.DecodeIEEE(dst, src, t.BigEndian)
	case t.Kind == Int && size == 2:
		kernels.DecodeInt16(dst, src, t.BigEndian)
	case t.Kind == Int:
		for n := range dst {
			dst[n] = float32(int64(t.Bits(src[n*size:])<<spare) >> spare)
		}
	case t.Kind == Uint:
		for n := range dst {
			dst[n] = float32(t.Bits(src[n*size:]))
		}
	case size == 2:
		for n := range dst {
			dst[n] = half(uint32(t.Bits(src[n*size:])))
		}
	default:
		for n := range dst {
			dst[n] = float32(math.Float64frombits(t.Bits(src[n*size:])))
		}
	}
}

// Bits returns the number at the start of b as an unsigned integer.
func (t Type) Bits(b []byte) uint64 {
	switch {
	case t.Size == 1:
		return uint64(b[0])
	case t.Size == 2 && t.BigEndian:
		return uint64(binary.BigEndian.Uint16(b))
	case t.Size == 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case t.Size == 3 && t.BigEndian:
		return uint64(b[0])<<16 | uint64(b[1])<<8 | uint64(b[2])
	case t.Size == 3:
		return uint64(b[2])<<16 | uint64(b[1])<<8 | uint64(b[0])
	case t.Size == 4 && t.BigEndian:
		return uint64(binary.BigEndian.Uint32(b))
	case t.Size == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case t.BigEndian:
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// half widens an IEEE float16.
func half(h uint32) float32 {
	sign, rest := h>>15<<31, h&0x7fff
	switch {
	case rest >= 0x7c00: // Inf or NaN
		return math.Float32frombits(sign | 0x7f800000 | rest<<13)
	case rest < 0x400: // zero or subnormal
		return math.Float32frombits(sign | math.Float32bits(float32(rest)*0x1p-24))
	}
	return math.Float32frombits(sign | (rest<<13 + (127-15)<<23))
}
