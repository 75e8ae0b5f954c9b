package survey

import (
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

func TestAnotherVersionOrReaderReplacesAScan(t *testing.T) {
	opts := volume.ReadOptions{IndexDir: "scans", IndexReader: "build 1"}
	first, changed, elsewhere := newCache("a.sgy", "monday", opts), newCache("a.sgy", "tuesday", opts), newCache("b.sgy", "monday", opts)
	opts.IndexReader = "build 2"
	for _, later := range []cache{changed, newCache("a.sgy", "monday", opts)} {
		if later.path != first.path || later.key == first.key {
			t.Errorf("%v should take the place of %v", later, first)
		}
	}
	if elsewhere.path == first.path {
		t.Errorf("two files share %s", first.path)
	}
}

// The fixture is the scan of five traces, of which the last is dead: crosslines
// 20, 22 and 24 of inline 10, then 24 and 22 of inline 11.
func TestVersion2Opens(t *testing.T) {
	var r reader
	if _, ok := r.recall(t.Context(), cache{"testdata/v2.scan", "another key"}); ok {
		t.Error("the scan of another file was used")
	}
	x, ok := r.recall(t.Context(), cache{"testdata/v2.scan", "key"})
	if !ok {
		t.Fatal("the scan was not used")
	}
	defer x.Close()
	var positions []int64
	formattest.Must(t, x.Walk(volume.Shape{2, 3, 1}.Box(), 1, func(s index.Span) error {
		positions = append(positions, s.Position)
		return nil
	}))
	if found := r.found; !slices.Equal(positions, []int64{0, 1, 2, -1, 4, 3}) || x.Live != 4 || found.Words != header.Lines ||
		found.Grid[1] != (volume.Lines{First: 20, Step: 2, Count: 3}) || found.Samples.Interval != 4 || len(found.Inferences) != 1 {
		t.Errorf("got positions %v, %d live, and %+v", positions, x.Live, found)
	}
}

// Version 1 took some gathers for stacks, and knew nothing of weighting factors.
func TestVersion1IsScannedAgain(t *testing.T) {
	var r reader
	if _, ok := r.recall(t.Context(), cache{"testdata/v1.scan", "key"}); ok {
		t.Error("a scan by older rules was used")
	}
}
