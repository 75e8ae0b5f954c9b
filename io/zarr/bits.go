package zarr

import (
	"fmt"
	"math"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
)

const (
	bitsOption   = "bits"
	mantissaBits = 23
)

// A rounder keeps the leading bits of each sample's mantissa, so that the rest
// compress to nothing. A nil one keeps them all.
type rounder struct {
	bits int

	mu             sync.Mutex
	raw, stored    int64 // bytes
	worst, largest float32
}

func newRounder(bits int) *rounder {
	if bits == 0 {
		return nil
	}
	return &rounder{bits: bits}
}

// round rounds the float32s of a chunk to the nearest, and a tie to the even one.
func (r *rounder) round(chunk []byte) {
	if r == nil || r.bits == mantissaBits {
		return
	}
	const exponent, sign = 0x7f800000, 1 << 31
	dropped := mantissaBits - r.bits
	mask := uint32(1)<<dropped - 1
	var worst, largest float32
	words := arrow.Uint32Traits.CastFromBytes(chunk)
	for n, word := range words {
		rounded := (word + mask>>1 + word>>dropped&1) &^ mask
		if word&exponent == exponent {
			continue // it is no number
		} else if rounded&exponent == exponent {
			rounded = word &^ mask // it would overflow
		}
		words[n] = rounded
		size := math.Float32frombits(word &^ sign)
		if off := math.Float32frombits(math.Float32bits(math.Float32frombits(rounded&^sign)-size) &^ sign); off > worst {
			worst = off
		}
		if size > largest {
			largest = size
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.worst, r.largest = max(r.worst, worst), max(r.largest, largest)
}

// count notes the bytes of some samples, and what they were stored in.
func (r *rounder) count(raw, stored int64) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.raw, r.stored = r.raw+raw, r.stored+stored
	}
}

// Notice implements [volume.Noticer].
func (s *sink) Notice() (text string) {
	r := s.rounder
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stored > 0 {
		text = fmt.Sprintf("with %d bits, the compression ratio of the samples is %.2f; the worst error is %.3g, in amplitudes of up to %.3g",
			r.bits, float64(r.raw)/float64(r.stored), r.worst, r.largest)
	}
	r.raw, r.stored, r.worst, r.largest = 0, 0, 0, 0
	return text
}
