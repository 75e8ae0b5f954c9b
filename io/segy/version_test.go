package segy

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestALastingVersionSeesThroughARestoredTime(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "survey.sgy"))
	must(t, err)
	defer f.Close()
	version := func(lasting bool, after time.Duration) string {
		v, err := versionOf(f, lasting, time.Now().Add(after))
		must(t, err)
		return v
	}
	if version(true, time.Hour) != "" || version(false, 0) == "" {
		t.Error("a small file's scan should be kept for a cluster, and not for all time")
	}
	must(t, f.Truncate(worthKeeping))
	if v := version(true, -time.Hour); v != "" {
		t.Errorf("a file that has not settled has the version %s", v)
	}

	then := time.Unix(1e9, 0)
	must(t, os.Chtimes(f.Name(), then, then))
	before, shared := version(true, time.Hour), version(false, 0)
	// The clock of changes has to tick first.
	for try := 0; version(true, time.Hour) == before; try++ {
		if time.Sleep(10 * time.Millisecond); try > 300 {
			t.Fatalf("the file was rewritten, and is still %s", before)
		}
		_, err = f.WriteAt([]byte{1}, 0)
		must(t, err)
		must(t, os.Chtimes(f.Name(), then, then))
	}
	if after := version(false, 0); after != shared {
		t.Errorf("the size and time changed, from %s to %s", shared, after)
	}
}
