package store

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func TestWalkVisitsWhatWalkDirDoes(t *testing.T) {
	root, files := t.TempDir(), fstest.MapFS{"c.json": {}, "empty": {Mode: fs.ModeDir}}
	for n := range 60 {
		files[fmt.Sprintf("c/%d/%d", n%19, n)], files[fmt.Sprint("c/", n, ".x")] = &fstest.MapFile{Data: make([]byte, n)}, &fstest.MapFile{}
	}
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	var got, want []Entry
	wantErr := fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		if info, _ := e.Info(); !e.IsDir() {
			want = append(want, Entry{Name: name, Size: info.Size(), Modified: info.ModTime().UnixNano()})
		}
		return err
	})
	if err := Walk(t.Context(), root, func(e Entry) { got = append(got, e) }); err != nil || wantErr != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v, %v", got, err, want, wantErr)
	}
}
