package store

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// listers is the folders that are listed at once, since each may wait for a server.
const listers = 8

// An Entry is a file in a folder.
type Entry struct {
	Name     string // from the root, with slashes
	Size     int64
	Modified int64 // in nanoseconds
	isFolder bool
}

// Walk visits the files in a folder, at any depth, in the order of [io/fs.WalkDir].
func Walk(ctx context.Context, root string, visit func(Entry)) error {
	return walk(ctx, root, []Entry{{Name: ".", isFolder: true}}, visit)
}

func walk(ctx context.Context, root string, entries []Entry, visit func(Entry)) error {
	for some := range slices.Chunk(entries, listers) {
		var group errgroup.Group
		var inside [listers][]Entry
		for n, e := range some {
			if e.isFolder {
				group.Go(func() (err error) {
					inside[n], err = list(root, e.Name)
					return err
				})
			}
		}
		if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
			return err
		}
		for n, e := range some {
			if !e.isFolder {
				visit(e)
			} else if err := walk(ctx, root, inside[n], visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func list(root, name string) ([]Entry, error) {
	dir := filepath.Join(root, filepath.FromSlash(name))
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(found))
	for n, f := range found {
		if entries[n] = (Entry{Name: path.Join(name, f.Name()), isFolder: f.IsDir()}); f.IsDir() {
			continue
		}
		info, err := os.Stat(filepath.Join(dir, f.Name()))
		if err != nil {
			return nil, err
		}
		entries[n].Size, entries[n].Modified = info.Size(), info.ModTime().UnixNano()
	}
	return entries, nil
}
