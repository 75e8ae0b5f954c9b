package home

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/workflows"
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
	// Checksum is that of the bytes that were written. Older outputs have none.
	Checksum *checksum.Sum `json:"checksum,omitempty"`
}

// ProvenancePath returns the side file of an output, if that lies beside it.
func ProvenancePath(output string) string {
	return workflows.Destination(output) + "." + provenanceName
}

// ProvenanceOf reads the side file of an output.
func ProvenanceOf(output string) (*Provenance, error) { return ReadProvenance(ProvenancePath(output)) }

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

// writeProvenance writes a side file that is kept apart from its output.
func (h Home) writeProvenance(p *Provenance) error {
	if err := os.MkdirAll(filepath.Dir(h.Provenance), 0o777); err != nil {
		return err
	}
	return jsonfile.Write(h.Provenance, p)
}

// Current reports whether the output is what a recipe would make. If there was an
// earlier one and it is not, it says why.
func (h Home) Current(r journal.Recipe) (current bool, why string) {
	p, err := ReadProvenance(h.Provenance)
	if err != nil {
		return false, ""
	}
	if change := r.Change(p.Recipe); change != "" {
		return false, change
	}
	switch stamp, err := recipe.Stamp(h.Output); {
	case err != nil:
		return false, "it is gone"
	case stamp != p.Stamp:
		return false, "it was changed after it was written"
	}
	return true, ""
}
