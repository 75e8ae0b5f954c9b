package recipe

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/workflows"
)

// Stamp returns a text that changes when a file, or any file in a folder, does.
// A survey is too large to checksum, so it goes by size and time.
func Stamp(path string) (string, error) {
	path = workflows.Destination(path)
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return fmt.Sprintf("%d bytes, modified %s", info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano)), nil
	}
	sum, files := sha256.New(), 0
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(filepath.Join(path, name))
		if err == nil {
			files++
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return fmt.Sprintf("%d files, listing %x", files, sum.Sum(nil)[:8]), err
}
