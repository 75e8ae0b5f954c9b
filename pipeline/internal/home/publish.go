package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// Seal marks the data in a home as complete, by writing its provenance there. The
// data must be closed, since a network file system settles a file's time only then.
func (h Home) Seal(p Provenance) (err error) {
	p.Version, p.Created = provenanceVersion, time.Now().UTC()
	if p.Stamp, err = recipe.Stamp(Data(h.Dir)); err != nil {
		return err
	}
	return jsonfile.Write(h.path(provenanceName), p)
}

// Sealed reports whether the data in a home is still as it was sealed.
func (h Home) Sealed() bool {
	p, err := ReadProvenance(h.path(provenanceName))
	stamp, _ := recipe.Stamp(Data(h.Dir)) // what is gone has none
	return err == nil && stamp == p.Stamp
}

// Unseal takes back a seal before its publication has begun.
func (h Home) Unseal() error { return os.RemoveAll(h.path(provenanceName)) }

// A disk is the site of an output that lies beside its home. Publishing is a rename.
type disk struct{ Home }

func (disk) ready(context.Context, func(fs.FileInfo) error) error { return nil }

func (h disk) vacant(replaces func(fs.FileInfo) error) error {
	existing, err := os.Stat(h.Output)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return replaces(existing)
}

func (h disk) publish(context.Context) error {
	seal := h.path(provenanceName)
	p, err := ReadProvenance(seal)
	if err != nil {
		return err
	}
	if err := store.Publish(Data(h.Dir), workflows.Destination(h.Output)); err != nil {
		return err
	}
	if err := h.discardData(); err != nil { // which is now the old output, if anything
		return err
	}
	return h.conclude(seal, p)
}

// recover goes by the seal's stamp, which says where the new data is now. If it is still at
// home, the old output is put back. Otherwise whatever is at home is the old output, and goes.
func (h disk) recover() error {
	seal, data := h.path(provenanceName), Data(h.Dir)
	p, err := ReadProvenance(seal)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.As(err, new(*fs.PathError)):
		return err
	case err != nil:
		p = &Provenance{Stamp: "damaged"} // so what is at home cannot be trusted
	}
	atHome, err := recipe.Stamp(data)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if atHome == p.Stamp {
		if err := store.Restore(data, workflows.Destination(h.Output)); err != nil {
			return err
		}
		return os.Remove(seal)
	}
	if err := h.discardData(); err != nil {
		return err
	}
	if inPlace, _ := recipe.Stamp(h.Output); inPlace != p.Stamp {
		return os.Remove(seal)
	}
	return h.conclude(seal, p)
}

// conclude moves the seal, durably.
func (h disk) conclude(seal string, p *Provenance) error {
	if err := h.moveSeal(seal, p); err != nil {
		return err
	}
	return store.SyncDir(filepath.Dir(h.Dir))
}

// moveSeal makes a seal the provenance of the published output.
func (h disk) moveSeal(seal string, p *Provenance) error {
	beside := ProvenancePath(h.Output)
	if store.Absolute(h.Provenance) == store.Absolute(beside) {
		return store.Rename(seal, beside)
	}
	// It may be on another disk, and one that lies beside the output is of an older one.
	if err := errors.Join(os.RemoveAll(beside), h.writeProvenance(p)); err != nil {
		return err
	}
	return os.Remove(seal)
}
