package gathers

import (
	"math/rand/v2"
	"testing"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// With a byte of memory, these IDs take three windows and their marks go to scratch.
func TestSequenceByIDKeepsTheOrderOfWhatIsLeft(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var entries []volume.Entry
	var kept, aside []int64
	listedBefore := []int64{0} // each position
	for id := range int64(150_000) {
		listed := rng.IntN(9) > 0
		switch {
		case rng.IntN(4) == 0 || id/1000 == 3:
			continue
		case listed:
			entries = append(entries, volume.Entry{ID: id})
		default:
			aside = append(aside, id)
		}
		kept, listedBefore = append(kept, id), append(listedBefore, int64(len(entries)))
	}
	l := &volume.Listing{List: func(dst []volume.Entry, _, _ int) ([]volume.Entry, error) { return append(dst, entries...), nil }}
	l.Aside.Each = func(_ bool, visit func(int64, []byte, []float32) error) (err error) {
		for _, id := range aside {
			err = visit(id, nil, nil)
		}
		return err
	}
	s, position, err := SequenceByID(t.Context(), volume.Numbered(volume.Shape{1, 1, 1}), l, index.Limits{Memory: 1, Scratch: t.TempDir()})
	if err != nil || s.Traces() != int64(len(kept)) {
		t.Fatal(err)
	}
	defer s.Close()
	for n := range 300 {
		first := rng.IntN(len(kept))
		last := max(first+rng.IntN(len(kept)-first), (len(kept)-1)*(n%2))
		at, err := position(kept[first])
		between, other := s.Between(int64(first), int64(last))
		if want := listedBefore[last+1] - listedBefore[first]; err != nil || other != nil || at != int64(first) || between != want {
			t.Fatalf("position %d came out as %d, with %d traces up to %d and not %d: %v, %v", first, at, between, last, want, err, other)
		}
	}
}
