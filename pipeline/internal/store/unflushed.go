package store

import (
	"errors"
	"os"
)

// MostUnflushed is the size up to which a file may be left in the page cache, to be deleted
// before it reaches the disk. A larger one would hold too many dirty pages.
const MostUnflushed = 16 << 20

// Unflushed is the store of such a file.
type Unflushed struct{ *os.File }

// Put implements [volume.Store]. A single file has no named parts.
func (Unflushed) Put(string, []byte) error { return errors.ErrUnsupported }
