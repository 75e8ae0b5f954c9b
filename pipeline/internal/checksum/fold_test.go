package checksum

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

func TestARemainderIsThatOfTheStandardCRCAtAnyLength(t *testing.T) {
	data := make([]byte, 70_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	for length := 0; length < len(data)-64; length += 37 {
		p, before := data[length%64:][:length], uint32(length)*0x9e3779b9
		if got, want := Update(before, p), ^crc32.Update(^before, crc32.IEEETable, p); got != want {
			t.Fatalf("%d bytes give %08x, want %08x", length, got, want)
		}
	}
}
