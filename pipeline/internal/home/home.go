// Package home keeps the hidden folder in which an output is made: who holds it,
// how what is in it is published, and what is left to clean up.
package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Names in a home. That of a workflow's first output also holds what belongs to
// the whole run.
const (
	suffix         = ".pipe"
	provenanceName = "provenance.json"
	scratchName    = "scratch"
	scratchLink    = "scratch.path" // names a scratch folder that is elsewhere
	talliesName    = "tallies"
	tasksName      = "tasks" // holds the locks of tasks that no scheduler vouches for
	clusterName    = "slurm"
)

// A Home is the folder in which an output is made. It lies beside the output, so
// that publishing is a rename, unless the output is in a bucket.
type Home struct {
	Output string // as the workflow names it
	Dir    string
	// Provenance is the side file that says how the output was made.
	Provenance string
}

// Of returns the home of an output whose provenance lies beside it.
func Of(output string) Home { return Layout{}.Of(output) }

// In returns the outputs in a folder that have a home.
func In(dir string) (outputs []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, hidden := strings.CutPrefix(entry.Name(), ".")
		if name, home := strings.CutSuffix(name, suffix); hidden && home && entry.IsDir() && filepath.Ext(name) != "" {
			outputs = append(outputs, filepath.Join(dir, name))
		}
	}
	return outputs, err
}

// Data returns the unfinished file or store in the folder of any target.
func Data(dir string) string { return filepath.Join(dir, "data") }

// Raw returns the file that holds a result until it is encoded into [Data].
func Raw(dir string) string { return filepath.Join(dir, "raw") }

// Cluster returns the folder in which a submission keeps its files.
func (h Home) Cluster() string { return h.path(clusterName) }

func (h Home) path(name string) string { return filepath.Join(h.Dir, name) }

// Clean removes what unfinished runs left for some outputs, and returns the
// folders that it removed. It leaves alone an output that a run holds, and
// names each such run once.
func (l Layout) Clean(ctx context.Context, outputs []string, running Running) (removed []string, err error) {
	var errs []error
	refused := map[string]bool{} // the holders that an error already names
	for _, output := range outputs {
		h := l.Of(output)
		if !store.Exists(h.Dir) {
			continue
		}
		err := l.clean(ctx, h, running)
		if held, ok := errors.AsType[*store.HeldError](err); ok {
			if refused[held.Holder.Name()] {
				continue
			}
			refused[held.Holder.Name()] = true
		}
		if errs = append(errs, err); err == nil {
			removed = append(removed, h.Dir)
		}
	}
	return removed, errors.Join(errs...)
}

func (l Layout) clean(ctx context.Context, h Home, running Running) error {
	_, hold, err := l.Seize(ctx, []string{h.Output}, running)
	switch {
	case err == nil:
		return errors.Join(h.discard(), hold.Release())
	case store.Full(err) && !h.HoldsWork(): // it is emptied, and other files fill the disk
		return store.Vacate(h.Dir)
	}
	return err
}

// discard empties a home, having settled any publication that had begun.
func (h Home) discard() error {
	if err := errors.Join(h.abortUpload(), h.Recover()); err != nil {
		return err
	}
	return h.Empty()
}

// Empty removes all from a home but its lock, and any scratch folder that it names.
func (h Home) Empty() error { return h.emptyBut(store.LockName) }

// Clear is [Home.Empty], but leaves a submission's own files.
func (h Home) Clear() error { return h.emptyBut(store.LockName, clusterName) }

func (h Home) emptyBut(kept ...string) error {
	if linked := h.linkedScratch(); linked != "" {
		if err := store.Discard(linked); err != nil {
			return err
		}
	}
	if err := h.discardData(); err != nil {
		return err
	}
	entries, err := os.ReadDir(h.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !slices.Contains(kept, entry.Name()) {
			err = errors.Join(err, store.Discard(h.path(entry.Name())))
		}
	}
	return err
}

// discardData removes the journals first, so that none vouches for what is gone.
func (h Home) discardData() error {
	writers, err := journal.Writers(h.Dir)
	if err == nil {
		err = journal.Remove(h.Dir, writers...)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(Data(h.Dir))
}
