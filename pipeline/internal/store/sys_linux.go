package store

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// reserve sets a file's space aside, so that a full disk shows at the start.
func reserve(file *os.File, size int64) error {
	return optional("reserve space for", file, func(fd int) error { return unix.Fallocate(fd, 0, 0, size) })
}

// flush waits for the pages that are on their way to the disk, and sends the
// dirty ones after them.
func flush(file *os.File) error {
	return optional("flush", file, func(fd int) error {
		return unix.SyncFileRange(fd, 0, 0, unix.SYNC_FILE_RANGE_WAIT_BEFORE|unix.SYNC_FILE_RANGE_WRITE)
	})
}

// drop takes clean pages out of the page cache.
func drop(file *os.File, start, end int64) {
	_ = unix.Fadvise(int(file.Fd()), start, end-start, unix.FADV_DONTNEED) // it is only advice
}

// optional makes a call that not every file system has.
func optional(op string, file *os.File, call func(fd int) error) error {
	err := call(int(file.Fd()))
	for errors.Is(err, unix.EINTR) {
		err = call(int(file.Fd()))
	}
	if err == nil || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, errInvalid) {
		return nil
	}
	return &os.PathError{Op: op, Path: file.Name(), Err: err}
}

// takesDirect reports whether a path is on a file system that takes direct writes
// of pages side by side. Those of a network do worse without their cache.
func takesDirect(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil && os.Getpagesize() == page && system.Bsize <= page &&
		(system.Type == unix.EXT4_SUPER_MAGIC || system.Type == unix.XFS_SUPER_MAGIC)
}

// openDirect opens a file again, whatever has become of its name.
func openDirect(file *os.File) (*os.File, error) {
	path := fmt.Sprint("/proc/self/fd/", file.Fd())
	if !takesDirect(path) {
		return nil, errors.ErrUnsupported
	}
	return os.OpenFile(path, os.O_WRONLY|unix.O_DIRECT, 0)
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
