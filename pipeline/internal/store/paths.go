package store

import (
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/io/s3"
)

// Exists reports whether anything has a name, even a link to nothing.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// NearestFolder returns dir or, if it is yet to be made, its nearest ancestor.
func NearestFolder(dir string) string {
	for !Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// Absolute returns a path that does not depend on the current directory, if it can.
func Absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil && !s3.IsURL(path) {
		return abs
	}
	return path
}
