package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

const (
	signBit   = 0x80000000
	magnitude = 0x7fffffff
)

// codec converts between float32 and the sample formats of files.
func codec(f *vec.File) {
	for _, order := range []byteOrder{"Little", "Big"} {
		order.decoder(f, "IEEE", 4, vec.Value.FromBits)
		order.decoder(f, "IBM", 4, fromIBM)
		order.quickIBM(f)
		order.decoder(f, "Int16", 2, func(word vec.Value) vec.Value {
			if order == "Little" {
				word = word.Shl(16)
			}
			return word.Sar(16).To(vec.F32)
		})
		order.encoder(f, "IEEE", vec.Value.Bits)
		order.encoder(f, "IBM", toIBM)
	}
	f.Kernel("AnyNonFinite", "reports whether x holds a NaN or an Inf.", func(k *vec.Kernel) {
		k.Unroll(4, 4)
		k.StopIf(k.Floats("x").At(0).Bits().And(magnitude).Greater(0x7f7fffff))
	})
}

type byteOrder string

func (o byteOrder) arrange(word vec.Value) vec.Value {
	if o == "Big" {
		return word.SwapBytes()
	}
	return word
}

func (o byteOrder) decoder(f *vec.File, format string, size int, decode func(vec.Value) vec.Value) {
	f.Kernel("Decode"+format+string(o), "fills dst from the samples in src.", func(k *vec.Kernel) {
		dst, src := k.Floats("dst"), k.Bytes("src", size)
		k.Unroll(2, 2)
		dst.Set(0, decode(o.arrange(src.At(0))))
	})
}

func (o byteOrder) encoder(f *vec.File, format string, encode func(vec.Value) vec.Value) {
	f.Kernel("Encode"+format+string(o), "writes the samples of src to dst.", func(k *vec.Kernel) {
		dst, src := k.Bytes("dst", 4), k.Floats("src")
		k.Unroll(2, 2)
		dst.Set(0, o.arrange(encode(src.At(0))))
	})
}

// quickIBM multiplies the fraction twice by the square root of its scale, which
// is a float32 where the scale may not be. Both products are exact, or overflow.
func (o byteOrder) quickIBM(f *vec.File) {
	f.Kernel("QuickIBM"+string(o), "fills dst from the samples in src, but gives up and returns true at one that may be denormal.", func(k *vec.Kernel) {
		dst, word := k.Floats("dst"), o.arrange(k.Bytes("src", 4).At(0))
		k.Unroll(4, 2)
		// Zero wraps round to the top, and passes.
		const leastSafe = 39 << 24
		k.StopIf(word.And(magnitude).Add(magnitude).Less(leastSafe - 1 - signBit))
		root := word.And(0x7f000000).Sub(13 << 23).FromBits()
		dst.Set(0, word.And(0xffffff).To(vec.F32).Mul(root).Mul(root).Bits().Or(word.And(signBit)).FromBits())
	})
}

// fromIBM works on integers, so that it is exact even while denormals are flushed.
func fromIBM(word vec.Value) vec.Value {
	fraction := word.And(0xffffff)
	normal := fraction.To(vec.F32).Bits()
	scale := word.Shr(22).And(0x1fc).Sub(280) // the value is fraction * 2^scale
	exponent := normal.Shr(23).Add(scale)

	bits := exponent.Greater(254).Select(0x7f800000, normal.Add(scale.Shl(23)))
	denormal := roundedShift(normal.And(0x7fffff).Or(0x800000), exponent.Neg().Add(1).Min(25))
	bits = exponent.Less(1).Select(denormal, bits)
	return fraction.Equal(0).Select(0, bits).Or(word.And(signBit)).FromBits()
}

// toIBM rounds to nearest. Every finite float32 is within IBM's range.
func toIBM(x vec.Value) vec.Value {
	bits := x.Bits().And(magnitude)
	// Converting a denormal's bits as an integer normalises it.
	normal := bits.Less(0x800000).Select(bits.To(vec.F32).Bits().Sub(149<<23), bits)
	power := normal.Sar(23).Add(256 - 126 + 3) // of two, rounded up to one of 16 by the shift below
	fraction := roundedShift(normal.And(0x7fffff).Or(0x800000).Shl(1), power.And(3).Xor(3).Add(1))
	word := bits.Equal(0).Select(0, power.Shr(2).Shl(24).Or(fraction))
	return word.Or(x.Bits().And(signBit))
}

// roundedShift returns x / 2^n for n of at least 1, rounding ties to even.
func roundedShift(x, n vec.Value) vec.Value {
	belowHalf := n.Or(-1).Shr(n.Neg().Add(33))
	return x.Add(belowHalf).Add(x.Shr(n).And(1)).Shr(n)
}
