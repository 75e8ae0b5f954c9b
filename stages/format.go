package stages

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

// FormatOf finds a path's format by its extension. Of several, the last one
// added wins.
func FormatOf(path string, formats []volume.Format) (volume.Format, error) {
	extension := strings.ToLower(filepath.Ext(filepath.Clean(path)))
	for _, format := range slices.Backward(formats) {
		if slices.Contains(format.Extensions, extension) {
			return format, nil
		}
	}
	var known []string
	for _, format := range formats {
		known = append(known, format.Extensions...)
	}
	if extension == "" {
		return volume.Format{}, fmt.Errorf("%q has no extension to give its format; use one of %s", path, strings.Join(known, " "))
	}
	return volume.Format{}, Unknown("extension", extension, known)
}
