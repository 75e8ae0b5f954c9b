package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// guard follows the last byte of an unfinished file. The size of a file that was cut
// short would not show it, once a later write had made it long again.
const guard = "pipe: unfinished"

// GuardBytes is how much longer an unfinished file is than a finished one.
const GuardBytes = int64(len(guard))

// ErrDisturbed is the cause when an unfinished file is not the one that was begun.
var ErrDisturbed = errors.New("its unfinished file was removed, replaced or cut short")

// A Mark tells one state of a file from another, without reading it.
type Mark struct {
	Inode    uint64 `json:"inode"`
	Modified int64  `json:"modified"` // in nanoseconds
}

// Guard makes a file an unfinished one, of some size and then its guard.
func Guard(path string, size int64) error {
	if _, err := MarkOf(path, size); !errors.Is(err, ErrDisturbed) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt([]byte(guard), size)
	return errors.Join(err, file.Truncate(size+GuardBytes), file.Close())
}

// MarkOf returns the mark of an unfinished file of some size, or [ErrDisturbed].
func MarkOf(path string, size int64) (Mark, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Mark{}, ErrDisturbed
	} else if err != nil {
		return Mark{}, err
	}
	defer file.Close()
	return newFile(file, false).Mark(size)
}

// Mark is [MarkOf] for an open file, which must still have its name.
func (f *File) Mark(size int64) (Mark, error) {
	info, err := f.file.Stat()
	if err != nil {
		return Mark{}, err
	}
	named, err := os.Stat(f.file.Name())
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!os.SameFile(info, named) || info.Size() != size+GuardBytes) {
		return Mark{}, ErrDisturbed
	} else if err != nil {
		return Mark{}, err
	}
	var end [GuardBytes]byte
	if _, err := f.file.ReadAt(end[:], size); err != nil && !errors.Is(err, io.EOF) {
		return Mark{}, err
	}
	if string(end[:]) != guard {
		return Mark{}, ErrDisturbed
	}
	return Mark{info.Sys().(*syscall.Stat_t).Ino, info.ModTime().UnixNano()}, nil
}

// Unguard cuts an unfinished file to its size, durably.
func (f *File) Unguard(size int64) error {
	if _, err := f.Mark(size); err != nil {
		return err
	}
	return errors.Join(f.file.Truncate(size), f.file.Sync())
}

// Zero clears whatever a range of the file holds. It writes only where it must.
func (f *File) Zero(start, end int64) error {
	buf := make([]byte, min(end-start, Block))
	for ; start < end; start += Block {
		part := buf[:min(end-start, Block)]
		_, err := f.ReadAt(part, start)
		if err == nil && slices.Max(part) > 0 {
			clear(part)
			_, err = f.WriteAt(part, start)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
