package job

import (
	"errors"
	"slices"

	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// An OutputState says how far one output has come, without opening any input.
type OutputState struct {
	Path string `json:"path"`
	// Published is set if the file is there, as pipe wrote it.
	Published bool `json:"published"`
	// Unfinished is set if a run has begun on it, and Done is then its share.
	Unfinished bool    `json:"unfinished"`
	Done       float64 `json:"done"`
	Holder     string  `json:"holder,omitempty"`
}

// StateOf returns the state of an output.
func StateOf(output string, running func(jobs []string) bool) OutputState {
	s := OutputState{Path: output}
	if p, err := ReadProvenance(ProvenancePath(output)); err == nil {
		at, _ := stamp(output) // a missing file has none
		s.Published = at == p.Stamp
	}
	if held := (*store.HeldError)(nil); errors.As(heldAmong(append(taskLocks(Home(output)), Home(output)), running), &held) {
		s.Holder = held.Holder.String()
	}
	s.Done, s.Unfinished = journal.Share(Home(output))
	s.Unfinished = s.Unfinished || s.Holder != ""
	return s
}

// Folders returns, for each pass of a plan, the folder of each target's journals.
func (j *Job) Folders(plan *planner.Plan) (folders [][]string) {
	for _, targets := range j.newRun(plan, localPart).passes {
		var dirs []string
		for _, t := range targets {
			dirs = append(dirs, absolute(t.dir))
		}
		folders = append(folders, dirs)
	}
	return folders
}

// PartlyDone reports whether a run would find any of its outputs up to date.
func (j *Job) PartlyDone() bool {
	return !j.opts.Force && slices.ContainsFunc(j.Graph.Nodes, func(n *workflows.Node) bool {
		if outputPath(n) == "" {
			return false
		}
		current, _ := (&result{output: outputPath(n), recipe: j.recipe(n)}).current()
		return current
	})
}
