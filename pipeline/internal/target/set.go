package target

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/derived"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/sorting"
	"github.com/seispipe/pipe/pipeline/internal/staging"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// Config is what the targets of a job have in common.
type Config struct {
	Graph   *workflows.Graph
	Sinks   map[*workflows.Node]volume.Sink   // of the write stages
	Sorts   map[*workflows.Node]*sorting.Sort // of the files that are read or written sorted
	Drawn   derived.Inputs
	Book    *recipe.Book
	Scratch home.Scratch
	Links   *link.Links
	Homes   home.Layout
	// Crowded is set if other jobs are at work in this process.
	Crowded bool
	// Force is set if nothing that earlier runs made may be used.
	Force   bool
	Log     *slog.Logger
	Running home.Running
}

// A Set is the targets of a plan, as one process sees them.
//
// The process enters it with [Set.Prepare] or [Set.Join], does passes with
// [Set.Start], may then [Set.Publish], and always calls [Set.End].
type Set struct {
	Config
	plan   *planner.Plan
	writer string
	// alloc gives merged tallies and queues, which the plan has set memory aside for.
	alloc *volume.Allocator

	// digests stand for the recipes of intermediates and tallies, by node. Their folders
	// are named after them, so no run meets one with another recipe to explain.
	digests []journal.Ingredient

	all           []Target
	passes        [][]Target
	outputs       []output
	copies        []*sortedCopy
	intermediates map[int]*intermediate // by node
	lastTallies   map[*workflows.Node]*tally

	// bands holds those of each pass, if tasks are to share the work.
	bands [][]volume.Box

	watcher store.Watcher

	hold *home.Hold // once the set is entered
	lean int64      // what the process held when it last shed its garbage
	// prepared is set once this process has looked through the homes.
	prepared bool
	// queueless holds the targets whose direct writes would open too many files.
	queueless map[Target]bool
}

// NewSet returns the targets of a plan, for a writer. It touches nothing on disk.
func NewSet(c Config, plan *planner.Plan, writer string) *Set {
	s := &Set{
		Config: c, plan: plan, writer: writer, alloc: volume.NewAllocator(math.MaxInt64), digests: c.Book.Digests(c.Graph),
		intermediates: map[int]*intermediate{}, lastTallies: map[*workflows.Node]*tally{}, queueless: map[Target]bool{},
	}
	for _, n := range c.Graph.Nodes {
		if sort := c.Sorts[n]; sort != nil && n.Source != nil {
			sorted := s.newSortedCopy(n, sort)
			s.copies, s.all = append(s.copies, sorted), append(s.all, sorted)
		}
	}
	for _, pass := range plan.Passes {
		var targets []Target
		for _, planned := range pass.Targets {
			t := s.newTarget(planned, pass)
			if o, ok := t.(output); ok {
				s.outputs = append(s.outputs, o)
			}
			targets = append(targets, t)
		}
		s.passes, s.all = append(s.passes, targets), append(s.all, targets...)
	}
	return s
}

// newTarget is the one place that tells the kinds of target apart.
func (s *Set) newTarget(planned planner.Target, pass planner.Pass) Target {
	region := pass.Region
	n := s.Graph.Nodes[planned.Node]
	raw, isStaged := s.Sinks[n].(*staging.Sink)
	switch {
	case planned.Kind == planner.Spill:
		return s.newIntermediate(n, pass)
	case planned.Kind == planner.Sweep && n.Stage.Report != nil && planned.Sweep == len(n.Stage.Sweeps)-1:
		return newReport(s.Homes, s.newTally(n, planned.Sweep, region))
	case planned.Kind == planner.Sweep:
		return s.newTally(n, planned.Sweep, region)
	case isStaged:
		return newStaged(s.newWritten(n, region), raw)
	case n.Stage.Write.Format.Folder != nil:
		return &folder{s.newWritten(n, region)}
	case s.Sorts[n] != nil:
		return newUnsorted(&file{written: s.newWritten(n, region), alloc: s.alloc}, s.Sorts[n])
	default:
		return &file{written: s.newWritten(n, region), alloc: s.alloc}
	}
}

func (s *Set) newLedger(name, dir string, region volume.Box, recipe func() journal.Recipe) *ledger {
	l := &ledger{name: name, dir: dir, region: region, recipe: recipe, writer: s.writer}
	// What was done may come from a changed input, or the target be another run's by now.
	l.valid = func() error { return cmp.Or(s.hold.Lost(), s.Book.CheckFiles(), s.checkIntermediates()) }
	l.watcher = &s.watcher
	l.reset()
	return l
}

// paths returns those of the outputs, in the workflow's order.
func (s *Set) paths() (paths []string) {
	for _, o := range slices.SortedFunc(slices.Values(s.outputs), func(a, b output) int { return a.place().node.Index - b.place().node.Index }) {
		paths = append(paths, o.place().home.Output)
	}
	return paths
}

// Folders returns, for each pass, the folder of each target's journals.
func (s *Set) Folders() [][]string {
	folders := make([][]string, len(s.passes))
	for number, targets := range s.passes {
		for _, t := range targets {
			folders[number] = append(folders[number], store.Absolute(t.progress().dir))
		}
	}
	return folders
}

// Checkpoint journals all that has been done, if the inputs are still the same.
func (s *Set) Checkpoint() error {
	if err := s.Book.CheckFiles(); err != nil {
		return err
	}
	var errs []error
	for _, t := range s.all {
		errs = append(errs, t.save())
	}
	return errors.Join(errs...)
}

// End closes the targets and lets go of the outputs. After a failure, which it
// returns with any error of its own, it keeps what was done or else tidies up.
func (s *Set) End(failure error) error {
	errs := []error{failure}
	salvage := s.hold != nil && s.hold.Renew() == nil && failure != nil
	unsound := errors.Is(failure, volume.ErrPresumed) // what was done was laid out for another file
	if salvage && !unsound {
		if err := s.Checkpoint(); err != nil && !errors.As(failure, new(*volume.DataError)) {
			s.Log.Warn("the last few seconds of work could not be saved: " + err.Error())
		}
	}
	for _, t := range s.all {
		errs = append(errs, t.close())
	}
	s.watcher.Close()
	for _, drawn := range s.Drawn {
		drawn.Bind(nil)
	}
	if salvage && unsound {
		errs = append(errs, s.eachHome(home.Home.Empty))
	} else if salvage && s.prepared {
		errs = append(errs, s.keepOrTidy())
	}
	if s.hold != nil {
		errs = append(errs, s.hold.Release())
	}
	return errors.Join(errs...)
}

// keepOrTidy tells the user how to continue a failed run, or empties the homes if
// there is nothing to continue from.
func (s *Set) keepOrTidy() error {
	const kept = "the work so far is kept: the same command%s continues from it, and `pipe clean` discards it"
	switch {
	case s.Force && slices.ContainsFunc(s.all, func(t Target) bool { return t.progress().begun() }):
		// Even an empty journal counts: without it the output would look up to date.
		s.Log.Info(fmt.Sprintf(kept, " without --force"))
	case slices.ContainsFunc(s.all, func(t Target) bool { return t.progress().journalled() }):
		s.Log.Info(fmt.Sprintf(kept, ""))
	default:
		return s.eachHome(home.Home.Empty)
	}
	return nil
}

// eachHome calls f on the home of every output, whatever fails.
func (s *Set) eachHome(f func(home.Home) error) error {
	var errs []error
	for _, o := range s.outputs {
		errs = append(errs, f(o.place().home))
	}
	return errors.Join(errs...)
}
