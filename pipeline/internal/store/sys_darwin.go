package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// No limit on macOS counts dirty pages, and free space is checked beforehand.
func reserve(*os.File, int64) error { return nil }
func drop(*os.File, int64, int64)   {}
func flush(*os.File) error          { return nil }

func takesDirect(string) bool               { return false }
func openDirect(*os.File) (*os.File, error) { return nil, errors.ErrUnsupported }

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }
