package receipt

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func logOf(t *testing.T, receipts []Receipt) *Log {
	l := Open(t.TempDir(), "v1", Ref{})
	for _, r := range receipts {
		check(t, l.add(r))
	}
	return l
}

func TestVersion1AndTodaysLogsRead(t *testing.T) {
	want := []Receipt{
		{Piece: checksum.Piece{Offset: 1 << 40, Size: 840, Remainder: 0xfedcba98}, Call: Write, Deferred: true, Traces: volume.Box{Min: [3]int{1, 2, 0}, Max: [3]int{3, 4, 1}}},
		{Piece: checksum.Piece{Name: "a/zarr.json", Size: 7, Remainder: 5}, Call: Finish, Modified: 9, Traces: volume.Box{Max: [3]int{0, 0, 1}}},
	}
	today := logOf(t, want)
	for _, l := range []*Log{today, Open("testdata", "v1", Ref{Edges: store.Edges{Bytes: 43, CRC32: 0x5e9a2ae8}})} {
		var got []Receipt
		check(t, l.Each(t.Context(), func(r Receipt) error { got = append(got, r); return nil }))
		if !slices.Equal(got, want) {
			t.Errorf("%s holds %+v", l.path(), got)
		}
	}
	check(t, os.Truncate(today.path(), 20))
	if err := today.Each(t.Context(), nil); !errors.Is(err, ErrDamaged) {
		t.Errorf("a torn log gave %v", err)
	}
}

func TestCoverFindsEveryGap(t *testing.T) {
	// Every other byte is written, so there are more spans than are held at once.
	const size = 3 * maxSpans
	var receipts []Receipt
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(size / 2) {
		receipts = append(receipts, Receipt{Piece: checksum.Piece{Offset: int64(2 * n), Size: 1}})
	}
	l := logOf(t, receipts)
	for _, wantTwice := range []bool{false, true} {
		next := int64(1)
		twice, err := Book{Logs: []*Log{l}}.Cover(t.Context(), size, func(start, end int64) error {
			if start != next || end != start+1 {
				t.Fatalf("a gap from %d to %d, where the next is at %d", start, end, next)
			}
			next += 2
			return nil
		})
		if err != nil || twice != wantTwice || next != size+1 {
			t.Errorf("twice: %v, with gaps up to %d, %v", twice, next, err)
		}
		check(t, l.add(receipts[0]))
	}
}
