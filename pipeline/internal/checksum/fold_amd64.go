package checksum

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/cpuid/v2"
)

const (
	// foldBytes is what four vectors hold.
	foldBytes = 128
	// Fewer bytes are not worth a second call.
	leastFolded = 64 * foldBytes
)

// foldFactors move the two halves of 16 bytes on by foldBytes. A carry-less product of
// reflected numbers comes out 33 bits early, which they make up for.
var foldFactors = sync.OnceValue(func() *[2]uint64 {
	return &[2]uint64{uint64(pad(one, foldBytes+4)) << 1, uint64(pad(one, foldBytes-4)) << 1}
})

// fold adds most of p to a remainder, and returns the rest. Package crc32 has no code
// for 256-bit carry-less products, which double its speed on processors without AVX-512.
func fold(remainder uint32, p []byte) (_ uint32, rest []byte) {
	if len(p) < leastFolded || !cpuid.CPU.Has(cpuid.VPCLMULQDQ) || !cpuid.CPU.Has(cpuid.AVX2) || cpuid.CPU.Has(cpuid.AVX512F) {
		return remainder, p
	}
	sum, whole := [foldBytes]byte(p), len(p)/foldBytes*foldBytes
	binary.LittleEndian.PutUint32(sum[:], binary.LittleEndian.Uint32(p)^remainder)
	foldAVX2(&sum, p[foldBytes:whole], foldFactors())
	return divide(0, sum[:]), p[whole:]
}

// foldAVX2 leaves in sum bytes with the same remainder as those of sum and then p, which
// is a positive multiple of foldBytes long.
//
//go:noescape
func foldAVX2(sum *[foldBytes]byte, p []byte, factors *[2]uint64)
