package machine

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A Disk is a file system, as a user who is not root finds it.
type Disk struct {
	// Device is a number that folders on one file system share.
	Device uint64
	// Free is the bytes that may still be written, or the largest int64 if the
	// file system reports no sizes.
	Free int64
	// Block is the unit in which files take room.
	Block int64
	// Networked is set for the kinds of file system that may lie across a network.
	Networked bool
}

// DiskOf returns the disk of dir or, if that is yet to be made, of the nearest
// ancestor that exists.
func DiskOf(dir string) (Disk, error) { return diskOf(dir, unix.Statfs) }

func diskOf(dir string, statfs func(string, *unix.Statfs_t) error) (_ Disk, err error) {
	var folder unix.Stat_t
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		err = unix.Stat(dir, &folder)
		if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			break
		}
	}
	var system unix.Statfs_t
	if err == nil {
		err = statfs(dir, &system)
	}
	if err != nil {
		return Disk{}, fmt.Errorf("find the free space in %s: %w", dir, err)
	}
	unit := countingUnit(&system)
	d := Disk{Device: uint64(folder.Dev), Free: math.MaxInt64, Block: unit, Networked: networked(&system)} //nolint:unconvert // the types differ by system
	// Many FUSE file systems report zeros, and some the largest number there is.
	if system.Blocks > 0 && unit > 0 && system.Bavail <= uint64(math.MaxInt64/unit) {
		d.Free = int64(system.Bavail) * unit
	}
	// NFS and its like report the size of a transfer, which says nothing of the server's disk.
	const usualBlock, largestBlock = 4 << 10, 64 << 10
	if unit <= 0 || unit > largestBlock {
		d.Block = usualBlock
	}
	return d, nil
}

// Round returns the room that a file of so many bytes takes.
func (d Disk) Round(bytes int64) int64 { return (bytes + d.Block - 1) / d.Block * d.Block }
