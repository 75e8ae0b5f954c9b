package sorting

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
)

// Package segy cannot name these interfaces, so no compiler holds it to them.
func TestSEGYCanBeSorted(t *testing.T) {
	data := make([]byte, 3600+244)
	data[3217], data[3221], data[3225] = 100, 1, 5 // the interval, one sample a trace, and IEEE
	path := filepath.Join(t.TempDir(), "a.sgy")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	source, err := segy.Format().Open(t.Context(), path, volume.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	sink, err := segy.Format().Create(t.Context(), volume.Output{Geometry: source.Info().Geometry})
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Close()
	_, reads := source.(Source)
	if _, writes := sink.(Sink); !reads || !writes {
		t.Errorf("the source can be sorted: %t; the sink: %t", reads, writes)
	}
}
