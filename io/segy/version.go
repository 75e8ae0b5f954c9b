package segy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/seispipe/pipe/io/s3"
)

const (
	// A smaller file is scanned again sooner than a cache is missed.
	worthKeeping = 16 << 20
	// settling is the coarsest tick of a file system's clock. A file that is
	// younger could change again and keep its time.
	settling = 2 * time.Second
)

// versionOf names the present state of a file, for a kept scan. If the name is to
// last, and the scan had better not be kept, it returns "".
func versionOf(file s3.File, lasting bool, now time.Time) (string, error) {
	f, local := file.(*os.File)
	if !local {
		info, err := file.Stat()
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%q %d %s", file.Name(), info.Size(), s3.ETag(info)), nil
	}
	var stat unix.Stat_t
	absolute, err := filepath.Abs(f.Name())
	if err = cmp.Or(err, unix.Fstat(int(f.Fd()), &stat)); err != nil {
		return "", err
	}
	version := fmt.Sprintf("%q %d %d", absolute, stat.Size, stat.Mtim.Nano())
	if !lasting {
		return version, nil
	}
	if stat.Size < worthKeeping || now.Sub(time.Unix(stat.Ctim.Unix())) < settling {
		return "", nil
	}
	// A copy can be given the time of another file, but not these. They are left
	// out above because the nodes of a cluster need not agree on them.
	return fmt.Sprint(version, " ", stat.Ino, " ", stat.Ctim.Nano()), nil
}
