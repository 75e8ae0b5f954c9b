package job

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
)

const provenanceVersion = 1

// Provenance says how an output was made. It is kept in a side file.
type Provenance struct {
	Version  int               `json:"version"`
	Pipe     string            `json:"pipe"`
	Created  time.Time         `json:"created"`
	Workflow string            `json:"workflow"`
	Text     string            `json:"workflow_text"`
	Params   map[string]any    `json:"params"`
	Inputs   map[string]string `json:"inputs"` // the stamp of each, by absolute path
	Recipe   journal.Recipe    `json:"recipe"`
	// Stamp is that of the output as it was published.
	Stamp string `json:"stamp"`
}

// ReadProvenance reads a side file.
func ReadProvenance(path string) (*Provenance, error) {
	var p Provenance
	if err := jsonfile.Read(path, &p); err != nil {
		return nil, err
	}
	if p.Version != provenanceVersion {
		return nil, fmt.Errorf("%s: version %d is not one that this pipe knows", path, p.Version)
	}
	return &p, nil
}

// writeProvenance describes a finished output, in its home.
func (r *run) writeProvenance(t *result) (err error) {
	p := Provenance{
		Version: provenanceVersion, Pipe: Version(), Created: time.Now().UTC(), Workflow: r.Workflow.Path,
		Text: string(r.Workflow.Text), Params: r.Workflow.Params, Inputs: map[string]string{}, Recipe: t.recipe,
	}
	for _, n := range ancestry(t.node) {
		for _, path := range r.reads[n] {
			p.Inputs[absolute(path)] = r.stamps[path]
		}
	}
	// A network file system settles a file's time only when it is closed.
	if err := r.save(t); err != nil {
		return err
	}
	if err := t.close(); err != nil {
		return err
	}
	if p.Stamp, err = stamp(t.data()); err != nil {
		return err
	}
	return jsonfile.Write(filepath.Join(t.dir, provenanceName), p)
}

// current reports whether an output is what its recipe would make. If there was
// an earlier one and it is not, it says why.
func (r *result) current() (current bool, why string) {
	p, err := ReadProvenance(ProvenancePath(r.output))
	if err != nil {
		return false, ""
	}
	if change := r.recipe.Change(p.Recipe); change != "" {
		return false, change
	}
	switch at, err := stamp(r.output); {
	case err != nil:
		return false, "it is gone"
	case at != p.Stamp:
		return false, "it was changed after it was written"
	}
	return true, ""
}
