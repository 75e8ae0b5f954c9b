package machine

import (
	"math"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestDiskOfAFolderYetToBeMade(t *testing.T) {
	dir := t.TempDir()
	want, err := DiskOf(dir)
	if err != nil {
		t.Fatal(err)
	}
	if d, err := DiskOf(filepath.Join(dir, "a", "b")); err != nil || d.Free <= 0 || d.Device != want.Device {
		t.Errorf("got %+v, %v; want device %d", d, err, want.Device)
	}
	if _, err := DiskOf("/dev/null/below"); err == nil {
		t.Error("no error for a folder inside a file")
	}
}

func TestWhatFileSystemsReport(t *testing.T) {
	for name, c := range map[string]struct {
		report      unix.Statfs_t
		free, block int64
	}{
		"ordinary":  {unix.Statfs_t{Bsize: 1024, Blocks: 9, Bavail: 3}, 3072, 1024},
		"full":      {unix.Statfs_t{Bsize: 4096, Blocks: 9}, 0, 4096},
		"no sizes":  {unix.Statfs_t{Bsize: 512}, math.MaxInt64, 512},
		"nothing":   {unix.Statfs_t{}, math.MaxInt64, 4096},
		"boundless": {unix.Statfs_t{Bsize: 4096, Blocks: math.MaxUint64, Bavail: math.MaxUint64}, math.MaxInt64, 4096},
		"NFS":       {unix.Statfs_t{Bsize: 1 << 20, Blocks: 9, Bavail: 3}, 3 << 20, 4096},
	} {
		d, err := diskOf(".", func(_ string, s *unix.Statfs_t) error { *s = c.report; return nil })
		if err != nil || d.Free != c.free || d.Block != c.block {
			t.Errorf("%s: got %+v, %v", name, d, err)
		}
	}
}
