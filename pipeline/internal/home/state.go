package home

import (
	"errors"
	"os"
	"slices"

	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// A State says how far one output has come, without opening any input.
type State struct {
	Path string `json:"path"`
	// Published is set if the file is there, as pipe wrote it.
	Published bool `json:"published"`
	// Unfinished is set if a run has begun on it, and Done is then its share.
	Unfinished bool    `json:"unfinished"`
	Done       float64 `json:"done"`
	Holder     string  `json:"holder,omitempty"`
}

// State returns that of the home's output.
func (h Home) State(running Running) State {
	s := State{Path: h.Output}
	if p, err := ReadProvenance(h.Provenance); err == nil {
		stamp, _ := recipe.Stamp(h.Output) // a missing file has none
		s.Published = stamp == p.Stamp
	}
	if held, ok := errors.AsType[*store.HeldError](heldAmong(append(h.taskLocks(), h.Dir), running)); ok {
		s.Holder = held.Holder.String()
	}
	s.Done, s.Unfinished = journal.Share(h.Dir)
	s.Unfinished = s.Unfinished || s.Holder != ""
	return s
}

// HoldsWork reports whether a home has more in it than a lock. That of the first
// output keeps the intermediates and the tallies.
func (h Home) HoldsWork() bool {
	entries, _ := os.ReadDir(h.Dir) // a finished run leaves none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != store.LockName })
}
