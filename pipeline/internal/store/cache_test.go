package store

import (
	"os"
	"slices"
	"testing"
)

func TestOnlyWholePagesOfTheBatchBeforeAreDropped(t *testing.T) {
	page := int64(os.Getpagesize())
	for _, f := range []*cacheWriter{{}, {keep: true}} {
		if clean, due := f.note(page+1, writeBehind); !due || len(clean) > 0 {
			t.Fatalf("the first batch: due %t, with %v clean", due, clean)
		}
		// Short writes count as the pages that they dirty.
		var clean []span
		writes := int64(0)
		for due := false; !due; writes++ {
			clean, due = f.note(0, 1)
		}
		want := []span{{2 * page, page + writeBehind}}
		if f.keep {
			want = nil
		}
		if writes != writeBehind/page || !slices.Equal(clean, want) {
			t.Errorf("keep %t: %v clean after %d writes, want %v after %d", f.keep, clean, writes, want, writeBehind/page)
		}
	}
}
