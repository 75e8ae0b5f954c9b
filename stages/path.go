package stages

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/seispipe/pipe/io/s3"
)

var urlScheme = regexp.MustCompile(`^\s*([A-Za-z][A-Za-z0-9+.-]*)://`)

// CheckPath returns an error if path is a URL. Taken for a file's name, it would
// make a local folder such as "s3:".
func CheckPath(path string) error {
	if s3.IsURL(path) {
		return errors.New("this is a URL, and only what `read` and `write` take can lie in a bucket; give the path of a file on a disk that is mounted here")
	}
	if match := urlScheme.FindStringSubmatch(path); match != nil {
		return fmt.Errorf("%s is a URL, and pipe cannot use %s://; give the path of a file on a disk that is mounted here", path, match[1])
	}
	return nil
}
