package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

const syncers = 8

// A Folder is the store of a volume made of many files.
type Folder struct {
	dir string

	mu       sync.Mutex
	unsynced []string
}

// CreateFolder makes an empty folder.
func CreateFolder(dir string) (*Folder, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	return &Folder{dir: dir}, nil
}

// OpenFolder opens a folder that [CreateFolder] made.
func OpenFolder(dir string) (*Folder, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	return &Folder{dir: dir}, nil
}

// Put writes one file, and starts it on its way to the disk.
func (f *Folder) Put(name string, data []byte) error {
	if !fs.ValidPath(name) {
		return fmt.Errorf("%q is not a name inside %s", name, f.dir)
	}
	path := filepath.Join(f.dir, filepath.FromSlash(name))
	file, err := os.Create(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			file, err = os.Create(path)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, flush(file), file.Close()); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsynced = append(f.unsynced, path)
	return nil
}

// Modified returns the time of one file, in nanoseconds.
func (f *Folder) Modified(name string) (int64, error) {
	info, err := os.Stat(filepath.Join(f.dir, filepath.FromSlash(name)))
	if err != nil {
		return 0, err
	}
	return info.ModTime().UnixNano(), nil
}

// WriteAt fails: a folder has no bytes of its own.
func (f *Folder) WriteAt([]byte, int64) (int, error) {
	return 0, fmt.Errorf("%s is a folder and cannot be written as one file", f.dir)
}

// Sync implements [Store].
func (f *Folder) Sync() (Edges, error) {
	f.mu.Lock()
	paths := f.unsynced
	f.unsynced = nil
	f.mu.Unlock()

	dirs := map[string]bool{}
	for _, path := range paths {
		for dir := filepath.Dir(path); len(dir) >= len(f.dir); dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	if err := syncEach(paths, syncPath); err != nil {
		return Edges{}, err
	}
	return Edges{}, syncEach(slices.Collect(maps.Keys(dirs)), SyncDir)
}

// syncEach syncs several paths at a time, since each may wait for a server.
func syncEach(paths []string, sync func(string) error) error {
	var group errgroup.Group
	group.SetLimit(syncers)
	for _, path := range paths {
		group.Go(func() error {
			// The receipt of one that is gone will tell, and the rest is still worth keeping.
			if err := sync(path); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

// Close implements [Store].
func (f *Folder) Close() error { return nil }
