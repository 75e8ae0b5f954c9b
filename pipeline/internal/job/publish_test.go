package job

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline/internal/journal"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// readyToPublish returns a store that is complete in its home, with an earlier
// one in its place.
func readyToPublish(t *testing.T) *result {
	t.Chdir(t.TempDir())
	r := &result{output: "a.zarr", dir: Home("a.zarr")}
	for dir, text := range map[string]string{r.output: "old", r.data(): "newer"} {
		succeed(t, os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, "chunk"), []byte(text), 0o666))
	}
	at, err := stamp(r.data())
	marker, _ := json.Marshal(Provenance{Version: provenanceVersion, Stamp: at})
	succeed(t, err, journal.Write(r.dir, localPart, &journal.Journal{}, nil), os.WriteFile(filepath.Join(r.dir, provenanceName), marker, 0o666))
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
			succeed(t, r.recover(), r.recover())
			got, _ := os.ReadFile("a.zarr/chunk")
			parts, _ := journal.Parts(r.dir)
			if current, _ := r.current(); string(got) != c.want || (len(parts) > 0) != c.kept || exists(data) != c.kept || current != c.current {
				t.Errorf("the output is %q, up to date: %v, with journals %v", got, current, parts)
			}
		})
	}
}

func TestRecoveryDecidesNothingOnAFailedRead(t *testing.T) {
	r := readyToPublish(t)
	marker := filepath.Join(r.dir, provenanceName)
	succeed(t, os.Remove(marker), os.Mkdir(marker, 0o777)) // opens, but cannot be read
	if err := r.recover(); err == nil || !exists(marker) || !exists(r.data()) {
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

func TestVersion1RecordOpens(t *testing.T) {
	file, err := os.Open("testdata/record-v1.json")
	succeed(t, err)
	defer file.Close()
	var r Record
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	succeed(t, decoder.Decode(&r))
	if r.Version != 1 || r.Plan.Budget != 96<<20 || r.ChunksRun != 1 || r.MeasuredPeak == 0 || r.Outputs[0] != "out.npy" ||
		len(r.Plan.Notes) != 1 || len(r.Plan.Warnings) != 1 || r.Plan.Passes[0].Title == "" {
		t.Errorf("got %+v", r)
	}
}
