package target

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Bands divides a pass into bands of whole lines for at most so many tasks, and
// returns the bytes that the last job must then copy. It looks at no earlier work.
func (s *Set) Bands(number, tasks int) (bands []volume.Box, edgeBytes int64) {
	pass, axis := s.plan.Passes[number], s.bandAxis(number)
	lines, grain := pass.Region.Shape()[axis], pass.Grain[axis]
	grains := (lines + grain - 1) / grain
	for n, count := 0, min(tasks, grains); n < count; n++ {
		band := pass.Region
		band.Min[axis] = pass.Region.Min[axis] + grains*n/count*grain
		band.Max[axis] = pass.Region.Min[axis] + min(grains*(n+1)/count*grain, lines)
		bands = append(bands, band)
	}
	for _, t := range s.passes[number] {
		if logged, ok := t.(edgeLogger); ok {
			edgeBytes += logged.edgeBytes(bands)
		}
	}
	return bands, edgeBytes
}

// An edgeLogger is a target of which tasks keep a part in edge logs.
type edgeLogger interface {
	edgeBytes(bands []volume.Box) int64
}

// bandAxis returns the axis along which the targets of a pass are best divided.
func (s *Set) bandAxis(number int) int {
	var worst [2]cut
	for _, t := range s.passes[number] {
		cuts := t.demand().cuts
		worst = [2]cut{max(worst[0], cuts[0]), max(worst[1], cuts[1])}
	}
	if oneLine := s.plan.Passes[number].Region.Shape()[0] == 1; worst[1] < worst[0] || oneLine && worst[1] != impossible {
		return 1
	}
	return 0
}

// PrepareShared readies the targets for other processes to make, in these bands
// of each pass, and reports whether any output needs making.
func (s *Set) PrepareShared(ctx context.Context, bands [][]volume.Box) (needed bool, err error) {
	s.bands = bands
	if _, err := s.resume(ctx); err != nil {
		return false, err
	}
	for _, t := range s.all {
		if err := stake(t); err != nil {
			return false, err
		}
	}
	return len(s.stale()) > 0, nil
}

// Done reports whether a band of a pass has nothing left to do.
func (s *Set) Done(number int, band volume.Box) bool {
	return !slices.ContainsFunc(s.pending(number), func(t Target) bool { return len(t.Missing(band)) > 0 })
}

// Hand passes the outputs on to a scheduler's jobs, which then hold them.
func (s *Set) Hand(jobs []string) error { return s.hold.Hand(jobs) }

// Vacate ends the hold of those jobs. The last of them calls it.
func (s *Set) Vacate() error {
	return s.eachHome(func(h home.Home) error { return store.Vacate(h.Dir) })
}

// Join loads what another process prepared, and changes no work but its own. It takes locks
// of its own, unless a scheduler's jobs hold the outputs for it.
func (s *Set) Join(ctx context.Context, scheduled bool) (context.Context, error) {
	ctx, err := s.enter(ctx, scheduled)
	if err != nil {
		return ctx, err
	}
	return ctx, s.loadShared(func(t Target) error { return s.rejoin(ctx, t) })
}

// rejoin loads a target, having read back what an earlier try of this task did.
func (s *Set) rejoin(ctx context.Context, t Target) error {
	if err := loadPatiently(t); err != nil || t.progress().journals[s.writer] == nil {
		return err
	}
	// An intermediate that is being read was finished by an earlier pass.
	if t.progress().complete() {
		return nil
	}
	if err := t.audit(ctx, []string{s.writer}); err != nil {
		return t.progress().fail(err)
	}
	return loadPatiently(t)
}

// JoinLast is [Set.Join] for the process that publishes. It checks the work of
// all the others, whatever a scheduler may think of them.
func (s *Set) JoinLast(ctx context.Context, scheduled bool) (context.Context, error) {
	ctx, err := s.enter(ctx, scheduled)
	if err != nil {
		return ctx, err
	}
	if err := s.eachHome(home.Home.Recover); err != nil {
		return ctx, err
	}
	if err := s.loadShared(loadPatiently); err != nil {
		return ctx, err
	}
	for _, o := range s.outputs {
		if writers, why, err := o.unsound(ctx); err != nil {
			return ctx, err
		} else if len(writers) > 0 {
			return ctx, fmt.Errorf("the work of %s on %v cannot be used: %s; submit again to redo it", writers[0], o, why)
		}
	}
	return ctx, nil
}

func (s *Set) enter(ctx context.Context, scheduled bool) (_ context.Context, err error) {
	var unheld []string
	if !scheduled {
		unheld = s.paths()
	}
	ctx, s.hold, err = s.Homes.Take(ctx, unheld, s.writer, s.Running)
	return ctx, err
}

func (s *Set) loadShared(load func(Target) error) error {
	if err := s.Book.CheckOpened(); err != nil {
		return err
	}
	if err := s.findWanted(load); err != nil {
		return err
	}
	for _, t := range s.all {
		if l := t.progress(); l.wanted && !l.begun() {
			return fmt.Errorf("what was prepared for %v is gone, or not on a file system that this node shares; submit again", t)
		}
	}
	return nil
}

// loadPatiently tries again, since over a network a journal can go stale in the
// instant that another task replaces it.
func loadPatiently(t Target) (err error) {
	const tries, pause = 5, 100 * time.Millisecond
	for range tries {
		if _, _, err = load(t); err == nil {
			return nil
		}
		time.Sleep(pause)
	}
	return err
}
