package zarr

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

// readAll returns the first error in reading a store's samples and headers.
func readAll(t *testing.T, path, missing string) error {
	var opts volume.ReadOptions
	if missing != "" {
		opts = opts.With(volume.Values{missingOption: missing})
	}
	return formattest.Try(t, Format(), path, opts)
}

func copyOfFixture(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "a.zarr")
	formattest.Must(t, os.CopyFS(path, os.DirFS(fixture)))
	return path
}

func TestALostChunkIsNamed(t *testing.T) {
	path, chunks := copyOfFixture(t), 0
	formattest.Must(t, fs.WalkDir(os.DirFS(fixture), ".", func(name string, entry fs.DirEntry, err error) error {
		// The map is taken from the attributes, which a few of its corners confirm.
		if err != nil || entry.IsDir() || !strings.Contains(name, "/c/") || strings.HasPrefix(name, "cdp_") {
			return err
		}
		chunks++
		aside := filepath.Join(t.TempDir(), "chunk")
		formattest.Must(t, os.Rename(filepath.Join(path, name), aside))
		err = readAll(t, path, "")
		if !errors.As(err, new(*volume.DataError)) || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), missingOption) {
			t.Errorf("without %s: %v", name, err)
		}
		if strings.HasPrefix(name, samplesName) {
			formattest.Must(t, readAll(t, path, "zero"))
		}
		return os.Rename(aside, filepath.Join(path, name))
	}))
	if chunks < 6 {
		t.Errorf("only %d chunks were tried", chunks)
	}
}

func TestAChunkOfAbsentTracesIsNotLost(t *testing.T) {
	survey, path := formattest.Fixture(), filepath.Join(t.TempDir(), "a.zarr")
	shape := survey.Geometry.Shape()
	survey.Write(t, rand.New(rand.NewPCG(1, 1)), Format(), volume.Output{Path: path, Options: volume.WriteOptions{Chunks: volume.Shape{1, 1, shape[2]}}})
	if stored, _ := filepath.Glob(filepath.Join(path, samplesName, "c/*/*/0")); int64(len(stored)) >= shape.Traces() {
		t.Fatal("no chunk was left out")
	}
	formattest.Must(t, readAll(t, path, ""))
}

func TestAnotherWriterMayLeaveChunksOut(t *testing.T) {
	path := copyOfFixture(t)
	metadata := filepath.Join(path, samplesName, "zarr.json")
	text, err := os.ReadFile(metadata)
	formattest.Must(t, err)
	// As zarr-python puts it, with keys that are not in order.
	text = bytes.Replace(text, []byte("{"), []byte("{\n  \"storage_transformers\": [],"), 1)
	formattest.Must(t, errors.Join(os.WriteFile(metadata, text, 0o666), os.Remove(filepath.Join(path, samplesName, "c/0/0/0"))))
	formattest.Must(t, readAll(t, path, ""))
	if readAll(t, path, "error") == nil {
		t.Error("the option did not make it an error")
	}
}
