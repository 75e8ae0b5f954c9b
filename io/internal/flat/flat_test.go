package flat

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

func TestAFaultOfTheDiskIsNotBadData(t *testing.T) {
	for cause, bad := range map[error]bool{syscall.EIO: false, syscall.ESTALE: false, syscall.ENOENT: true, io.EOF: true} {
		err := Unreadable("in.npy", fmt.Errorf("chunk 3: %w", &fs.PathError{Op: "read", Path: "in.npy", Err: cause}))
		if errors.As(err, new(*volume.DataError)) != bad {
			t.Errorf("%v gave %#v; bad data: want %t", cause, err, bad)
		}
	}
}
