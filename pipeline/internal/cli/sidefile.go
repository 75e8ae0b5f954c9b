package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// checkSideFile returns an error if the file that a flag names would replace
// one of those in use.
func checkSideFile(flag, path string, inUse []string) error {
	if path == "" {
		return nil
	}
	info, _ := os.Stat(path) // it need not exist
	if info != nil && info.IsDir() {
		return exit.Usagef("%s names a folder, %s; name a file", flag, path)
	}
	for _, used := range inUse {
		other, _ := os.Stat(used)
		a, b := location(path), location(used)
		if a == b || strings.HasPrefix(a, b+string(filepath.Separator)) || info != nil && other != nil && os.SameFile(info, other) {
			return exit.Usagef("%s would overwrite %s, which the workflow uses; name another file", flag, used)
		}
	}
	return nil
}

// location returns where a file is or would be written, however its path is spelt.
func location(path string) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = here + "/" + path // Join would cancel a link against a ".."
	}
	return workflows.Destination(path)
}

// save writes the file that a flag named, whole or not at all. A device, a pipe or
// one of our own streams is written in place, since a rename would destroy it.
func save(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
				return write(stream)
			}
		}
		if !info.Mode().IsRegular() {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(write(file), file.Close())
		}
	}
	path = workflows.Destination(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return store.ReplaceWith(path, write)
}
