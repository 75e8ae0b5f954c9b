package home

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// readyToPublish returns a store that is complete in its home, with an earlier
// one in its place.
func readyToPublish(t *testing.T) Home {
	t.Chdir(t.TempDir())
	r := Of("a.zarr")
	for dir, text := range map[string]string{r.Output: "old", Data(r.Dir): "newer"} {
		succeed(t, os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, "chunk"), []byte(text), 0o666))
	}
	at, err := recipe.Stamp(Data(r.Dir))
	marker, _ := json.Marshal(Provenance{Version: provenanceVersion, Stamp: at})
	succeed(t, err, journal.Write(r.Dir, SoleWriter, &journal.Journal{}, nil), os.WriteFile(filepath.Join(r.Dir, provenanceName), marker, 0o666))
	return r
}

func TestRecoveryFromEachStepOfPublishing(t *testing.T) {
	const output, data, aside, marker = "a.zarr", ".a.zarr.pipe/data", ".a.zarr.pipe/data.old", ".a.zarr.pipe/provenance.json"
	swap := [][2]string{{output, aside}, {data, output}, {aside, data}}
	for name, c := range map[string]struct {
		renames       [][2]string
		damaged       bool
		want          string
		kept, current bool
	}{
		"before the rename":            {want: "old", kept: true},
		"between two renames":          {renames: swap[:1], want: "old", kept: true},
		"after two renames":            {renames: swap[:2], want: "newer", current: true},
		"after a swap":                 {renames: swap, want: "newer", current: true},
		"after a swap, marker damaged": {renames: swap, damaged: true, want: "newer"},
	} {
		t.Run(name, func(t *testing.T) {
			r := readyToPublish(t)
			for _, rename := range c.renames {
				succeed(t, os.Rename(rename[0], rename[1]))
			}
			if c.damaged {
				succeed(t, os.Truncate(marker, 9))
			}
			succeed(t, r.Recover(), r.Recover())
			got, _ := os.ReadFile("a.zarr/chunk")
			writers, _ := journal.Writers(r.Dir)
			if current, _ := r.Current(nil); string(got) != c.want || (len(writers) > 0) != c.kept || store.Exists(data) != c.kept || current != c.current {
				t.Errorf("the output is %q, up to date: %v, with journals %v", got, current, writers)
			}
		})
	}
}

func TestRecoveryDecidesNothingOnAFailedRead(t *testing.T) {
	r := readyToPublish(t)
	marker := filepath.Join(r.Dir, provenanceName)
	succeed(t, os.Remove(marker), os.Mkdir(marker, 0o777)) // opens, but cannot be read
	if err := r.Recover(); err == nil || !store.Exists(marker) || !store.Exists(Data(r.Dir)) {
		t.Errorf("got %v", err)
	}
}

func TestVersion1ProvenanceOpens(t *testing.T) {
	p, err := ReadProvenance("testdata/provenance-v1.json")
	succeed(t, err)
	if p.Params["gain"] != 2.0 || !strings.HasPrefix(p.Stamp, "5888 bytes") || p.Recipe[3].Value != `{"gain":2}` || p.Workflow != "v1.yaml" {
		t.Errorf("got %+v", p)
	}
}

func TestSideFilesLieBesideALinksTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, os.MkdirAll("far/deep", 0o777), os.Symlink("far/deep", "link"), os.Symlink("far/x.npy", "dangling.npy"))
	for _, output := range []string{"link/../x.npy", "dangling.npy"} {
		if home, side := Of(output).Dir, ProvenancePath(output); home != "far/.x.npy.pipe" || side != "far/x.npy.provenance.json" {
			t.Errorf("%s is made in %s and described in %s", output, home, side)
		}
	}
}
