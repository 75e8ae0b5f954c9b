package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// DecodeIEEE fills dst from the 4-byte IEEE floats at the start of src.
func DecodeIEEE(dst []float32, src []byte, bigEndian bool) {
	if bigEndian {
		simd.DecodeIEEEBig(dst, src)
	} else {
		simd.DecodeIEEELittle(dst, src)
	}
}

// DecodeIBM fills dst from the 4-byte IBM floats at the start of src. Each is
// rounded once, to nearest, and one that is too large becomes an infinity.
func DecodeIBM(dst []float32, src []byte, bigEndian bool) {
	quick, exact := simd.QuickIBMLittle, simd.DecodeIBMLittle
	if bigEndian {
		quick, exact = simd.QuickIBMBig, simd.DecodeIBMBig
	}
	if gaveUp := quick(dst, src); gaveUp {
		exact(dst, src)
	}
}

// DecodeInt16 fills dst from the 2-byte signed integers at the start of src.
func DecodeInt16(dst []float32, src []byte, bigEndian bool) {
	if bigEndian {
		simd.DecodeInt16Big(dst, src)
	} else {
		simd.DecodeInt16Little(dst, src)
	}
}

// EncodeIEEE writes src to the start of dst as 4-byte IEEE floats.
func EncodeIEEE(dst []byte, src []float32, bigEndian bool) {
	if bigEndian {
		simd.EncodeIEEEBig(dst, src)
	} else {
		simd.EncodeIEEELittle(dst, src)
	}
}

// EncodeIBM writes src to the start of dst as 4-byte IBM floats, rounded to
// nearest and ties to even. NaN and Inf become numbers that decode as Inf.
func EncodeIBM(dst []byte, src []float32, bigEndian bool) {
	if bigEndian {
		simd.EncodeIBMBig(dst, src)
	} else {
		simd.EncodeIBMLittle(dst, src)
	}
}
