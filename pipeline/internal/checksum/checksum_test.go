package checksum

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPiecesInAnyOrderGiveZlibsCRC(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		data := make([]byte, random.IntN(4*minPart))
		var pieces []Piece
		for at := 0; at < len(data); {
			size := min(1+random.IntN(9000), len(data)-at, minPart-at%minPart)
			if random.IntN(5) > 0 { // the rest is never written
				_, _ = rand.NewChaCha8([32]byte{byte(at)}).Read(data[at : at+size])
				pieces = append(pieces, Piece{Offset: int64(at), Size: int64(size), Remainder: Update(0, data[at:at+size])})
			}
			at += size
		}
		sum := OfZeros(int64(len(data)))
		for _, n := range random.Perm(len(pieces)) {
			sum.Add(pieces[n])
		}
		for n, part := range sum.Parts {
			if want := crc32.ChecksumIEEE(data[n*minPart : min((n+1)*minPart, len(data))]); part.CRC32 != want {
				t.Fatalf("seed %d: part %d has %08x, not %08x", seed, n, part.CRC32, want)
			}
		}
	}
}

func TestOneFileAmongManyIsNamed(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) { check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	for n := range maxParts + 50 {
		write(fmt.Sprintf("%04d", n), fmt.Sprint(n))
	}
	sum, err := Of(t.Context(), dir)
	check(t, err)
	check(t, sum.Check())

	check(t, os.Remove(filepath.Join(dir, "0101")))
	write("0200", "other")
	write("0300x", "")
	write("0400", "401") // two of one part trade places
	write("0401", "400")
	got, err := sum.Compare(t.Context(), dir, nil)
	check(t, err)
	want := []Difference{
		{Kind: Missing, File: "0101"}, {Kind: Changed, File: "0200"}, {Kind: Added, File: "0300x"},
		{Kind: Changed, File: "0400", Before: "0402"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoredSumsStillHold(t *testing.T) {
	for _, path := range []string{"testdata/v1", "testdata/v1/c/0"} {
		text, err := os.ReadFile("testdata/sum-of-" + filepath.Base(path) + ".json")
		check(t, err)
		var sum Sum
		check(t, json.Unmarshal(text, &sum))
		check(t, sum.Check())
		if found, err := sum.Compare(t.Context(), path, nil); err != nil || len(found) > 0 {
			t.Errorf("%s: %v, %v", path, found, err)
		}
	}
}

func TestAnUnsoundSumIsRefused(t *testing.T) {
	for _, sum := range []Sum{
		{Method: "later", Parts: []Part{{}}},
		{Method: method},
		{Method: method, Bytes: 10, PartBytes: 1, Parts: []Part{{}}},
		{Method: method, Bytes: 1 << 62, PartBytes: minPart},
		{Method: method, Parts: []Part{{First: "b"}, {First: "a"}}},
	} {
		if sum.Check() == nil {
			t.Errorf("%+v passed", sum)
		}
	}
}
