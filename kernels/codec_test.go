package kernels

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// onEachFamily runs a test once for each family that the processor supports.
func onEachFamily(t *testing.T, test func(t *testing.T)) {
	simd.Each(func(f simd.Family) { t.Run(f.String(), test) })
}

// awkwardWords has every leading byte, over fractions of every length.
func awkwardWords() (words []uint32) {
	random := rand.New(rand.NewPCG(1, 2))
	for top := range uint32(256) {
		for length := range 25 {
			mask := uint32(1)<<length - 1
			for _, fraction := range []uint32{mask, mask + 1, mask + 2, random.Uint32() & mask, 3 << length >> 2} {
				words = append(words, top<<24|fraction&0xffffff)
			}
		}
	}
	return words[:len(words)-3]
}

func ibmValue(word uint32) float64 {
	return math.Copysign(math.Ldexp(float64(word&0xffffff), 4*int(word>>24&127)-280), float64(int32(word)))
}

func ibmWord(x float32) uint32 {
	sign := math.Float32bits(x) & (1 << 31)
	if x == 0 {
		return sign
	}
	fraction, exponent := math.Abs(float64(x)), uint32(64)
	for ; fraction >= 1; fraction /= 16 {
		exponent++
	}
	for ; fraction < 1./16; fraction *= 16 {
		exponent--
	}
	return sign | exponent<<24 | uint32(math.RoundToEven(fraction*(1<<24)))
}

func byteOrders() map[bool]binary.ByteOrder {
	return map[bool]binary.ByteOrder{true: binary.BigEndian, false: binary.LittleEndian}
}

func TestDecode(t *testing.T) {
	words := awkwardWords()
	onEachFamily(t, func(t *testing.T) {
		for big, order := range byteOrders() {
			src, _ := binary.Append(nil, order, words)
			ieee, ibm, short := make([]float32, len(words)), make([]float32, len(words)), make([]float32, len(words))
			mode := FlushDenormals()
			DecodeIEEE(ieee, src, big)
			DecodeIBM(ibm, src, big)
			DecodeInt16(short, src, big)
			mode.Restore()
			for n, w := range words {
				if got := math.Float32bits(ieee[n]); got != w {
					t.Fatalf("IEEE %08x decodes as %08x", w, got)
				}
				if want := float32(ibmValue(w)); math.Float32bits(ibm[n]) != math.Float32bits(want) {
					t.Fatalf("IBM %08x decodes as %g, want %g", w, ibm[n], want)
				}
				if want := float32(int16(order.Uint16(src[2*n:]))); short[n] != want {
					t.Fatalf("int16 %g decodes as %g", want, short[n])
				}
			}
		}
	})
}

// One tiny number sends a whole call down the slow path, so each is decoded among ones.
func TestDecodeIBMOneAtATime(t *testing.T) {
	var wants []uint32
	for _, w := range awkwardWords() {
		wants = append(wants, math.Float32bits(float32(ibmValue(w))))
	}
	onEachFamily(t, func(t *testing.T) {
		for big, order := range byteOrders() {
			src, _ := binary.Append(nil, order, slices.Repeat([]uint32{ibmWord(1)}, 70))
			got := make([]float32, 70)
			for n, w := range awkwardWords() {
				at := n % len(got)
				order.PutUint32(src[4*at:], w)
				DecodeIBM(got, src, big)
				if math.Float32bits(got[at]) != wants[n] || got[(at+1)%len(got)] != 1 {
					t.Fatalf("IBM %08x at %d decodes as %08x, want %08x", w, at, math.Float32bits(got[at]), wants[n])
				}
				order.PutUint32(src[4*at:], ibmWord(1))
			}
		}
	})
}

func TestEncode(t *testing.T) {
	var src []float32
	for _, w := range awkwardWords() {
		if w>>23&255 != 255 {
			src = append(src, math.Float32frombits(w))
		}
	}
	onEachFamily(t, func(t *testing.T) {
		for big, order := range byteOrders() {
			ieee, ibm := make([]byte, 4*len(src)), make([]byte, 4*len(src))
			EncodeIEEE(ieee, src, big)
			EncodeIBM(ibm, src, big)
			for n, x := range src {
				if got := order.Uint32(ieee[4*n:]); got != math.Float32bits(x) {
					t.Fatalf("%g encodes as IEEE %08x", x, got)
				}
				if got := order.Uint32(ibm[4*n:]); got != ibmWord(x) {
					t.Fatalf("%g encodes as IBM %08x, want %08x", x, got, ibmWord(x))
				}
			}
		}
	})
}

func TestFirstNonFinite(t *testing.T) {
	onEachFamily(t, func(t *testing.T) {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			for at := range 100 {
				x := make([]float32, 100)
				x[0] = -math.MaxFloat32
				x[at], x[99] = float32(bad), float32(bad)
				if before, got := FirstNonFinite(x[:at]), FirstNonFinite(x[:at+1]); before != -1 || got != at {
					t.Fatalf("%g at %d: found at %d, and at %d in the samples before it", bad, at, got, before)
				}
			}
		}
	})
}
