package home

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Scratch is where a run keeps what it does not publish.
type Scratch struct {
	Home   Home   // of the workflow's first output
	Parent string // the user's --scratch, if any
}

// Dir returns the folder of the intermediates, which is the run's own.
func (s Scratch) Dir() string {
	if s.Parent == "" {
		return s.Home.path(scratchName)
	}
	return filepath.Join(store.Absolute(s.Parent), s.Home.scratchFolderName())
}

// Tallies returns the folder of the tallies. They are small, and dear to lose.
func (s Scratch) Tallies() string { return s.Home.path(talliesName) }

// Nearby returns a folder on the same disk as Dir that exists before the run.
func (s Scratch) Nearby() string { return store.NearestFolder(cmp.Or(s.Parent, s.Home.Dir)) }

// Settle makes the scratch folder, notes where it is for a later clean-up, and
// removes the folders of the intermediates and tallies that are not wanted.
func (s Scratch) Settle(log *slog.Logger, wanted map[string]bool) error {
	link := s.Home.path(scratchLink)
	if linked := s.Home.linkedScratch(); linked != "" && linked != s.Dir() {
		log.Info("not reusing the intermediates in " + linked + ": --scratch changed")
		if err := errors.Join(store.Discard(linked), os.Remove(link)); err != nil {
			return err
		}
	}
	if s.Parent != "" {
		if err := store.Replace(link, []byte(s.Dir())); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(s.Dir(), 0o777); err != nil {
		return fmt.Errorf("cannot make the scratch folder: %w", err)
	}
	var errs []error
	for _, dir := range []string{s.Dir(), s.Home.path(scratchName), s.Tallies()} {
		entries, _ := os.ReadDir(dir) // most runs have none
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); !wanted[path] {
				errs = append(errs, store.Discard(path))
			}
		}
	}
	return errors.Join(errs...)
}

// linkedScratch returns the scratch folder that a home names, if it is one that
// a run of that home would have made.
func (h Home) linkedScratch() string {
	path, _ := os.ReadFile(h.path(scratchLink)) // most homes have none
	if filepath.Base(string(path)) != h.scratchFolderName() {
		return ""
	}
	return string(path)
}

func (h Home) scratchFolderName() string {
	sum := sha256.Sum256([]byte(store.Absolute(h.Dir)))
	return fmt.Sprintf("pipe-%x", sum[:8])
}
