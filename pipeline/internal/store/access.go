package store

import (
	"io/fs"
	"os"
	"syscall"
)

// Rename is [os.Rename], but keeps the mode and group of what it replaces.
func Rename(from, to string) error { return keepingAccess(from, to, os.Rename) }

// keepingAccess calls move so that to is never open to more people than it was.
func keepingAccess(from, to string, move func(from, to string) error) error {
	old, oldErr := os.Lstat(to)
	fresh, freshErr := os.Lstat(from)
	if oldErr != nil || freshErr != nil || old.Mode().Type() != fresh.Mode().Type() {
		return move(from, to)
	}
	if group(old) != group(fresh) {
		_ = os.Chown(from, -1, group(old)) // only a member may
	}
	// Until it has moved, a later run may have to write to it.
	const ownerAccess = 0o600
	if old.Mode() != fresh.Mode() {
		_ = os.Chmod(from, old.Mode()|ownerAccess) // some file systems have no modes
	}
	err := move(from, to)
	if err == nil && old.Mode()&ownerAccess != ownerAccess {
		_ = os.Chmod(to, old.Mode())
	}
	return err
}

func group(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Gid) }
