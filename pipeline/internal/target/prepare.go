package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Idle reports whether every output is up to date, with no run on it begun.
func (s *Set) Idle() bool {
	return !slices.ContainsFunc(s.outputs, func(o output) bool { return !s.settled(o) })
}

func (s *Set) settled(o output) bool {
	h := o.place().home
	if s.Force || store.Exists(h.Dir) {
		return false
	}
	current, _ := h.Current(o.progress().recipe())
	return current
}

// Prepare readies the targets for this process to make them all. It takes over
// from any submission. The context ends if another run takes an output over.
func (s *Set) Prepare(ctx context.Context) (context.Context, error) {
	ctx, err := s.resume(ctx)
	if err != nil || len(s.stale()) == 0 {
		return ctx, err
	}
	// So that the submission's tasks cannot start later.
	if err := store.Discard(s.Scratch.Home.Cluster()); err != nil || !s.Force {
		return ctx, err
	}
	// Without a journal, a forced output would look up to date to the next run.
	for _, o := range s.outputs {
		if err := stake(o); err != nil {
			return ctx, err
		}
	}
	return ctx, nil
}

// resume locks the outputs, finds what earlier runs left that can be used, throws
// the rest away, and sees that there is room for what is left to do.
func (s *Set) resume(ctx context.Context) (_ context.Context, err error) {
	if err := s.checkOpenFiles(); err != nil {
		return ctx, err
	}
	if s.Force {
		ctx, s.hold, err = s.Homes.Seize(ctx, s.paths(), s.Running)
	} else {
		ctx, s.hold, err = s.Homes.Take(ctx, s.paths(), s.writer, s.Running)
	}
	if store.Full(err) {
		return ctx, cmp.Or(s.ForeseeDisk(s.bands), err)
	} else if err != nil {
		return ctx, err
	}
	if err := s.eachHome(home.Home.Recover); err != nil {
		return ctx, err
	}
	if s.Force {
		if err := errors.Join(s.eachHome(home.Home.Clear), os.RemoveAll(s.Scratch.Dir())); err != nil {
			return ctx, err
		}
	}
	if err := s.findWanted(func(t Target) error { return s.mend(ctx, t) }); err != nil {
		return ctx, err
	}
	for _, o := range s.stale() {
		if err := o.place().home.Ready(ctx, o.replaces); err != nil {
			return ctx, err
		}
	}
	s.prepared = true
	wanted := map[string]bool{}
	for _, t := range s.all {
		l := t.progress()
		if wanted[l.dir] = l.wanted; l.wanted && l.share() > 0 {
			s.Log.Info(fmt.Sprintf("resuming: reusing %.0f%% of %v", 100*l.share(), t))
		}
	}
	if err := s.Scratch.Settle(s.Log, wanted); err != nil {
		return ctx, err
	}
	return ctx, s.checkDisk(machine.DiskOf)
}

// stake leaves a wanted target on disk with nothing done, for any process to add to.
func stake(t Target) error {
	if l := t.progress(); !l.wanted || l.begun() {
		return nil
	}
	if err := t.open(); err != nil {
		return err
	}
	// Closing sends it all to the server before another node opens it.
	return errors.Join(t.save(), t.close())
}

// findWanted marks the targets that are wanted and loads them, from the outputs
// back. What a complete target was made from is not wanted.
func (s *Set) findWanted(load func(Target) error) error {
	for number, pass := range slices.Backward(s.plan.Passes) {
		for _, t := range s.passes[number] {
			l := t.progress()
			o, isOutput := t.(output)
			if !l.wanted && !isOutput {
				continue
			}
			if err := load(t); err != nil {
				return err
			}
			if l.wanted = l.wanted || s.outdated(o); l.wanted {
				for _, earlier := range t.after() {
					earlier.progress().wanted = true
				}
			}
		}
		stages, reads := s.computed(pass, s.pending(number))
		for _, n := range stages {
			if last := s.lastTallies[n]; last != nil {
				last.wanted = true
			}
		}
		for _, read := range reads {
			for _, t := range s.beneath(read) {
				t.wanted = true
			}
		}
	}
	for _, c := range s.copies {
		if c.wanted = slices.ContainsFunc(s.all, func(t Target) bool { return isPending(t) && c.serves(t) }); c.wanted {
			if err := load(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// outdated reports whether an output must be made, and tells the user why.
func (s *Set) outdated(o output) bool {
	if s.Force || o.progress().begun() {
		return true
	}
	current, why := o.place().home.Current(o.progress().recipe())
	if current {
		s.Log.Info(fmt.Sprintf("%v is up to date", o))
	} else if why != "" {
		s.Log.Info(fmt.Sprintf("recomputing %v: %s", o, why))
	}
	return !current
}

// mend loads what can be used of a target, having read it back.
func (s *Set) mend(ctx context.Context, t Target) error {
	l := t.progress()
	if err := s.loadSound(ctx, t); err != nil || !l.begun() {
		return err
	}
	usable, err := t.repair(ctx)
	if err == nil && usable {
		err = t.audit(ctx, l.writers())
	} else if err == nil {
		s.Log.Info(fmt.Sprintf("not reusing earlier work on %v: its headers cannot be put back", t))
		err = journal.Remove(l.dir, l.writers()...)
	}
	if err == nil {
		_, _, err = load(t)
	}
	if err != nil {
		return fmt.Errorf("checking earlier work on %v: %w", t, err)
	}
	return nil
}

// loadSound loads a target, and removes the journals that cannot be used.
func (s *Set) loadSound(ctx context.Context, t Target) error {
	for {
		unusable, why, err := load(t)
		if err == nil && len(unusable) == 0 {
			unusable, why, err = t.unsound(ctx)
		}
		if err != nil {
			return fmt.Errorf("reading the journal of %v: %w", t, err)
		}
		if len(unusable) == 0 {
			return nil
		}
		s.Log.Info(fmt.Sprintf("not reusing earlier work on %v: %s", t, why))
		if err := journal.Remove(t.progress().dir, unusable...); err != nil {
			return err
		}
	}
}
