// Package store puts results on disk so that they appear whole or not at all:
// it gives them temporary homes, keeps their dirty pages bounded, syncs them,
// renames them into place, and keeps two runs from sharing one.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/seispipe/pipe/io/volume"
)

// A Store is an unfinished file or folder.
type Store interface {
	volume.Store
	// Sync makes all earlier writes durable, and returns what a journal must
	// record to vouch for those that were not made in place.
	Sync() (Edges, error)
	Close() error
}

// Replace writes a small file durably, and whole or not at all.
func Replace(path string, pieces ...[]byte) error {
	return ReplaceWith(path, func(w io.Writer) error {
		for _, piece := range pieces {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReplaceWith is [Replace] for a file that is written a part at a time.
func ReplaceWith(path string, write func(io.Writer) error) error {
	file, err := createBeside(path)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// createBeside is os.CreateTemp with the permissions of an ordinary file.
func createBeside(path string) (*os.File, error) {
	for n := 0; ; n++ {
		name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d-%d.new", filepath.Base(path), os.Getpid(), n))
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// SyncDir makes the names in a folder durable, where the file system can.
func SyncDir(dir string) error {
	if err := syncPath(dir); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, errInvalid) {
		return err
	}
	return nil
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Discard removes a file or folder that nothing depends on. NFS keeps a removed
// file under a hidden name for as long as it is open, which is no error.
func Discard(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, syscall.EBUSY) && !errors.Is(err, syscall.ENOTEMPTY) {
		return err
	}
	return nil
}

// Full reports whether an error comes of a full disk or a spent quota.
func Full(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// asideSuffix marks a folder that was moved out of the way of its replacement.
const asideSuffix = ".old"

// Publish renames a finished file or folder into place. What was there stays
// whole until then; if it is a folder, it ends up at from or beside it. The new
// one has its mode and group.
func Publish(from, to string) error {
	return keepingAccess(from, to, publish)
}

func publish(from, to string) error {
	if info, err := os.Lstat(to); err == nil && info.IsDir() {
		if exchange(from, to) == nil {
			return SyncDir(filepath.Dir(to))
		}
		// This file system cannot swap two names in one step.
		if err := os.RemoveAll(from + asideSuffix); err != nil {
			return err
		}
		if err := os.Rename(to, from+asideSuffix); err != nil {
			return err
		}
	}
	if err := os.Rename(from, to); err != nil {
		return errors.Join(err, Restore(from, to))
	}
	return SyncDir(filepath.Dir(to))
}

// Restore puts back a folder that [Publish] moved aside, if it was stopped before
// the replacement had taken its place.
func Restore(from, to string) error {
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(from+asideSuffix, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
