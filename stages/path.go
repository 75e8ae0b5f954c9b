package stages

import (
	"fmt"
	"regexp"
)

var urlScheme = regexp.MustCompile(`^\s*([A-Za-z][A-Za-z0-9+.-]*)://`)

// CheckPath returns an error if path is a URL whose scheme pipe lacks. Taken for a
// file's name, it would make a local folder such as "s3:".
func CheckPath(path string) error {
	if match := urlScheme.FindStringSubmatch(path); match != nil {
		return fmt.Errorf("%s is a URL, and pipe cannot use %s://; give the path of a file on a disk that is mounted here", path, match[1])
	}
	return nil
}
