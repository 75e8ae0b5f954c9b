package home

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAReleasedUploadNoteIsRead(t *testing.T) {
	if note, ok := readUploadNote("testdata/upload-v1.json"); !ok || note != (uploadNote{1, "s3://bucket/out/a.sgy", "2f6c"}) {
		t.Errorf("got %+v, %t", note, ok)
	}
}

func TestEachURLHasAHomeOfItsOwn(t *testing.T) {
	urls := []string{"s3://one/a.zarr", "s3://two/a.zarr", "s3://one/x/a.zarr", "s3://one/" + strings.Repeat("é", 400) + ".zarr"}
	l, err := NewLayout("records", "work", append(urls, "out/a.zarr"))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, url := range urls {
		h := l.Of(url)
		if seen[h.Dir] || seen[h.Provenance] || filepath.Dir(h.Dir) != "work" || len(filepath.Base(h.Dir)) > 255 || l.Of(url+"/").Dir != h.Dir {
			t.Errorf("%s has %+v", url, h)
		}
		seen[h.Dir], seen[h.Provenance] = true, true
	}
	if got := l.Of("out/a.zarr").Provenance; got != "records/a.zarr.provenance.json" {
		t.Errorf("the URLs moved a file's provenance to %s", got)
	}
}
