package stages

import (
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

func TestFormatsThatWeLackAreNamed(t *testing.T) {
	formats := []volume.Format{{Extensions: []string{".sgy", ".segy"}}}
	for path, name := range map[string]string{"a.SEGD": "SEG-D", "a.sg2": "SEG-2", "a.vds": "VDS", "a.sgy.gz": "gzip"} {
		if _, err := FormatOf(path, formats); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "did you mean") {
			t.Errorf("%s: got %v, want %s named", path, err, name)
		}
	}
	if _, err := FormatOf("a.vds", []volume.Format{{Extensions: []string{".vds"}}}); err != nil {
		t.Errorf("a user's own format was refused: %v", err)
	}
}
